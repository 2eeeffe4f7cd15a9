import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { cardOf, columnOf, gates } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const ship = {
  description: "Build a change, and ask before it ships",
  args: {
    task: { type: "string", required: true, description: "What to build" },
    tries: { type: "int", default: 3 },
    draft: { type: "bool", default: false, description: "Open the pull request as a draft" },
    labels: { type: "json" },
  },
  steps: { review: { ask: "Ship {{ args.task }}?" } },
};

for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use(device);

    test("the launcher builds its form from a flow's arguments, and starts a one-off task", async ({
      page,
      serve,
    }) => {
      const server = await serve({
        flows: { ship, broken: "description: Broken\nstep: {}\n" },
        script: [{ do: [{ report: { question: "Which page?" } }] }],
      });
      const dialog = page.getByRole("dialog");
      const start = dialog.getByRole("button", { name: "Start", exact: true });
      await page.getByRole("button", { name: "Start a flow" }).click();
      await dialog.getByLabel("Flow", { exact: true }).selectOption("broken");
      await expect(dialog.getByRole("alert")).toContainText("broken.yaml:2:1");
      await dialog.getByLabel("Flow", { exact: true }).selectOption("ship");
      await expect(dialog.getByLabel("tries")).toHaveValue("3");
      await dialog.getByLabel("tries").fill("2.5");
      await dialog.getByLabel("labels").fill("[ui");
      await start.click();
      await expect(dialog.getByRole("alert")).toHaveText([
        /task is required/,
        /whole number/,
        /must be JSON/,
      ]);
      await screenshot(page, "launcher");
      await expectAccessible(page);

      await dialog.getByLabel("task", { exact: true }).fill('A "cart" for $(two)');
      await dialog.getByLabel("tries").fill("2");
      await dialog.getByLabel("draft").check();
      await dialog.getByLabel("labels").fill('["ui"]');
      await start.click();
      await expect(columnOf(page, "Needs you")).toContainText('Ship A "cart" for $(two)?');
      expect((await server.api("/flow-runs")).items).toMatchObject([
        { args: { task: 'A "cart" for $(two)', tries: 2, draft: true, labels: ["ui"] } },
      ]);

      await page.getByRole("button", { name: "Start a flow" }).click();
      await page.getByRole("tab", { name: "One-off task" }).click();
      await dialog.getByLabel("Prompt").fill("Mend the typo");
      await dialog.getByLabel("Agent").selectOption("scripted");
      await screenshot(page, "task");
      await start.click();
      await expect(columnOf(page, "Needs you")).toContainText("Which page?");
      expect(server.agent.prompts()[0]).toContain("Mend the typo");
    });
  });
}

test("the palette starts a flow from one line, and hands over to the launcher for what is missing", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: { ...gates, ship } });
  const line = page.getByRole("combobox", { name: "Command palette" });
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  // What is typed before the palette's code has come is not lost.
  const { promise: typed, resolve } = Promise.withResolvers<void>();
  await page.route("**/*.js", (route) => typed.then(() => route.continue()));
  await page.keyboard.press("Control+k");
  await page.keyboard.type("sh");
  resolve();
  await expect(line).toBeFocused();
  await page.keyboard.type("ip");
  await expect(line).toHaveValue("ship");
  await expect(page.getByRole("option", { name: "Start ship" })).toBeVisible();
  await screenshot(page, "palette");
  await expectAccessible(page);

  await line.fill("/flow ship tries=many drfat=yes");
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([
    /did you mean "draft"/,
    /whole number/,
    /task is required/,
  ]);
  await line.fill("/flow ship tries=5");
  await line.press("Enter");
  await expect(page.getByLabel("tries")).toHaveValue("5");
  await expect(page.getByLabel("task", { exact: true })).toBeFocused();
  await page.keyboard.press("Escape");

  await page.keyboard.press("Control+k");
  await line.fill("/flow ship task='a cart' draft");
  await line.press("Enter");
  await expect(columnOf(page, "Needs you")).toContainText("Ship a cart?");
  const { items } = await server.api("/flow-runs");
  expect(items).toMatchObject([{ args: { task: "a cart", tries: 3, draft: true } }]);

  await page.keyboard.press("Control+k");
  await line.fill("a cart");
  await page.getByRole("option", { name: `#${items[0].id} ${items[0].title}` }).click();
  await expect(page).toHaveURL(`${server.url}/flow-runs/${items[0].id}`);
});

