import { expect, onTestFinished, test } from "vitest";
import { hasGitea, startGitea } from "../../../test/gitea.ts";
import { startServer } from "../../../test/server.ts";
import { parseList } from "./parse-list.ts";

const flows = {
  ticket: `
description: Opens a pull request
args: { check: {}, task: { required: true } }
steps:
  work: { run: echo done > work.txt }
  open: { uses: pull_request, with: { title: "{{ flow_run.title }}", body: Done. } }
`,
};

test.for([
  ["One\r\n\r\nTwo\n  with more\n", ["One", "Two\nwith more"]],
  [
    "# Tonight\nSome notes\n- [ ] One\n  - a part\n* Two\nwraps\n10) -5 degrees",
    ["One\n- a part", "Two\nwraps", "-5 degrees"],
  ],
  ["  1. One\n  2. Two", ["One", "Two"]],
  ["- One\n- \n- [ ] \n3.\n", ["One"]],
  ["One\n-\nTwo", ["One", "Two"]],
  [" \n", []],
])("the list %j has the tickets %j", ([text, tickets]) => expect(parseList(text)).toEqual(tickets));

test("a pasted list and an approved plan become held flow runs, all of them or none", async () => {
  const tickets = (after) => [
    { title: "Store it", task: "Add a table", after },
    { title: "Show it", task: "Add a page", after: [1] },
  ];
  const script = [
    { when: "not above them: 1", do: [{ report: { result: { tickets: tickets([]) } } }] },
    { when: "Split this goal", do: [{ report: { result: { tickets: tickets([2]) } } }] },
  ];
  const server = await startServer({ flows, script });
  const refused = await server.send("/backlog", { text: `One\n${"x".repeat(20_000)}` });
  expect(refused).toMatchObject({ status: 413, body: { message: "Ticket 2: task is larger than 16 KB" } });
  const { items } = await server.api("/backlog", {
    text: "- One\n- Two",
    args: { check: "make" },
    in_order: true,
  });
  expect(items).toMatchObject([
    { id: 1, title: "One", args: { task: "One", check: "make" }, backlog: { held: true }, after: [] },
    { id: 2, title: "Two", after: [1] },
  ]);

  const plan = await server.start("plan", { goal: "A wish list" });
  expect((await server.waitAt(plan, { step: "approve" })).question).toContain("**2. Show it** (after 1)");
  await server.act(plan, "answer", { answer: "approve" });
  await server.until(plan, { status: "done", summary: "Added to the backlog: #4 #5" });
  expect(await server.get(5)).toMatchObject({
    title: "Show it",
    args: { task: "Add a page" },
    after: [4],
    status: "backlog",
  });
});

test.skipIf(!hasGitea)("an issue is imported once, and merging its pull request closes it", async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const server = await startServer({ flows, git: true, settings: { forges: gitea.forges } });
  expect((await server.send("/backlog/import", { label: "agent" })).body.message).toContain("no origin");
  const { path, pulls } = await gitea.host(server.projectDir);
  const label = await gitea.api(`${path}/labels`, { name: "agent", color: "#00aabb" });
  const open = (title, body, token) =>
    gitea.api(`${path}/issues`, { title, body, labels: [label.id] }, "POST", token);
  await open("Add a cart", "With a total");
  await open("Too long", "x".repeat(20_000));
  const eve = gitea.addUser("eve");
  await gitea.api(`${path}/collaborators/eve`, { permission: "write" }, "PUT");
  await open("Not hers to start", "", eve);
  await gitea.api(`${path}/collaborators/eve`, { permission: "read" }, "PUT");

  const imports = await Promise.all([1, 2].map(() => server.api("/backlog/import", { label: "agent" })));
  expect(imports[0].skipped.slice(-2)).toMatchObject([
    { number: 2, reason: expect.stringContaining("larger than") },
    { number: 3, reason: expect.stringContaining("may not write") },
  ]);
  expect((await server.api("/backlog/import", { label: "agent" })).items).toEqual([]);
  const { items } = await server.api("/flow-runs");
  expect(items).toMatchObject([
    { title: "Add a cart", args: { task: "Add a cart\n\nWith a total" }, issue: { number: 1 } },
  ]);

  await server.api("/backlog/start", {});
  await server.until(items[0].id, { status: "done" });
  const [{ number }] = await pulls();
  await expect
    .poll(() => gitea.api(`${path}/pulls/${number}/merge`, { Do: "merge" }).then(() => true))
    .toBe(true);
  await expect.poll(async () => (await gitea.api(`${path}/issues/1`)).state).toBe("closed");
});
