import { expect, test } from "vitest";
import { startServer } from "../../../test/server.ts";

const flows = {
  write: { steps: { one: { run: "echo 1 > one.txt" }, two: { flow: "inner" }, look: { ask: "Good?" } } },
  inner: { steps: { two: { run: "echo 2 > two.txt" } } },
};
const paths = ({ files }) => files.map(({ path }) => path);

test("the diff comes in all or for one run, and a child shows the workspace that it shares", async () => {
  const server = await startServer({ flows, git: true });
  const id = await server.start("write");
  await server.waitAt(id);
  expect(paths(await server.api(`/flow-runs/${id}/diff`))).toEqual(["one.txt", "two.txt"]);
  const [{ changes }] = await server.history(id, "run_ended");
  const round = await server.api(`/flow-runs/${id}/diff?before=${changes.before}&after=${changes.after}`);
  expect(paths(round)).toEqual(["one.txt"]);

  const workspace = await server.api(`/flow-runs/${id}/workspace`);
  expect(workspace).toMatchObject({ kind: "worktree", base_branch: "main", pull_request: null });
  const [child] = (await server.api(`/flow-runs?parent=${id}`)).items;
  expect(await server.api(`/flow-runs/${child.id}/workspace`)).toEqual(workspace);

  expect((await server.send(`/flow-runs/${id}/diff?before=main`)).body.error).toBe("invalid");
  expect((await server.send("/flow-runs/999/diff")).status).toBe(404);
});

test("outside git there is no diff", async () => {
  const server = await startServer({ flows });
  const id = await server.start("write");
  await server.waitAt(id);
  expect(await server.api(`/flow-runs/${id}/diff`)).toEqual({});
  expect(await server.api(`/flow-runs/${id}/workspace`)).toMatchObject({ kind: "project", branch: null });
});
