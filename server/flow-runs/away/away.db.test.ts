import { execa } from "execa";
import { expect, test } from "vitest";
import { program } from "../../../test/serve.ts";
import { startServer } from "../../../test/server.ts";
import { noteLook } from "./last-look.ts";

const args = { name: { type: "string", required: true } };
const write = { run: 'touch "$NAME"', env: { NAME: "{{ args.name }}" } };
const flows = {
  ship: { args, steps: { write, go: { ask: "Merge?", ready: true }, merge: { uses: "merge" } } },
  leave: { args, steps: { write } },
  breaks: { args, steps: { test: { run: "exit 1" } } },
  think: { steps: { think: { prompt: "Think" } } },
};
const script = [{ when: "Think", do: [{ usage: { tokens: 100, usd: 0.25 } }, { report: { result: "ok" } }] }];

test("a member's summary covers their absence, outlasts a reload, and goes when they dismiss it", async () => {
  const server = await startServer({ git: true, flows, script });
  const { id: me } = await server.api("/me");
  const summary = async () => (await server.api("/away")).summary;
  const run = async (flow, name, status) =>
    (await server.until(await server.start(flow, name && { name }), { status })).id;
  const leave = () => server.app.db.prisma.lastLook.updateMany({ data: { awayAt: new Date() } });
  expect(await summary()).toBeNull();

  await noteLook(server.app, me);
  await Promise.all([run("think", undefined, "done"), run("breaks", "Seen", "waiting")]);
  await noteLook(server.app, me);
  expect(await summary()).toBeNull();

  await leave();
  const [merged, ready, unmerged, stuck] = await Promise.all([
    run("ship", "Merged", "waiting"),
    run("ship", "Ready", "waiting"),
    run("leave", "On its branch", "done"),
    run("breaks", "Stuck", "waiting"),
    run("think", undefined, "done"),
  ]);
  await server.act(merged, "answer", { answer: "yes" });
  await server.until(merged, { status: "done" });
  const night = {
    merged: { count: 1, items: [{ id: merged, title: "Merged" }] },
    ready: { count: 2, items: [{ id: ready }, { id: unmerged }] },
    stuck: { count: 1, at_least: false, items: [{ id: stuck, why: "Failed" }] },
    cost: { usd: 0.25, tokens: 100 },
  };
  expect(await summary()).toMatchObject(night);
  await noteLook(server.app, me);
  await noteLook(server.app, me);
  expect(await summary()).toMatchObject(night);

  // What the member settles is no longer ready, and what happens before their eyes is no news.
  await server.act(ready, "answer", { answer: "yes" });
  await server.until(ready, { status: "done" });
  expect(await summary()).toMatchObject({ merged: { count: 1 }, ready: { count: 1 } });

  const env = { NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token };
  const { stdout } = await execa(process.execPath, [program, "away", "--dismiss"], { env });
  expect(stdout).toContain(`1 stuck\n  #${stuck} Stuck (failed)\n100 tokens, $0.25`);
  await noteLook(server.app, me);
  await leave();
  expect(await summary()).toBeNull();
});
