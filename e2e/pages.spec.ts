import { globSync } from "node:fs";
import { join } from "node:path";
import type { Page, Route } from "@playwright/test";
import { gates } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const files = globSync("**/page.tsx", { cwd: join(import.meta.dirname, "../app") }).sort();
const pathOf = (file: string) =>
  `/${file.replace("(app)/", "").replace(/\/?page\.tsx$/, "")}`
    .replace("[id]", "1")
    .replace("[name]", "gate");
const inShell = files.filter((file) => file.startsWith("(app)/")).map(pathOf);
const outside = files.filter((file) => !file.startsWith("(app)/")).map(pathOf);
const pictureOf = (path: string) => `page${path.replaceAll("/", "-")}`;

async function expectLoaded(page: Page) {
  await expect(page.getByRole("heading", { level: 1 })).toHaveCount(1);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expect(page.getByText("This could not be loaded")).toHaveCount(0);
}

for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use(device);

    test("every page is accessible, in light and dark", async ({ page, serve }) => {
      test.slow();
      const server = await serve({ flows: gates, signIn: false });
      await server.start("gate");
      async function look(paths: string[]) {
        for (const path of paths) {
          await test.step(path, async () => {
            await page.goto(server.url + path);
            if (inShell.includes(path)) await expect(page.getByRole("link", { name: /owner/ })).toBeVisible();
            await expectLoaded(page);
            await screenshot(page, pictureOf(path));
            await expectAccessible(page);
          });
        }
      }
      await look(outside);
      await page.goto(server.loginLink());
      await look(["/no-such-page", ...inShell]);
      if (device === desktop) return;
      await page.goto(`${server.url}/settings/account`);
      await page.getByRole("button", { name: "All settings" }).tap();
      await expect(page.getByRole("list", { name: "Connections" })).toBeVisible();
      await screenshot(page, "settings-menu");
      await expectAccessible(page);
    });
  });
}

test("every page says when it is loading and when the server is away, and then catches up", async ({
  page,
  serve,
}) => {
  test.slow();
  const server = await serve({ flows: gates });
  await server.start("gate");
  for (const path of inShell) {
    await test.step(path, async () => {
      const { promise: away, resolve: goAway } = Promise.withResolvers<void>();
      const hold = (route: Route) => away.then(() => route.abort());
      await page.route("**/api/trpc/**", hold);
      await page.goto(server.url + path);
      await expect(page.getByRole("status", { name: "Loading" }).first()).toBeVisible();
      goAway();
      await expect(page.getByText("Offline.")).toBeVisible();
      await expect(page.getByText("This could not be loaded").first()).toBeVisible();
      await page.unrouteAll({ behavior: "wait" });
      await page.evaluate(() => dispatchEvent(new Event("online")));
      await expect(page.getByText("Offline.")).toHaveCount(0);
      await expectLoaded(page);
    });
  }
});

test("a viewer can open every page, and is told which are for admins", async ({ serve, addMember }) => {
  test.slow();
  const server = await serve({ flows: gates, signIn: false });
  await server.start("gate");
  const page = await addMember(server, "Vera", "viewer");
  const closed: string[] = [];
  for (const path of inShell) {
    await test.step(path, async () => {
      await page.goto(server.url + path);
      await expect(page.getByRole("link", { name: /Vera/ })).toBeVisible();
      await expectLoaded(page);
      if ((await page.getByText(/^Only admins can/).count()) > 0) closed.push(path.replace("/settings/", ""));
      await screenshot(page, `viewer-${pictureOf(path)}`);
    });
  }
  expect(closed).toEqual([
    "/flows/gate/edit",
    "/flows/new",
    "agents",
    "audit",
    "chat",
    "deliveries",
    "disk",
    "webhooks",
  ]);
});