const bareMachine = {
  settings: { agents: {}, default_agent: undefined },
  programs: [
    "sh",
    "git",
    ..."awk cat cp cut find grep head ls mktemp paste rm sed sort tail tr xargs".split(" "),
  ],
};

test("with no agent, the board says how to connect one, and the demo brings three cards", async ({
  page,
  serve,
}) => {
  const server = await serve(bareMachine);
  await expect(page.getByRole("listitem").filter({ hasText: "Claude" })).toContainText(
    "needs-you agent install",
  );
  await expect(page.getByText("There is no sandbox")).toBeVisible();
  await screenshot(page, "first-run");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Run the demo" }).click();
  await expect(page.getByRole("button", { name: /^Take: / })).toBeVisible();
  await screenshot(page, "demo-question");
  await page.getByRole("button", { name: /^Take: / }).click();
  await expect(page.getByRole("list", { name: "Rounds" })).toContainText(/failed: 5.*failed: 3.*failed: 1/);
  await expect(page.getByRole("button", { name: /^Take: allow/ })).toBeVisible();
  await expect(
    page.getByText("fix has used its 3 runs, and 1 more after an answer or a retry."),
  ).toBeVisible();
  await expect(page.getByRole("img", { name: "No progress" })).toHaveCount(0);
  await page.getByText(/^How \w+ last failed$/).click();
  await expect(page.getByRole("article").locator("pre")).toBeVisible();
  await screenshot(page, "demo");
  await page.getByRole("button", { name: /^Take: allow/ }).click();
  await expect(columnOf(page, "Needs you")).toContainText("Stop proposed");
  await screenshot(page, "demo-stop");
  expect((await server.api("/flow-runs")).items).toMatchObject([{ flow: "demo", status: "waiting" }]);
  await page.getByLabel("Project").selectOption("shop");
  await expect(page.getByText("No waiting card matches")).toBeVisible();

  await page.goto(server.url);
  await page.getByRole("button", { name: "Take: stop the flow run" }).click();
  await page.getByRole("button", { name: "Stop flow run" }).click();
  await expect(page.getByText("Connect an agent")).toBeVisible();
  await cardOf(page, 1).getByRole("link").click();
  await expect(page.getByRole("status", { name: "Status" })).toHaveText("Stopped");
  await screenshot(page, "demo-page");
});

test("with no agent, the launcher and the failed card say so, as the board does of a broken config.yaml", async ({
  page,
  serve,
}) => {
  const work = { description: "Work", steps: { work: { prompt: "Work" } } };
  const server = await serve({
    ...bareMachine,
    settings: { ...bareMachine.settings, sandbox: "off" },
    flows: { work },
  });
  await page.getByRole("button", { name: "Start a flow" }).click();
  await expect(page.getByRole("dialog")).toContainText("This flow needs an agent");
  await screenshot(page, "no-agent-launcher");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  const connect = page.getByRole("article").getByRole("link", { name: "Connect an agent" });
  await expect(connect).toBeVisible();

  writeFileSync(join(server.dataDir, "config.yaml"), "concurency: 2\n");
  await page.reload();
  await expect(columnOf(page, "Needs you").getByRole("alert")).toContainText("concurency");
  await screenshot(page, "broken-settings");
});

test("with no sandbox, an admin turns it off in one step, on the record", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve(bareMachine);
  const member = await addMember(server, "Ada");
  await expect(member.getByText("Ask an admin.")).toBeVisible();
  await expect(member.getByRole("button", { name: /sandbox|demo/ })).toHaveCount(0);

  await page.getByRole("button", { name: "Run without a sandbox" }).click();
  await expect(page.getByText("There is no sandbox")).toBeHidden();
  expect(readFileSync(join(server.dataDir, "config.yaml"), "utf8")).toContain("sandbox: off");
  expect((await server.api("/audit")).items[0]).toMatchObject({ actor: "owner", detail: "sandbox: off" });
});

test("with no sandbox, an admin is told what to run, and sees when it is there", async ({ page, serve }) => {
  test.skip(process.platform !== "linux", "Only Linux has a sandbox to install");
  const server = await serve({ ...bareMachine, signIn: false });
  await page.goto(server.loginLink());
  await expect(columnOf(page, "Needs you")).toContainText("sudo apt-get install bubblewrap");
  symlinkSync(which.sync("bwrap"), join(server.dataDir, "../bin/bwrap"));
  await page.getByRole("button", { name: "Check again" }).last().click();
  await expect(page.getByText("There is no sandbox")).toBeHidden();
});
