import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnServer, startServer } from "../../../test/server.ts";

const childrenOf = async (server, id) => (await server.api(`/flow-runs?parent=${id}`)).items.toReversed();

test("a step whose condition is false gives null, and the flow goes on at the step below, in a fork too", async () => {
  const steps = {
    first: { set: { id: "{{ flow_run.id }}" } },
    maybe: { if: "args.deep", set: { n: 1 }, next: "fail" },
    gate: { ask: "#{{ flow_run.id }} {{ steps.maybe.runs }}?" },
    last: { if: "{{ false }}", ask: "Never" },
  };
  const server = await startServer({
    flows: {
      flow: { args: { deep: { type: "bool" } }, steps },
      first: { steps: { gate: { ask: "#{{ flow_run.id }}" } } },
    },
  });
  const id = await server.start("flow");
  await server.waitAt(id, { question: `#${id} 0?` });
  await server.act(id, "answer", { answer: "yes" });
  await server.until(id, {
    status: "done",
    result: "yes",
    steps: { first: { result: { id } }, maybe: { runs: 0, result: null }, last: { runs: 0, result: null } },
  });
  await server.until(await server.start("flow", { deep: true }), { status: "failed" });
  const fork = await server.api(`/flow-runs/${id}/fork`, { step: "gate" });
  await server.waitAt(fork.id, { question: `#${fork.id} 0?` });
  expect((await server.api(`/flow-runs/${id}/replay`, {})).items).toMatchObject([{ verdict: "same" }]);
  const asking = await server.api("/flow-runs", { flow: "first" });
  expect(asking.needs_you.question).toBe(`#${asking.id}`);
});

test("steps under together run side by side, and give a map of their results and all their files", async () => {
  const together = {
    left: { run: "echo l > left; echo L" },
    right: { run: 'echo r > right; echo "$WORD"', env: { WORD: "{{ steps.word.result.w }}" } },
    never: { if: "false", set: { n: "{{ steps.word.result.missing }}" } },
    person: { ask: "And you?" },
  };
  const steps = { word: { set: { w: "{{ 'R' }}" } }, all: { together }, files: { run: "cat left right" } };
  const server = await startServer({ git: true, flows: { flow: { steps } } });
  const id = await server.start("flow");
  await expect
    .poll(async () => (await childrenOf(server, id)).map(({ status }) => status))
    .toEqual(["done", "done", "done", "waiting"]);
  await server.act((await childrenOf(server, id))[3].id, "answer", { answer: "me" });
  const done = await server.until(id, { status: "done", result: "l\nr" });
  expect(done.steps.all.result).toEqual({ left: "L", right: "R", never: null, person: "me" });
});

test("with allow_failures a failed child gives null and no card, and the step fails only if all do", async () => {
  const check = { run: 'test "$N" = 1; echo ok', env: { N: "{{ item }}" } };
  const fan = (step) => ({
    args: { list: { type: "json" } },
    steps: { each: { for_each: "args.list", allow_failures: true, ...step } },
  });
  const server = await startServer({
    flows: {
      fan: fan(check),
      flows: fan({ flow: "one", with: { n: "{{ item }}" } }),
      one: { args: { n: { type: "int" } }, steps: { check: { ...check, env: { N: "{{ args.n }}" } } } },
      both: {
        steps: { all: { allow_failures: true, together: { a: { run: "false" }, b: { run: "echo b" } } } },
      },
    },
  });
  for (const flow of ["fan", "flows"])
    await server.until(await server.start(flow, { list: [2, 1] }), { status: "done", result: [null, "ok"] });
  await server.until(await server.start("both"), { status: "done", result: { a: null, b: "b" } });
  await server.waitAt(await server.start("fan", { list: [2, 3] }), { cause: "failed", step: "each" });
  expect((await server.api("/flow-runs?status=waiting")).items).toHaveLength(1);
});

test("a fan-out reads its list once, and its writers take turns where they would share a folder", async () => {
  const run = 'mkdir turn; echo "$N" >> seen; sleep 0.05; rmdir turn';
  const each = { for_each: "args.list | sample: 6", parallel: 6, run, env: { N: "{{ item }}" } };
  const flow = { args: { list: { type: "json" } }, steps: { each } };
  const server = await startServer({ flows: { flow }, settings: { concurrency: 6 } });
  await server.until(await server.start("flow", { list: [1, 2, 3, 4, 5, 6] }), { status: "done" });
  expect(server.lines("seen").sort()).toEqual(["1", "2", "3", "4", "5", "6"]);
});

