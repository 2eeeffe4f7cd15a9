import { execa } from "execa";
import { expect, test } from "vitest";
import { runOn } from "../../../test/command.ts";
import { writeFiles } from "../../../test/git.ts";
import { program } from "../../../test/serve.ts";
import { startServer } from "../../../test/server.ts";
import { waitingMs } from "../../flow-runs/past-cards.ts";

test("a merged change counts the cards of its children and of the flow runs that it follows up", async () => {
  const each = { for_each: ["a", "b"], parallel: 2, ask: "Keep {{ item }}?" };
  const flows = { ship: { steps: { write: { run: "touch new" }, each, go: { ask: "Done?" } } } };
  const server = await startServer({ git: true, flows });
  const id = await server.start("ship");
  await expect.poll(async () => (await server.api("/flow-runs?status=waiting")).items).toHaveLength(2);
  for (const waiting of [id + 1, id + 2, id]) await server.act(waiting, "answer", { answer: "yes" });
  await server.until(id, { status: "done" });
  expect((await server.api("/flows/ship/insights")).merged).toBeNull();

  await server.until((await server.api(`/flow-runs/${id}/land`, {})).id, { status: "done" });
  const figures = { merges: 1, cards_per_merge: 3 };
  expect((await server.api("/flows/ship/insights")).merged).toMatchObject({ ...figures, days: [figures] });
  expect((await server.app.db.prisma.merge.findFirst()).waitingMs).toBeGreaterThan(0);
});

test("cards that wait side by side count once, and an open one counts up to the merge", () => {
  const card = (at, end?) => ({ wait: { at }, closing: end && { at: end } });
  expect(waitingMs([card(30, 40), card(0, 10), card(2, 5), card(8, 12), card(90)], 100)).toBe(32);
});

test("a card that was always settled alike comes with its edit or rule, until that is made", async () => {
  const loop = { set: { a: 1 }, max_runs: 1, next: [{ when: "steps.a.runs < 3", to: "a" }, { to: "end" }] };
  const only = (a) => ({ steps: { a } });
  const flows = {
    limit: only(loop),
    alike: only({ ask: "Deploy?" }),
    differs: only({ ask: "Where?" }),
    approves: only({ ask: "Merge?", options: ["merge", "rework"] }),
    asks: only({ prompt: "Work", permissions: "ask" }),
  };
  const ask = { title: "Test", kind: "execute", rawInput: { command: "npm test -- cart" } };
  const server = await startServer({ flows, script: [{ do: [{ ask }, { report: { result: "done" } }] }] });
  const needless = async (flow) => (await server.api(`/flows/${flow}/insights`)).needless_card;
  async function settle(flow, action, fieldsOf = (_index) => ({})) {
    const settling = [0, 1, 2].map(async (index) => {
      const id = await server.start(flow);
      await server.act(id, action, fieldsOf(index));
      await server.until(id, { status: "done" });
    });
    await Promise.all(settling);
    return needless(flow);
  }

  expect(await settle("limit", "more-runs", () => ({ runs: 2 }))).toMatchObject({
    count: 3,
    edit: "max_runs: 3",
  });
  const raised = { description: "Loops", ...only({ ...loop, max_runs: 3 }) };
  writeFiles(server.projectDir, { ".needs-you/flows/limit.yaml": JSON.stringify(raised) });
  expect(await needless("limit")).toBeNull();
  expect(await settle("alike", "answer", () => ({ answer: "yes" }))).toMatchObject({
    what: 'a was always answered "yes"',
  });
  expect(await settle("differs", "answer", (index) => ({ answer: index ? "here" : "there" }))).toBeNull();
  expect(await settle("approves", "answer", () => ({ answer: "merge" }))).toBeNull();

  const rule = { kind: "command", value: "npm test" };
  expect(await settle("asks", "allow")).toMatchObject({ cause: "permission", rules: [rule] });
  const env = { NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token };
  const { stdout } = await execa(process.execPath, [program, "insights", "asks"], { env });
  expect(stdout).toContain("needs-you rule add 1 command 'npm test'");
  const open = await server.start("asks");
  await server.waitAt(open);
  for (const value of ["bash", "npm test; rm x", ""])
    await expect(server.api("/projects/1/rules", { ...rule, value })).rejects.toThrow("cannot be a rule");
  await server.api("/projects/1/rules", rule);
  await server.until(open, { status: "done" });
  expect(await needless("asks")).toBeNull();
  expect((await runOn(server, "rule", "add", "shop", "host", "docs.example.com:443")).stdout).toBe(
    "Added a rule for the host “docs.example.com”.",
  );
});
