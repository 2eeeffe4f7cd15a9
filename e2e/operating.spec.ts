import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { dayOf } from "../server/store/ledger.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

// A phone's checks are the stricter. pages.spec.ts looks at both widths.
test.use(phone);
async function look(page, name) {
  await screenshot(page, name);
  await expectAccessible(page);
}

test("an admin adds a project, gives it a budget and a forge, and removes it", async ({ page, serve }) => {
  const server = await serve({ git: true, env: { GITHUB_TOKEN: "", GH_TOKEN: "" } });
  execFileSync("git", ["remote", "add", "origin", "git@git.example.com:team/shop.git"], {
    cwd: server.projectDir,
  });
  const folder = join(server.projectDir, "../handbook");
  await page.goto(`${server.url}/settings/projects`);
  const dialog = page.getByRole("dialog");
  await button(page, "Add project").click();
  await dialog.getByLabel("Folder").fill(folder);
  await dialog.getByLabel("Set-up command").fill("npm ci");
  await dialog.getByLabel("Dollars").fill("12.5");
  await dialog.getByLabel("Hosts and local ports").fill("docs.example.com\n127.0.0.1:5432");
  await button(dialog, "Add project").click();
  await expect(dialog.getByRole("alert")).toContainText("is not a folder on the server");
  await look(page, "project-dialog");
  execFileSync("git", ["init", "--quiet", folder]);
  await button(dialog, "Add project").click();
  await expect(page.getByText("Budget: $12.50 a day")).toBeVisible();

  await button(page, "Add forge").click();
  await expect(dialog.getByLabel("Host")).toHaveValue("git.example.com");
  await dialog.getByLabel("Token").fill("a-forge-token");
  await screenshot(page, "forge-dialog");
  await button(dialog, "Save").click();
  await expect(page.getByText("Pull requests go to team/shop on git.example.com")).toBeVisible();
  await look(page, "projects");
  await button(page, "Add forge").click();
  await dialog.getByLabel("Host").fill("Git.example.com");
  await dialog.getByLabel("Token").fill("another-forge-token");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("has a forge already");
  await button(dialog, "Cancel").click();

  await page.getByRole("button", { name: /Edit.*handbook/ }).click();
  await dialog.getByLabel("Name").fill("manual");
  await dialog.getByLabel("Dollars").fill("");
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  expect((await server.api("/projects")).items[1]).toMatchObject({
    name: "manual",
    access: { hosts: ["docs.example.com", "127.0.0.1:5432"] },
    setup: "npm ci",
    budget: null,
  });
  const nightly = {
    name: "Nightly",
    cron: "0 3 * * *",
    time_zone: "UTC",
    flow: "ask",
    args: { question: "Go?" },
  };
  await server.api("/schedules", { ...nightly, project: "manual" });
  await page.getByRole("button", { name: /Remove.*manual/ }).click();
  await expect(dialog).toContainText("This pauses the schedule “Nightly”.");
  await screenshot(page, "project-remove");
  await button(dialog, "Remove").click();
  await expect(page.getByRole("list", { name: "Projects" }).getByRole("listitem")).toHaveCount(1);
});

test("an admin sees how to mend an agent, chooses the Proposer, and is told of a slip in the settings", async ({
  page,
  serve,
}) => {
  const models = { local: { url: "http://127.0.0.1:9/v1", model: "qwen3" } };
  const server = await serve({ settings: { models }, programs: ["git", "bwrap", "sh"] });
  const config = join(server.dataDir, "config.yaml");
  await page.goto(`${server.url}/settings/agents`);
  await expect(page.getByText("needs-you agent install gemini")).toBeVisible();
  await page.getByLabel("Proposer").selectOption("local");
  await page.getByLabel("Runs at once").fill("7");
  await page.keyboard.press("Enter");
  await expect.poll(() => readFileSync(config, "utf8")).toMatch(/proposer: local\nconcurrency: 7/);
  await look(page, "agents");

  writeFileSync(config, "concurency: 2\n");
  await button(page, "Check again").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("config.yaml:1:1");
  await screenshot(page, "agents-slip");
});

test("usage shows a cost with no price as unknown, and never as zero", async ({ serve, page }) => {
  const done = { report: { result: "done" } };
  const server = await serve({
    flows: {
      review: { steps: { a: { prompt: "Priced" } } },
      triage: { steps: { a: { prompt: "Local" } } },
    },
    script: [
      { when: "Priced", do: [{ usage: { tokens: 91_000, usd: 1.25 } }, done] },
      { when: "Local", do: [{ usage: { tokens: 240_000 } }, done] },
    ],
  });
  await page.goto(`${server.url}/usage`);
  await expect(page.getByText("Nothing was spent in the last 30 days")).toBeVisible();
  server.cli("project", "set", "shop", "--usd", "5", "--tokens", "300000");
  for (const flow of ["review", "triage"]) await server.until(await server.start(flow), { status: "done" });
  const database = new Sqlite(join(server.dataDir, "needs-you.db"));
  const spend = database.prepare(
    `INSERT INTO "DaySpend" (projectId, flow, day, usd, unpriced, estimated, tokens, ms) VALUES (1, 'review', ?, ?, 0, 0, 5000, 600000)`,
  );
  for (let back = 1; back <= 20; back++) {
    spend.run(dayOf(new Date(new Date().setDate(new Date().getDate() - back))), back % 5);
  }
  database.close();

  await page.reload();
  await expect(page.getByRole("button", { name: "Cost at least $41.25" })).toBeVisible();
  const flows = page.getByRole("region", { name: "By flow", exact: true }).getByRole("row");
  await expect(flows).toHaveText([/Flow/, /review\$41\.25191K/, /triageunknown240K/]);
  await expect(page.getByText("331K of 300K")).toBeVisible();
  await look(page, "usage");
  await page.getByRole("slider").press("ArrowLeft");
  await expect(page.getByRole("slider")).toHaveAttribute("aria-valuetext", /\$1\.00/);
  await page.getByRole("button", { name: /^Tokens/ }).click();
  await expect(flows).toHaveText([/Flow/, /triage/, /review/]);
  await flows.last().scrollIntoViewIfNeeded();
  await screenshot(page, "usage-end");
});

test("a viewer can read projects and usage, and change nothing", async ({ serve, addMember }) => {
  const server = await serve();
  const page = await addMember(server, "Ada", "viewer");
  await page.goto(`${server.url}/settings/projects`);
  await expect(page.getByText(server.projectDir)).toBeVisible();
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["All settings"]);
  await page.goto(`${server.url}/usage`);
  await expect(page.getByText("No budget")).toBeVisible();
  await page.goto(`${server.url}/settings/agents`);
  await expect(page.getByText("Only admins can see")).toBeVisible();
});
