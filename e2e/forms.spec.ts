import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gates } from "./support/board.ts";
import { sidewaysScrollers } from "./support/looks.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

const tuned = (depth: number) => ({
  args: { topic: { default: "logs" }, depth: { type: "int", default: depth }, dry: { type: "bool" } },
  steps: { review: { ask: "Go on?" } },
});

test("untouched fields follow the file, a box that is off is false, and a double click starts one flow run", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: { tuned: tuned(2) } });
  const dialog = page.getByRole("dialog");
  await page.goto(`${server.url}/schedules`);
  await button(page, "New schedule").click({ clickCount: 2, delay: 50 });
  await dialog.getByLabel("Name").fill("Nightly");
  await dialog.getByLabel("topic").fill("prices");
  await dialog.getByLabel("depth").fill("7");
  await screenshot(page, "schedule-defaults");
  await button(dialog, "Use the default of depth").click();
  await button(dialog, "Save").click();
  await button(page, "Start a flow").click();
  await dialog.getByLabel("topic").fill("taxes");
  await button(dialog, "Cancel").click();

  server.writeFlow("tuned", tuned(3));
  await button(page, "Run now: Nightly").hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    // The reply comes between the two clicks.
    await expect(page.getByRole("link", { name: "#1" })).toBeVisible();
    await expect(button(page, "Run now: Nightly")).toBeEnabled();
  }
  await button(page, "Start a flow").click();
  await expect(dialog.getByLabel("depth")).toHaveValue("3");
  await button(dialog, "Start").dblclick();
  await expect(page).toHaveURL(/flow-runs\/2/);
  expect((await server.api("/flow-runs")).items.map(({ args }) => args)).toEqual([
    { topic: "taxes", depth: 3, dry: false },
    { topic: "prices", depth: 3, dry: false },
  ]);
});

test("a save keeps what another tab saved meanwhile, and a flow keeps its line ends", async ({
  page,
  serve,
}) => {
  const source = "description: Ask\r\nsteps:\r\n  review:\r\n    ask: Go on?\r\n";
  const server = await serve({ flows: { tuned: tuned(2), windows: source } });
  await server.api("/schedules", { name: "Nightly", cron: "0 2 * * *", time_zone: "UTC", flow: "tuned" });
  await server.api("/incoming-webhooks", { name: "Issues", scheme: "github", flow: "tuned" });
  const tabs = [page, await page.context().newPage()];
  const cases = [
    ["settings/projects", /^Edit.*shop/, { Dollars: "5" }, { Tokens: "900", Name: "store" }],
    ["schedules", "Edit: Nightly", { Cron: "0 3 * * *", topic: "tax" }, { depth: "9" }],
    ["settings/webhooks", "Edit: Issues", { topic: "tax" }, { Name: "Bugs" }],
  ] as const;
  for (const [path, name, ...edits] of cases) {
    for (const tab of tabs) {
      await tab.goto(`${server.url}/${path}`);
      await tab.getByRole("button", { name }).click();
    }
    for (const [at, tab] of tabs.entries()) {
      const dialog = tab.getByRole("dialog");
      for (const [label, text] of Object.entries(edits[at]))
        await dialog.getByLabel(label, { exact: true }).fill(text);
      await button(dialog, "Save").click();
      await expect(tab.locator("dialog")).toHaveCount(0);
    }
  }
  const first = async (path) => (await server.api(path)).items[0];
  expect(await first("/projects")).toMatchObject({ name: "store", budget: { usd: 5, tokens: 900 } });
  expect(await first("/schedules")).toMatchObject({ cron: "0 3 * * *", args: { topic: "tax", depth: 9 } });
  expect(await first("/incoming-webhooks")).toMatchObject({ name: "Bugs", args: { topic: "tax" } });

  await page.goto(`${server.url}/flows/windows/edit`);
  await page.getByRole("textbox", { name: "Source" }).press("ControlOrMeta+End");
  await page.keyboard.type("# One\n# Two");
  await button(page, "Save").click();
  await expect(page.getByText("Saved windows")).toBeVisible();
  const saved = readFileSync(join(server.projectDir, ".needs-you/flows/windows.yaml"), "utf8");
  expect(saved).toBe(`${source}# One\r\n# Two`);
});

test("joining asks before it replaces a sign-in", async ({ page, serve }) => {
  const server = await serve();
  await page.goto((await server.api("/invites", { role: "viewer" })).url);
  await page.getByLabel("Name").fill("Ada");
  await page.getByLabel("Password").fill("a long enough password");
  await button(page, "Join").click();
  await expect(page.getByRole("dialog")).toContainText("You are signed in as owner");
  await button(page, "Cancel").click();
  expect((await server.api("/members")).items).toHaveLength(1);
  await button(page, "Join").click();
  await button(page, "Sign out and join").click();
  await expect(page.getByRole("link", { name: "Signed in as Ada" })).toBeVisible();
});

test("a press and keys that come before the dialogs' code are not lost", async ({ page, serve }) => {
  const server = await serve({ flows: gates });
  await page.goto(`${server.url}/flows/gate`);
  await expect(page.getByRole("tab", { name: "Source" })).toBeVisible();
  const { promise: arrival, resolve: arrive } = Promise.withResolvers<void>();
  await page.route("**/*.js", (route) => arrival.then(() => route.continue()));
  await page.getByRole("tab", { name: "Source" }).click();
  await expect(page.getByRole("tab", { name: "Source", selected: true })).toBeFocused();
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("usage");
  arrive();
  await expect(page.getByRole("combobox")).toHaveValue("usage");
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("tab", { name: "Overview", selected: true })).toBeFocused();
});

test.describe("on a phone", () => {
  test.use(phone);

  test("a table's words stay whole, and no page scrolls sideways at twice the text size", async ({
    page,
    serve,
  }) => {
    const words = ["Authentication", "Configuration", "Documentation", "Infrastructure", "Localization"];
    const table = [words, words.map(() => "-"), words].map((row) => `|${row.join("|")}|`).join("\n");
    const server = await serve({ flows: { table: { steps: { review: { ask: `Ready?\n\n${table}` } } } } });
    const id = await server.start("table");
    await page.goto(`${server.url}/flow-runs/${id}`);
    const cell = page.getByRole("cell", { name: "Infrastructure" }).first();
    expect((await cell.boundingBox())?.height).toBeLessThan(40);
    await expectAccessible(page);

    for (const path of [
      "",
      "flows",
      "flows/table",
      "schedules",
      "usage",
      "settings/team",
      "settings/projects",
    ]) {
      await page.goto(`${server.url}/${path}`);
      await page.addStyleTag({ content: "html { font-size: 200% }" });
      await expect(page.getByRole("link", { name: /owner/ })).toBeVisible();
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      await screenshot(page, `big-text-${path.replace("/", "-")}`);
      expect.soft(await page.evaluate(sidewaysScrollers), path).toEqual([]);
    }
  });
});
