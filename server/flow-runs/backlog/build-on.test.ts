import { expect, test } from "vitest";
import { git, sh } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { findWorkspace } from "../../workspace/workspace.ts";

const edit = `
description: Runs a script, and asks
args: { script: { required: true } }
steps:
  work: { run: 'eval "$SCRIPT"', env: { SCRIPT: "{{ args.script }}" } }
  review:
    ask: "{{ flow_run.title }}?"
    ready: true
    next: [{ when: steps.review.result == "rework", to: rework }, { to: end }]
  rework: { run: echo unfinished > a }
  stuck: { ask: Go on? }
`;

async function setUp() {
  const server = await startServer({ git: true, flows: { edit } });
  const add = async (script: string, more = {}) =>
    (await server.api("/flow-runs", { flow: "edit", args: { script }, ...more })).id;
  const reviewed = async (id: number) => {
    await server.waitAt(id, { step: "review" });
    const { steps } = await server.get(id);
    const { files } = await server.api(`/flow-runs/${id}/diff`);
    return { output: steps.work.result, paths: files.map(({ path }) => path) };
  };
  return { server, add, reviewed };
}

test("a dependent starts from the ready work of all its prerequisites and the newer base, and its diff is its own", async () => {
  const { server, add, reviewed } = await setUp();
  const a = await add("echo A > a", { title: "Write a" });
  const b = await add("echo B > b");
  const c = await add("cat a b newer; echo C > c", { after: [a, b], hold: true });
  await server.waitAt(a, { question: "Write a?" });
  await server.act(a, "answer", { answer: "rework" });
  await server.waitAt(a, { step: "stuck" });
  await server.act(b, "answer", { answer: "ok" });
  await server.until(b, { status: "done" });
  sh(server.projectDir, "echo N > newer && git add newer && git commit -qm Newer");

  await server.api(`/flow-runs/${c}/start`, {});
  expect(await reviewed(c)).toEqual({ output: expect.stringMatching(/^A\nB\nN\s*$/), paths: ["c"] });
  const { builtOn, branch } = await findWorkspace(server.app, c);
  for (const commit of Object.values(JSON.parse(builtOn)))
    git(server.projectDir, "merge-base", "--is-ancestor", commit, branch);
  expect(Object.keys(JSON.parse(builtOn))).toEqual([`${a}`, `${b}`]);
});

test("work that was squashed into the base is not merged again, and conflicting prerequisites give a card", async () => {
  const { server, add, reviewed } = await setUp();
  const [a, b] = [await add("echo A > a"), await add("echo B > a")];
  const both = await add("true", { after: [a, b] });
  expect((await server.waitAt(both, { cause: "failed" })).question).toContain(
    `The work of #${b} conflicts with that of #${a} in a`,
  );

  sh(server.projectDir, `git merge -q --squash needs-you/${a} && git commit -qm Squashed`);
  const later = await add("cat a", { after: [a] });
  await reviewed(later);
  expect((await findWorkspace(server.app, later)).base).toBe(git(server.projectDir, "rev-parse", "main"));
});

test("prerequisites that both add to a file marked merge=union do not conflict", async () => {
  const { server, add, reviewed } = await setUp();
  sh(server.projectDir, "echo 'log merge=union' > .gitattributes; touch log; git add .; git commit -qm Log");
  const after = [await add("echo A >> log"), await add("echo B >> log")];
  const { output } = await reviewed(await add("cat log", { after }));
  expect(output).toMatch(/^A\nB\s*$/);
});
