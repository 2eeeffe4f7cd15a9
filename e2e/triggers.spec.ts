import { startReceiver } from "../test/receiver.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const flows = {
  unsound: "description: Broken\nstep: {}\n",
  triage: {
    description: "Look into a problem, and ask before acting",
    args: {
      task: { type: "string", required: true, description: "What to look into" },
      depth: { type: "int", default: 2 },
    },
    steps: { review: { ask: "Go on with {{ args.task }}?" } },
  },
};

// A phone's checks are the stricter. pages.spec.ts looks at both widths.
test.use(phone);

test("a schedule is added, run, paused, edited and deleted", async ({ page, serve }) => {
  const server = await serve({ flows });
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await page.goto(`${server.url}/schedules`);
  await expect(page.getByText("No schedules yet")).toBeVisible();
  await screenshot(page, "schedules-empty");
  await press("New schedule");
  await page.getByLabel("Name").fill("Nightly check");
  await page.getByLabel("Flow", { exact: true }).selectOption("unsound");
  await expect(page.getByText("unsound.yaml:2:1")).toBeVisible();
  await page.getByLabel("Flow", { exact: true }).selectOption("triage");
  // A stray tap beside the form loses nothing.
  await page.mouse.click(5, 5);
  await page.getByLabel("Cron").fill("61 2 * * *");
  await expect(page.getByText('"61" is not a valid minute')).toBeVisible();
  await page.getByLabel("Cron").fill("30 2 * * *");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await expect(page.getByText("(Asia/Tokyo)")).toBeVisible();
  await press("Save");
  await expect(page.getByText("task is required")).toBeVisible();
  await page.getByLabel("task").fill("the logs");
  await expectAccessible(page);
  await screenshot(page, "schedule-form");
  await press("Save");

  const row = page.getByRole("list", { name: "Schedules" });
  await expect(row.locator("time")).toHaveText([/02:30/, /02:30/, /02:30/]);
  await press("Run now: Nightly check");
  await expect(row.getByRole("link", { name: "#1" })).toBeVisible();
  await server.until(1, { args: { task: "the logs", depth: 2 } });
  await expectAccessible(page);
  await screenshot(page, "schedules");
  await press("Pause: Nightly check");
  await expect(row).toContainText("Paused");
  await press("Edit: Nightly check");
  await page.getByLabel("depth").fill("5");
  await press("Save");
  await expect
    .poll(() => server.api("/schedules"))
    .toMatchObject({ items: [{ paused: true, args: { task: "the logs", depth: 5 } }] });
  await press("Delete: Nightly check");
  await press("Delete");
  await expect(page.getByText("No schedules yet")).toBeVisible();
});

test("a call starts a flow run, and its failed announcement is retried", async ({ page, serve }) => {
  const receiver = await startReceiver();
  receiver.reply = () => ({ status: 503, headers: { "retry-after": "600" } });
  const server = await serve({ flows });
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await page.goto(`${server.url}/settings/webhooks`);
  await expect(page.getByText("No outgoing webhooks yet")).toBeVisible();
  await screenshot(page, "webhooks-empty");
  await press("New outgoing webhook");
  await page.getByLabel("Name").fill("Pager");
  await page.getByLabel("Address").fill(receiver.url);
  await expectAccessible(page);
  await screenshot(page, "outgoing-form");
  await press("Save");
  await expect(page.getByText(/^whsec_/)).toBeVisible();
  await press("Done");

  await press("New incoming webhook");
  await page.getByLabel("Name").fill("Alerts");
  await page.getByLabel("Sender").selectOption("Bearer secret");
  await page.getByLabel("task").fill("{{ paylod.title }}");
  await press("Save");
  await expect(page.getByText("paylod does not exist")).toBeVisible();
  await page.getByLabel("task").fill("{{ payload.title }}");
  await expectAccessible(page);
  await screenshot(page, "incoming-form");
  await press("Save");
  const shown = page.getByText(/^[0-9a-f]{64}$/);
  const first = await shown.innerText();
  await screenshot(page, "incoming-secret");
  await press("Done");
  await press("More: Alerts");
  await page.getByRole("menuitem", { name: "Replace the secret" }).click();
  await press("Replace");
  const secret = await shown.innerText();
  expect(secret).not.toBe(first);
  await press("Done");
  const headers = { authorization: `Bearer ${secret}` };
  await fetch(`${server.url}/api/hooks/1`, { method: "POST", headers, body: '{"title": "a full disk"}' });
  await server.until(1, { args: { task: "a full disk" } });
  await expect(page.getByRole("link", { name: "#1" })).toBeVisible();
  await expect(page.getByText("It answered 503")).toBeVisible();
  await expectAccessible(page);
  await screenshot(page, "webhooks");

  await page.getByRole("link", { name: "See deliveries" }).click();
  await expect(page.getByRole("list", { name: "Deliveries" })).toContainText(/New card #1.*Retrying/);
  await expectAccessible(page);
  await screenshot(page, "deliveries");
  receiver.reply = () => ({ status: 200 });
  await press("Retry now: Pager");
  await expect(page.getByText("Sent", { exact: true })).toBeVisible();
  receiver.close();
});
