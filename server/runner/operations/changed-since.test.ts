import { expect, test } from "vitest";
import { writeFiles } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { findWorkspace } from "../../workspace/workspace.ts";

test("changed_since tells an edit from none, and from one that was undone", async () => {
  const steps = {
    test: { run: "echo new > file" },
    look: { ask: "Fine?", max_runs: 9 },
    check: { uses: "changed_since", with: { step: "test" }, next: "look", max_runs: 9 },
  };
  const server = await startServer({ git: true, flows: { check: { description: "Checks", steps } } });
  const id = await server.start("check");
  await server.waitAt(id, { step: "look" });
  const { path } = await findWorkspace(server.app, id);
  for (const [index, [text, changed]] of [
    ["new\n", false],
    ["edited\n", true],
    ["new\n", false],
  ].entries()) {
    writeFiles(path, { file: text });
    await server.act(id, "answer", { answer: "yes" });
    await server.until(id, { status: "waiting", steps: { check: { runs: index + 1, result: { changed } } } });
  }
});

test("a step that records no files is refused by name", async () => {
  const steps = { check: { uses: "changed_since", with: { step: "look" } }, look: { ask: "Fine?" } };
  const server = await startServer({ git: true, flows: { check: { description: "Checks", steps } } });
  expect((await server.waitAt(await server.start("check"))).question).toContain('"look" is not one');
});
