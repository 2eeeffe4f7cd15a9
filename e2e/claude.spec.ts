import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { realAgent } from "../test/real-agents.ts";
import { agentsInstalled, isOffline, notInstalled, runOffline } from "../test/real-agents-offline.ts";
import { expect, screenshot, test } from "./support/test.ts";

const flow = `description: Fix the code until its test passes
args:
  task: { type: string, required: true }
agent: claude
propose: auto
steps:
  implement:
    prompt: "{{ args.task }} (run {{ steps.implement.runs }})"
    permissions: ask
    max_runs: 1
  test:
    run: node total.test.mjs
    on_fail: implement
`;

const total = (body: string) => `export const total = (prices) => ${body};\n`;
const [broken, halfway, fixed] = [
  "prices[0]",
  "prices.reduce((sum, price) => sum + price)",
  "prices.reduce((sum, price) => sum + price, 0)",
].map(total);
const files = {
  "total.mjs": broken,
  "total.test.mjs": `import assert from "node:assert";
import { total } from "./total.mjs";
assert.equal(total([1, 2]), 3);
assert.equal(total([]), 0);
`,
};

/** The model's part. `file` is total.mjs in the flow run's worktree. */
function moves(prompt: string, file: string) {
  if (prompt.includes("You are the Proposer")) {
    return prompt.includes("more_runs")
      ? [{ submit: { action: "more_runs", runs: 2, proposal: "Only the empty cart is left." } }]
      : [{ submit: { action: "answer", answer: "Zero", proposal: "The test expects zero." } }];
  }
  if (prompt.includes("## Answer")) return [{ submit: { result: "It adds the prices up." } }];
  if (prompt.includes("(run 1)")) {
    const question = "What is the total of an empty cart?";
    return [{ read: file }, { write: file, text: halfway }, { submit: { question } }];
  }
  if (prompt.includes("(run 3)"))
    return [{ read: file }, { write: file, text: fixed }, { submit: { result: "An empty cart is zero." } }];
}

const title = "a person takes the real Claude agent through a permission, a question and a run limit to done";

if (!isOffline) {
  test(title, async () => {
    test.skip(!agentsInstalled, notInstalled);
    test.setTimeout(360_000);
    // An output folder of its own, since Playwright empties the one that it is given.
    await runOffline(["playwright", "test", import.meta.filename, "--output", test.info().outputPath()]);
  });
} else {
  test(title, async ({ page, serve }) => {
    test.setTimeout(300_000);
    let worktrees = "";
    const file = () => globSync(join(worktrees, "*", "total.mjs"))[0];
    const claude = await realAgent("claude", (prompt) => moves(prompt, file()));
    try {
      const server = await serve({
        flows: { fix: flow },
        files,
        git: true,
        settings: { agents: { claude: claude.settings }, default_agent: "claude" },
      });
      worktrees = join(server.dataDir, "worktrees");
      await page.getByRole("banner").getByRole("button", { name: "Start a flow" }).click();
      await page.getByRole("dialog").getByLabel("task").fill("Make the test of total pass");
      await page.getByRole("button", { name: "Start", exact: true }).click();

      const card = page.getByRole("article", { name: "fix #1" });
      const slow = { timeout: 90_000 };
      const allow = card.getByRole("button", { name: "Allow", exact: true });

      await expect(card).toContainText("sum + price)", slow);
      expect(readFileSync(file(), "utf8")).toBe(broken);
      await allow.click();

      await expect(card).toContainText("What is the total of an empty cart?", slow);
      expect(readFileSync(file(), "utf8")).toBe(halfway);
      await card.getByRole("button", { name: /^Take: / }).click(slow);

      await expect(card).toContainText("implement has used its 1 run", slow);
      await card.getByRole("button", { name: "Take: allow 2 more runs" }).click(slow);

      await expect(card).toContainText("sum + price, 0)", slow);
      await allow.click();
      await expect(card).toContainText("Done", slow);

      expect(await server.api("/flow-runs/1")).toMatchObject({
        status: "done",
        steps: { implement: { runs: 3 }, test: { runs: 2, error: null } },
      });
      expect(claude.calls.some(({ conversation }) => conversation.includes("## Answer\\n\\nZero"))).toBe(
        true,
      );
      expect(readFileSync(file(), "utf8")).toBe(fixed);
      expect(readFileSync(join(server.projectDir, "total.mjs"), "utf8")).toBe(broken);

      await card.getByRole("link").click();
      const history = page.getByRole("list", { name: "History" });
      await expect(history).toContainText("owner took the proposal and allowed 2 more runs");
      await expect(history).toContainText("owner took the proposal and answered");
      const fix = history.getByRole("listitem").filter({ hasText: /^implement finished.*An empty cart/ });
      await fix.getByRole("button", { name: /^implement finished/ }).click();
      await expect(page.getByRole("log")).toContainText("total.mjs");
      await screenshot(page, "claude");
    } finally {
      await claude.close();
    }
  });
}
