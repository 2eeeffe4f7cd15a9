import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";

const over = (step, more = {}) => ({
  args: { list: { type: "json" } },
  steps: { each: { for_each: "args.list", ...step }, ...more },
});

async function childrenOf(server, parent, count) {
  const read = async () => (await server.api(`/flow-runs?parent=${parent}`)).items.toReversed();
  await expect.poll(read).toHaveLength(count);
  return read();
}

test("a flow step gives its child's last result, and passes arguments with their types", async () => {
  const double = {
    args: { n: { type: "int", required: true } },
    steps: { work: { set: { n: "{{ args.n | times: 2 }}" } } },
  };
  const steps = {
    first: { flow: "double", with: { n: 2 } },
    second: { flow: "double", with: { n: "{{ steps.first.result.n }}" } },
  };
  const server = await startServer({
    flows: { double, parent: { steps }, wrong: { steps: { call: { flow: "double" } } } },
  });
  await server.until(await server.start("parent"), { status: "done", result: { n: 8 } });
  await server.waitAt(await server.start("wrong"), {
    cause: "failed",
    question: expect.stringContaining("n is required"),
  });
});

test("each child has its own card, so many at once, and answers in reverse order keep the list's order", async () => {
  const server = await startServer({ flows: { fan: over({ ask: "Take {{ item }}?", parallel: 2 }) } });
  const id = await server.start("fan", { list: ["a", "{{ b }}", "c"] });
  const [a, b] = await childrenOf(server, id, 2);
  expect([a, b]).toMatchObject([
    { args: { item: "a" }, needs_you: { question: "Take a?" } },
    { needs_you: { question: "Take {{ b }}?" } },
  ]);
  expect(await server.get(id)).toMatchObject({ status: "running", needs_you: null });
  await server.act(b.id, "answer", { answer: "B" });
  const [, , c] = await childrenOf(server, id, 3);
  await server.act(c.id, "answer", { answer: "C" });
  await server.act(a.id, "answer", { answer: "A" });
  await server.until(id, { status: "done", result: ["A", "B", "C"] });
});

test("an empty list gives an empty result, and what is no list fails the step", async () => {
  const server = await startServer({ flows: { fan: over({ set: { n: "{{ item }}" } }) } });
  await server.until(await server.start("fan", { list: [] }), { status: "done", result: [] });
  await server.waitAt(await server.start("fan", { list: 3 }), {
    cause: "failed",
    question: expect.stringContaining("must give a list"),
  });
});

test("stopping a parent stops its children and theirs", async () => {
  const flows = {
    top: over({ flow: "middle", parallel: 2 }),
    middle: { steps: { call: { flow: "leaf" } } },
    leaf: { steps: { gate: { ask: "Well?" } } },
  };
  const server = await startServer({ git: true, flows });
  const id = await server.start("top", { list: [1, 2, 3] });
  await expect.poll(async () => (await server.api("/flow-runs?status=waiting")).items).toHaveLength(2);
  await server.api(`/flow-runs/${id}/stop`, {});
  expect((await server.api("/flow-runs")).items.map(({ status }) => status)).toEqual(
    Array(5).fill("stopped"),
  );
});

test("a child's failure follows the parent step's on_fail; without one, the child has its own card", async () => {
  const step = { run: 'echo "item $N"; [ $N != 2 ]', env: { N: "{{ item }}" } };
  const flows = {
    caught: over(
      { ...step, on_fail: "mend", next: "end" },
      { mend: { set: { why: "{{ steps.each.error }}" } } },
    ),
    open: over(step),
  };
  const server = await startServer({ flows });
  const caught = await server.start("caught", { list: [1, 2, 3] });
  await server.until(caught, {
    status: "done",
    result: { why: expect.stringMatching(/failed at each: exit code 1\nitem 2/) },
  });
  await childrenOf(server, caught, 2);

  const open = await server.start("open", { list: [2] });
  const [child] = await childrenOf(server, open, 1);
  await server.act(child.id, "stop");
  await server.waitAt(open, { cause: "failed", question: expect.stringContaining("was stopped") });
});

test("a flow that calls itself is refused at eight deep", async () => {
  const server = await startServer({
    flows: { self: { steps: { call: { flow: "self", on_fail: "fail" } } } },
  });
  const { steps } = await server.until(await server.start("self"), { status: "failed" });
  expect(steps.call.error).toContain("at most 8 deep");
  expect((await server.api("/flow-runs")).items).toHaveLength(9);
});

