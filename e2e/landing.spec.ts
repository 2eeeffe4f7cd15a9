import { execSync } from "node:child_process";
import { buttonOf, cardOf } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const script = [
  {
    when: "You are the Proposer",
    do: [{ report: { action: "answer", answer: "merge", proposal: "It passes." } }],
  },
  { when: "Another agent made", do: [{ report: { result: "The greeting is not translated." } }] },
  {
    when: "gave conflicts",
    do: [{ run: "echo Hello, welcome > README.md" }, { report: { result: "Kept both." } }],
  },
  { do: [{ run: "echo Hello > README.md" }, { report: { result: "Greets whoever opens the README." } }] },
];

test("an ended card merges its work, and a ticket shows what changed after its approval", async ({
  page,
  serve,
}) => {
  const server = await serve({
    git: true,
    script,
    flows: { welcome: { steps: { say: { run: "echo Welcome > README.md" } } } },
  });
  async function look(name: string) {
    for (const { viewport } of [phone, desktop]) {
      await page.setViewportSize(viewport);
      await screenshot(page, name);
    }
  }
  await server.api("/flow-runs", { flow: "ticket", args: { task: "Say hello", check: "true" } });
  await server.api("/flow-runs", { flow: "welcome" });
  const ticket = cardOf(page, 1);
  await expect(ticket).toContainText("Ready to merge · +1 −1 · tests pass on this code");
  await expect(ticket).toContainText("The greeting is not translated.");
  await expect(buttonOf(page, 2, "Merge")).toBeVisible();
  await expectAccessible(page);
  await look("ticket-card");

  await buttonOf(page, 2, "Merge").click();
  await expect(cardOf(page, 3)).toContainText("Merged as");
  await buttonOf(page, 1, "Take: merge").click();
  await expect(ticket).toContainText("+Hello, welcome");
  await look("changed-card");
  await buttonOf(page, 1, "Take: merge").click();
  await expect(ticket).toContainText("Merged as");
  expect(execSync("cat README.md", { cwd: server.projectDir, encoding: "utf8" })).toBe("Hello, welcome\n");
});
