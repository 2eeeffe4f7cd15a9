import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";

test("long flow runs are read alike by id and by a filter, each with its own counts and results", async () => {
  const chain = (length) => ({
    steps: {
      ...Object.fromEntries(Array.from({ length }, (_, n) => [`step${n}`, { set: { n, length } }])),
      gate: { ask: "Go?" },
    },
  });
  const server = await startServer({ flows: { long: chain(70), shorter: chain(20) } });
  const [long, shorter] = [await server.start("long"), await server.start("shorter")];
  await Promise.all([server.waitAt(long), server.waitAt(shorter)]);
  const { flowRuns } = server.app;

  const heads = await flowRuns.headsById([shorter, 2 ** 40, long, shorter]);
  expect(heads).toEqual(await flowRuns.heads({ orderBy: { id: "asc" } }));
  expect(heads.map(({ state }) => state.steps.entries().length)).toEqual([71, 21]);
  const { outcomes } = (await flowRuns.read(long)).state;
  expect(outcomes.entries().map(([, { result }]) => result)).toEqual(
    Array.from({ length: 70 }, (_, n) => ({ n, length: 70 })),
  );
});