test("parallel writers each get a worktree, their changes meet in the parent's, and a conflict loses nothing", async () => {
  const write = (file) =>
    over(
      { run: `echo $N > ${file}; ls *.txt`, env: { N: "{{ item }}" }, parallel: 2 },
      { all: { run: "cat *.txt" } },
    );
  const server = await startServer({
    flows: { apart: write("$N.txt"), together: write("same.txt") },
    git: true,
  });
  const id = await server.start("apart", { list: ["a", "b"] });
  await server.until(id, { status: "done", result: "a\nb", steps: { each: { result: ["a.txt", "b.txt"] } } });
  await expect
    .poll(() => git(server.projectDir, "ls-tree", "--name-only", `needs-you/${id}`))
    .toContain("b.txt");
  expect(git(server.projectDir, "status", "--porcelain")).toBe("");

  const { question } = await server.waitAt(await server.start("together", { list: ["a", "b"] }), {
    cause: "failed",
  });
  expect(git(server.projectDir, "show", `${/needs-you\/\d+/.exec(question)[0]}:same.txt`)).toBe("b");
});

test("a fan-out leaves no worktree or branch of its items", async () => {
  const run = "if [ $N = a ]; then touch a.txt; fi";
  const server = await startServer({
    flows: { wide: over({ run, env: { N: "{{ item }}" }, parallel: 2 }) },
    git: true,
  });
  const id = await server.start("wide", { list: [..."abcde"] });
  await server.until(id, { status: "done" });
  expect(readdirSync(join(server.dataDir, "worktrees"))).toHaveLength(1);
  expect(git(server.projectDir, "branch", "--format=%(refname:short)", "--list", "needs-you/*")).toBe(
    `needs-you/${id}`,
  );
  expect((await server.api(`/flow-runs/${id}/diff`)).files).toMatchObject([{ path: "a.txt" }]);
});

test("a stopped flow run's work is on its branch, with what its child wrote as it ended", async () => {
  const run = "trap 'sleep 0.3; touch late; exit' TERM; touch early; sleep 600 & wait";
  const server = await startServer({ flows: { slow: over({ run }) }, git: true });
  const id = await server.start("slow", { list: ["a"] });
  await expect.poll(() => server.api(`/flow-runs/${id}/diff`)).toMatchObject({ files: [{ path: "early" }] });
  await server.api(`/flow-runs/${id}/stop`, {});
  await expect
    .poll(() => git(server.projectDir, "diff", "--name-only", `HEAD..needs-you/${id}`))
    .toBe("early\nlate");
});

test("a parallel child that fails has its work on its own branch", async () => {
  const step = { run: "touch half; false", parallel: 2, on_fail: "fail" };
  const server = await startServer({ flows: { wide: over(step) }, git: true });
  const [child] = await childrenOf(server, await server.start("wide", { list: ["a"] }), 1);
  await expect
    .poll(() => git(server.projectDir, "diff", "--name-only", `HEAD..needs-you/${child.id}`))
    .toBe("half");
});

test("a flow step's timeout bounds its child's work, but not the child's wait for a person", async () => {
  const server = await startServer({
    flows: {
      parent: { steps: { call: { flow: "middle", timeout: "1ms" } } },
      middle: { steps: { gate: { ask: "Go?" }, call: { flow: "slow" } } },
      slow: { steps: { work: { run: "sleep 600" } } },
    },
  });
  const id = await server.start("parent");
  const [middle] = await childrenOf(server, id, 1);
  await server.act(middle.id, "answer", { answer: "go" });
  await server.waitAt(id, { cause: "failed", question: expect.stringContaining("timed out") });
  await expect.poll(async () => (await server.api("/flow-runs?status=stopped")).items).toHaveLength(2);
  await expect.poll(() => server.app.runner.liveRuns).toBe(0);
});

test("a child that asks for a worktree stays out of the checkout that its parent works in", async () => {
  const server = await startServer({
    flows: {
      parent: { workspace: "project", steps: { call: { flow: "child" } } },
      child: {
        workspace: "worktree",
        steps: { work: { run: "echo new > file; git branch --show-current" } },
      },
    },
    git: true,
  });
  const { result: branch } = await server.until(await server.start("parent"), { status: "done" });
  expect(git(server.projectDir, "status", "--porcelain")).toBe("");
  expect(git(server.projectDir, "show", `${branch}:file`)).toBe("new");
});

