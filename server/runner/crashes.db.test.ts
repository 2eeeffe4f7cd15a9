import { expect, test } from "vitest";
import { spawnServer, startServer } from "../../test/server.ts";
import { sleeper } from "../../test/sleeper.ts";

test.each(["stop", "timeout"])("a %s ends a grandchild that ignores SIGTERM", async (how) => {
  const { command, alive } = sleeper();
  const work = { run: `(trap '' TERM; ${command}) & wait`, timeout: how === "timeout" ? "2s" : "1m" };
  const server = await startServer({ flows: { flow: { steps: { work } } } });
  const id = await server.start("flow");
  await expect.poll(alive).toBe(1);
  if (how === "stop") await server.api(`/flow-runs/${id}/stop`, {});
  else await server.waitAt(id, { cause: "failed", question: expect.stringContaining("timed out") });
  await expect.poll(alive).toBe(0);
});

test("after a kill, a command waits as interrupted, a repeatable one and an agent go on, and a permission card still works", async () => {
  const { command, alive } = sleeper();
  const slowOnce = (name) => `echo ran >> ${name}; [ $(wc -l < ${name}) -gt 1 ] || ${command}`;
  const server = await spawnServer({
    flows: {
      once: { steps: { work: { run: slowOnce("once") } } },
      again: { steps: { work: { run: slowOnce("again"), repeatable: true } } },
      turn: { steps: { work: { prompt: "Think", max_runs: 1 } } },
      permission: { steps: { work: { prompt: "Ask", permissions: "ask" } } },
    },
    script: [
      { when: "Think", times: 1, do: [{ hang: "deaf" }] },
      { when: "Think", do: [{ report: { result: "thought" } }] },
      { do: [{ ask: { command: "make" }, allowed: [{ report: { result: "made" } }] }] },
    ],
  });
  const [once, again, turn, permission] = await Promise.all(
    ["once", "again", "turn", "permission"].map((flow) => server.start(flow)),
  );
  const { wait_id } = await server.waitAt(permission, { cause: "permission" });
  await expect.poll(() => [alive(), server.agent.seen("hang").length]).toEqual([2, 1]);

  await server.kill();
  await expect.poll(alive).toBe(0);
  await server.restart();

  await server.until(again, { status: "done", steps: { work: { runs: 1 } } });
  await server.until(turn, { status: "done", result: "thought", steps: { work: { runs: 1 } } });
  await server.waitAt(once, { cause: "interrupted", actions: ["retry", "go_to", "propose", "stop"] });
  expect(server.lines("once")).toHaveLength(1);
  await server.act(once, "retry");
  await server.until(once, { status: "done" });
  await server.api(`/flow-runs/${permission}/allow`, { wait_id });
  await server.until(permission, { status: "done", result: "made" });
  expect(await server.history(permission, "wait")).toHaveLength(1);
});

test("an acknowledged answer, a pause and a fan-out survive a kill, and no step sees the server's secrets", async () => {
  const server = await spawnServer({
    flows: {
      gate: { steps: { gate: { ask: "Go?" }, keep: { set: { said: "{{ steps.gate.result }}" } } } },
      limited: { steps: { work: { prompt: "Work" } } },
      fan: {
        args: { list: { type: "json" } },
        steps: { each: { for_each: "args.list", ask: "{{ item }}?" }, env: { run: "env" } },
      },
    },
    script: [{ do: [{ limit: Date.now() + 3_600_000 }] }],
    env: { NEEDS_YOU_TOKEN: "hush-hush" },
  });
  const [gate, limited] = [await server.start("gate"), await server.start("limited")];
  const fan = await server.start("fan", { list: ["one"] });
  await expect.poll(async () => (await server.api(`/flow-runs?parent=${fan}`)).items).toHaveLength(1);
  const { run } = await server.until(limited, { run: { paused: { reason: expect.any(String) } } });
  await server.act(gate, "answer", { answer: "go" });

  await server.kill();
  await server.restart();

  await server.until(gate, { status: "done", result: { said: "go" } });
  expect((await server.get(limited)).run.paused).toEqual(run.paused);
  const { items } = await server.api(`/flow-runs?parent=${fan}`);
  await server.act(items[0].id, "answer", { answer: "yes" });
  const { result } = await server.until(fan, { status: "done", steps: { each: { result: ["yes"] } } });
  expect(result).not.toMatch(/hush-hush|^DATABASE_URL=/m);
  expect(server.agent.prompts()).toHaveLength(1);
});
