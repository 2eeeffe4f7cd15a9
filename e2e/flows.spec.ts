import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const link = (scope, name) => scope.getByRole("link", { name, exact: true });
const editorOf = (page) => page.getByRole("textbox", { name: "Source" });
const fileOf = (server, name) => join(server.projectDir, ".needs-you/flows", `${name}.yaml`);

const greet = `description: Greet someone
args:
  who: { required: true, description: Whom to greet }
steps:
  hello:
    set: { text: "Hello, {{ args.who }}" }
`;

async function look(page, name) {
  await expectAccessible(page);
  await screenshot(page, name);
}

async function append(page, text) {
  await editorOf(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(text);
}

for (const [size, device] of Object.entries({ desktop, phone })) {
  test.describe(size, () => {
    test.use(device);

    test("an admin reads a built-in flow, overrides it with errors shown as they type, and deletes the override", async ({
      page,
      serve,
    }) => {
      const server = await serve({ flows: { greet, broken: "description: Oops\nstep: {}\n" } });
      await server.start("ship", { task: "Add a dark theme" });
      await page.goto(`${server.url}/flows`);
      await expect(page.getByRole("list", { name: "Project flows" })).toContainText(
        'Line 2: unknown key "step"',
      );
      await look(page, "flows");

      await page.getByRole("link", { name: /^ship/ }).click();
      await expect(page.getByRole("list", { name: "Recent flow runs" })).toContainText("Add a dark theme");
      await look(page, "flow");
      await page.getByRole("tab", { name: "Source" }).click();
      await expect(editorOf(page)).toContainText("Plan this task");
      await look(page, "flow-source");

      await link(page, "Edit").click();
      await expect(page.getByText("Overrides the built-in flow")).toBeVisible();
      await append(page, "    on_fail: implemnt");
      await expect(page.getByRole("list", { name: "Problems" })).toContainText('did you mean "implement"?');
      await expect(page.locator(".cm-lintRange-error")).toHaveText("implemnt");
      await look(page, "flow-editor");
      await button(page, "Save").click();
      expect(existsSync(fileOf(server, "ship"))).toBe(false);

      await page.keyboard.press("Shift+End");
      await page.keyboard.insertText("implement");
      await button(page, "Save").click();
      await expect(page.getByText("Overrides built-in")).toBeVisible();
      expect(readFileSync(fileOf(server, "ship"), "utf8")).toMatch(/on_fail: implement$/);

      await button(page, "Delete").click();
      await button(page.getByRole("dialog"), "Delete").click();
      await expect(page.getByRole("list", { name: "Project flows" }).getByRole("link")).toHaveCount(2);
      expect(existsSync(fileOf(server, "ship"))).toBe(false);
    });
  });
}

test("a draft outlasts a reload, and never overwrites a change on disk unseen", async ({ page, serve }) => {
  const server = await serve({ flows: { greet } });
  const dialog = page.getByRole("dialog", { name: "greet has changed on disk" });
  await page.goto(`${server.url}/flows/greet/edit`);
  await append(page, "# mine");
  writeFileSync(fileOf(server, "greet"), `${greet}# theirs`);
  await page.reload();
  await expect(editorOf(page)).toContainText("# mine");

  await button(page, "Save").click();
  await expect(dialog).toContainText("- # theirs");
  await look(page, "flow-conflict");
  await button(dialog, "Discard my changes").click();
  await expect(editorOf(page)).toContainText("# theirs");

  await append(page, " and mine");
  writeFileSync(fileOf(server, "greet"), `${greet}# second`);
  await page.keyboard.press("ControlOrMeta+s");
  await expect(dialog).toContainText("- # second");
  writeFileSync(fileOf(server, "greet"), `${greet}# third`);
  await button(dialog, "Overwrite").click();
  await expect(dialog).toContainText("- # third");
  await button(dialog, "Overwrite").click();
  await expect(button(page, "Run")).toBeVisible();
  expect(readFileSync(fileOf(server, "greet"), "utf8")).toBe(`${greet}# theirs and mine`);
});

test("a flow run is saved as a flow that a member can run but not edit", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve({ flows: { greet } });
  const id = await server.start("greet", { who: "Ada" });
  await page.goto(`${server.url}/flow-runs/${id}`);
  await link(page, "Save as flow").click();
  await expect(editorOf(page)).toContainText("default: Ada");
  await page.getByLabel("Name").fill("new");
  await look(page, "flow-new");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "new", exact: true })).toBeVisible();

  const member = await addMember(server, "Bo");
  await member.goto(page.url());
  await button(member, "Run").click();
  await expect(member.getByRole("dialog").getByLabel("who")).toHaveValue("Ada");
  await expect(link(member, "Edit")).toHaveCount(0);
});

test("a new flow can be saved in any project, which is then offered first, and duplicated", async ({
  page,
  serve,
}) => {
  const server = await serve();
  const path = join(server.projectDir, "../blog");
  mkdirSync(path);
  await server.api("/projects", { path });
  await page.goto(`${server.url}/flows/new`);
  await page.getByLabel("Name").fill("post");
  await page.getByLabel("Save for").selectOption("Project blog");
  await editorOf(page).fill("description: Post\nsteps:");
  await page.keyboard.type("\nfirst:\nas");
  await expect(page.getByRole("option", { name: "ask", exact: true })).toBeVisible();
  await screenshot(page, "flow-completion");
  await page.getByRole("option", { name: "ask", exact: true }).click();
  await page.keyboard.type("Post it?");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "post", exact: true })).toBeVisible();
  expect(readFileSync(join(path, ".needs-you/flows/post.yaml"), "utf8")).toBe(
    "description: Post\nsteps:\n  first:\n    ask: Post it?",
  );
  await page.goto(`${server.url}/flows`);
  await page.getByRole("list", { name: "Project flows" }).getByText("post", { exact: true }).click();
  await link(page, "Duplicate").click();
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "post-copy" })).toBeVisible();
});

test("Run again on a flow that was deleted says so, and offers to start no other", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: { greet } });
  const id = await server.start("greet", { who: "Ada" });
  rmSync(fileOf(server, "greet"));
  await page.goto(`${server.url}/flow-runs/${id}`);
  await button(page, "Run again").click();
  await expect(page.getByRole("dialog")).toContainText("There is no flow greet in shop.");
  await expect(button(page, "Start")).toHaveCount(0);
});

test("a catalog of 1,000 files shows its first rows, and finds the rest", async ({ page, serve }) => {
  const server = await serve({
    flows: Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`flow-${n}`, greet])),
  });
  await page.goto(`${server.url}/flows`);
  const rows = page.getByRole("list", { name: "Project flows" }).getByRole("link");
  await expect(rows).toHaveCount(25);
  await page.getByLabel("Find a flow").fill("flow-999");
  await expect(rows).toHaveText([/flow-999/]);
});

test("deleting a flow first names the schedule that starts it", async ({ page, serve }) => {
  const server = await serve({ flows: { greet } });
  const schedule = {
    name: "Mornings",
    cron: "@daily",
    time_zone: "UTC",
    flow: "greet",
    args: { who: "Ada" },
  };
  await server.api("/schedules", schedule);
  await page.goto(`${server.url}/flows/greet`);
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText("Whatever starts it will fail: “Mornings”");
});