test("a retry runs only the items that are not done, and go_to runs them all", async () => {
  const run = "echo $N >> ran; test $N != b -o -e mended && echo $N";
  const server = await startServer({
    flows: {
      deploy: { args: { n: {} }, steps: { work: { run, env: { N: "{{ args.n }}" }, on_fail: "fail" } } },
      all: {
        steps: {
          each: { for_each: ["a", "b", "{{ 'c' }}"], flow: "deploy", with: { n: "{{ item }}" }, retries: 1 },
          check: { run: "false" },
        },
      },
    },
  });
  const id = await server.start("all");
  await server.waitAt(id, { cause: "failed", step: "each" });
  expect(server.lines("ran")).toEqual(["a", "b", "b"]);
  writeFileSync(join(server.projectDir, "mended"), "");
  await server.act(id, "retry");
  await server.until(id, { needs_you: { step: "check" }, steps: { each: { result: ["a", "b", "c"] } } });
  expect(server.lines("ran")).toEqual(["a", "b", "b", "b", "c"]);
  await server.act(id, "go-to", { step: "each" });
  await expect.poll(() => server.lines("ran").slice(5)).toEqual(["a", "b", "c"]);
});

test("a retry after a conflict redoes only that item, on the merged files, and keeps the results in order", async () => {
  const run = "if [ $N = c ]; then echo c >> c.txt; else echo $N >> README.md; fi; echo $N";
  const server = await startServer({
    flows: {
      edit: over({ run, env: { N: "{{ item }}" }, parallel: 3 }, { show: { run: "cat README.md c.txt" } }),
    },
    git: true,
  });
  const id = await server.start("edit", { list: ["a", "b", "c"] });
  await server.waitAt(id, { cause: "failed", question: expect.stringContaining("conflict") });
  await server.act(id, "retry");
  await server.until(id, { steps: { each: { result: ["a", "b", "c"] } }, result: "A shop\na\nb\nc" });
});

test("a retry runs a child again whose result failed the step's gates", async () => {
  const server = await startServer({
    flows: {
      count: { steps: { count: { run: "echo x >> ran; wc -l < ran" } } },
      parent: { steps: { call: { flow: "count", gates: [{ contains: "2" }], retries: 1 } } },
    },
  });
  await server.until(await server.start("parent"), { status: "done", result: "2" });
});

/** Counts its runs in `ran`, and fails for b until there is a file named `mended`. */
const deploy = {
  args: { n: {}, hint: {} },
  steps: {
    work: { run: "echo $N >> ran; test $N != b -o -e mended", env: { N: "{{ args.n }}" }, on_fail: "fail" },
  },
};

test("done items stay done over a retry that cannot start, and where their template reads the step's error", async () => {
  const all = over({ flow: "deploy", with: { n: "{{ item }}", hint: "Last time: {{ steps.each.error }}" } });
  const server = await startServer({ flows: { deploy, all } });
  const id = await server.start("all", { list: ["a", "b"] });
  await server.waitAt(id, { cause: "failed" });
  const file = join(server.projectDir, ".needs-you/flows/deploy.yaml");
  const source = readFileSync(file);
  writeFileSync(file, "steps: [");
  await server.act(id, "retry");
  await server.waitAt(id, { question: expect.stringContaining("deploy") });
  writeFileSync(file, source);
  writeFileSync(join(server.projectDir, "mended"), "");
  await server.act(id, "retry");
  await server.until(id, { status: "done" });
  expect(server.lines("ran")).toEqual(["a", "b", "b"]);
});

test("a retry keeps no child where the list itself depends on the step's last run", async () => {
  const for_each = ["a{{ steps.each.runs }}", "{% if steps.each.error %}c{% else %}b{% endif %}"];
  const steps = { each: { for_each, flow: "deploy", with: { n: "{{ item }}" }, retries: 1 } };
  const server = await startServer({ flows: { deploy, all: { steps } } });
  await server.until(await server.start("all"), { status: "done" });
  expect(server.lines("ran")).toEqual(["a1", "b", "a2", "c"]);
});

test("a child that is done has its work on its branch, though a later one fails", async () => {
  const all = { workspace: "project", ...over({ flow: "deploy", with: { n: "{{ item }}" } }) };
  const server = await startServer({
    flows: { deploy: { ...deploy, workspace: "worktree" }, all },
    git: true,
  });
  const id = await server.start("all", { list: ["a", "b"] });
  await server.waitAt(id, { cause: "failed" });
  const [done] = await childrenOf(server, id, 2);
  expect(git(server.projectDir, "show", `needs-you/${done.id}:ran`)).toBe("a");
});
