import type { Page } from "@playwright/test";
import { pushDevice } from "../test/push-device.ts";
import { startReceiver } from "../test/receiver.ts";
import { actByApi, eventsOf, gates, proposes } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

test.use(phone);

/** A real subscription would be made at the browser's maker, so the page is handed one at the stand-in. */
function subscribeAt(page: Page, subscription: object) {
  return page.addInitScript((json) => {
    PushManager.prototype.subscribe = async () => ({ toJSON: () => json }) as PushSubscription;
  }, subscription);
}

/** No test browser has an installed app, so the count that its icon would get is kept. */
function keepBadge() {
  navigator.setAppBadge = async (count) => void Object.assign(self, { badge: count });
}

async function serviceWorkerOf(page: Page) {
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await expect.poll(() => page.context().serviceWorkers()).toHaveLength(1);
  const [worker] = page.context().serviceWorkers();
  const cdp = await page.context().newCDPSession(page);
  const registered = new Promise<string>((resolve) =>
    cdp.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first.registrationId),
    ),
  );
  await cdp.send("ServiceWorker.enable");
  const target = { origin: new URL(page.url()).origin, registrationId: await registered };
  await worker.evaluate(keepBadge);
  return {
    badge: () => worker.evaluate(() => self.badge),
    deliver: (message: object) =>
      cdp.send("ServiceWorker.deliverPushMessage", { ...target, data: JSON.stringify(message) }),
    shown: () =>
      worker.evaluate(async () =>
        (await self.registration.getNotifications()).map(({ title, body, silent, actions }) => ({
          title,
          body,
          silent,
          buttons: actions.map((action) => action.title),
        })),
      ),
    pressButton: () =>
      worker.evaluate(async () => {
        const [notification] = await self.registration.getNotifications();
        const event = new NotificationEvent("notificationclick", {
          notification,
          action: notification.actions[0].action,
        });
        // Only an event of the browser's own may extend the worker's life.
        await new Promise((resolve) => self.dispatchEvent(Object.assign(event, { waitUntil: resolve })));
      }),
  };
}

test("a notification announces a wait, counts it on the icon, takes its proposal, and says so when that is refused", async ({
  page,
  serve,
}) => {
  const service = await startReceiver();
  const device = pushDevice(service);
  await subscribeAt(page, device.subscription);
  await page.addInitScript(keepBadge);
  await page.context().grantPermissions(["notifications"]);
  const server = await serve({
    flows: gates,
    script: [proposes({ action: "answer", answer: "yes", proposal: "Tests pass." })],
    settings: { push_services: [service.url] },
  });
  await page.goto(`${server.url}/settings/notifications`);
  await expect(page.getByText("Notifications are off.")).toBeVisible();
  await screenshot(page, "notifications-off");
  await page.getByRole("button", { name: "Turn on" }).click();
  await expect(page.getByRole("button", { name: /^Turn off/ })).toBeVisible();
  await expectAccessible(page);
  await screenshot(page, "notifications");

  const worker = await serviceWorkerOf(page);
  async function relay(index: number) {
    await expect.poll(() => device.calls().length).toBeGreaterThan(index);
    await worker.deliver(device.messages()[index]);
  }
  const id = await server.start("gate");
  await relay(0);
  await expect
    .poll(worker.shown)
    .toMatchObject([{ title: `gate #${id} needs you`, body: "Ship it?", buttons: [] }]);
  const badges = async () => [await page.evaluate(() => self.badge), await worker.badge()];
  await expect.poll(badges).toEqual([1, 1]);
  await actByApi(server, id, "propose");
  await relay(1);
  await expect.poll(worker.shown).toMatchObject([{ buttons: ["Take: answer “yes”"] }]);
  await worker.pressButton();
  await server.until(id, { status: "done" });
  expect(await eventsOf(server, id, "answer")).toMatchObject([
    { actor: "owner", run_id: device.messages()[1].take.run_id },
  ]);

  // With the board on screen, a settled wait's notification just goes. Safari must always be shown something.
  await relay(1);
  await expect.poll(worker.shown).toHaveLength(1);
  await relay(2);
  await expect.poll(worker.shown).toEqual([]);
  await expect.poll(badges).toEqual([0, 0]);
  await worker.deliver({ ...device.messages()[2], must_show: true });
  await expect.poll(worker.shown).toMatchObject([{ body: "owner answered.", silent: true }]);

  await relay(1);
  await expect.poll(worker.shown).toMatchObject([{ buttons: ["Take: answer “yes”"] }]);
  await worker.pressButton();
  await expect
    .poll(worker.shown)
    .toMatchObject([{ title: `Not taken: #${id}`, body: expect.stringContaining("owner already answered") }]);
  service.close();
});

test("notifications are offered once, and a server that is down gives a page that comes back", async ({
  page,
  serve,
}) => {
  await page.addInitScript(() => Object.defineProperty(Notification, "permission", { value: "default" }));
  const server = await serve({ flows: gates });
  await server.start("gate");
  const offer = page.getByRole("complementary", { name: "Notifications" });
  await expect(offer).toBeVisible();
  await expectAccessible(page);
  await screenshot(page, "push-prompt");
  await offer.getByRole("button", { name: "No thanks" }).click();

  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await server.stop();
  await page.reload();
  await expect(page.getByRole("heading", { name: "Needs You cannot be reached" })).toBeVisible();
  await expectAccessible(page);
  await screenshot(page, "offline");
  await server.restart();
  await expect(page.getByRole("article")).toBeVisible();
  await expect(offer).toBeHidden();
});