test("a question's time-out closes its wait and fails its step, also across a restart", async () => {
  const asking = (more) => ({
    steps: { gate: { ask: "Go?", ...more }, late: { set: { why: "{{ steps.gate.error }}" } } },
  });
  const server = await spawnServer({
    flows: {
      routed: asking({ timeout: "500ms", on_fail: "late" }),
      bare: asking({ timeout: "1ms" }),
      never: asking(),
    },
  });
  const [routed, bare, never] = [
    await server.start("routed"),
    await server.start("bare"),
    await server.start("never"),
  ];
  await server.kill();
  await server.restart();
  await server.until(routed, { status: "done", result: { why: expect.stringContaining("timed out") } });
  await server.waitAt(bare, { cause: "failed", deadline: null });
  await server.waitAt(never, { cause: "question", deadline: null });
  expect((await server.api(`/flow-runs/${routed}/replay`, {})).items).toMatchObject([{ verdict: "same" }]);
});

test("a flow run keeps its copy of a prompt file, and a model and options hold for their step alone", async () => {
  const steps = {
    gate: { ask: "Go?" },
    first: { prompt_file: "prompts/first.md", model: "{{ 'big' }}", options: { effort: "high" } },
    second: { prompt: "Second" },
  };
  const server = await startServer({
    flows: { flow: { model: "medium", steps } },
    files: { ".needs-you/flows/prompts/first.md": "\ufeffSay\r\n{{ steps.gate.result }}\r\n" },
    script: {
      options: { model: ["small", "medium", "big"], effort: ["low", "high"] },
      rules: [{ do: [{ report: { result: "ok" } }] }],
    },
  });
  const id = await server.start("flow");
  const folder = join(server.projectDir, ".needs-you/flows");
  writeFileSync(join(folder, "prompts/first.md"), "Changed\n{{ args.nope }}");
  await server.act(id, "answer", { answer: "hello" });
  await server.until(id, { status: "done" });
  expect(server.agent.seen("prompt")).toMatchObject([
    { text: expect.stringMatching(/^Say\nhello\n/), options: { model: "big", effort: "high" } },
    { options: { model: "medium", effort: "low" } },
  ]);
  expect((await server.send("/flow-runs", { flow: "flow" })).body.message).toContain(
    "prompts/first.md:2: args.nope is not declared",
  );

  mkdirSync(join(server.projectDir, "outside"));
  writeFileSync(join(server.projectDir, "outside/secret.md"), "Secret");
  symlinkSync(join(server.projectDir, "outside"), join(folder, "linked"));
  const refusals = {
    "../../outside/secret.md": "inside the flows folder",
    "linked/secret.md": "symbolic link",
    "none.md": "no such file",
  };
  for (const [path, why] of Object.entries(refusals)) {
    const source = `description: D\nsteps:\n  a:\n    prompt_file: ${path}\n`;
    expect((await server.api("/flow-checks", { source })).errors).toMatchObject([
      { line: 4, message: expect.stringContaining(why) },
    ]);
  }
});

test("a flow of 3,000 steps keeps every count and result through waits, and can be read and forked", async () => {
  const steps = Object.fromEntries(
    Array.from({ length: 3000 }, (_, n) => [`s${n}`, n % 1000 === 500 ? { ask: "Go?" } : { set: { n } }]),
  );
  const server = await startServer({ flows: { long: { steps } } });
  const id = await server.start("long");
  for (const step of ["s500", "s1500", "s2500"]) {
    await server.waitAt(id, { step });
    await server.act(id, "answer", { answer: step });
  }
  const done = await server.until(id, { status: "done" });
  expect(Object.values(done.steps).filter(({ runs }) => runs === 1)).toHaveLength(3000);
  expect(done.steps).toMatchObject({ s0: { result: { n: 0 } }, s1500: { result: "s1500" } });
  const fork = await server.api(`/flow-runs/${id}/fork`, { step: "s2990" });
  await server.until(fork.id, { status: "done", steps: { s1: { result: { n: 1 } } } });
});
