import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sh, tempFolder } from "../../test/git.ts";
import { runProgram } from "../../test/serve.ts";
import { spawnServer, startServer } from "../../test/server.ts";

const commit = "git -c user.name=Step -c user.email=step@example.com commit -q";
const flowOf = (...runs) => ({
  steps: Object.fromEntries(
    runs.map((run, index) => [`step${index}`, run === "?" ? { ask: "Go?" } : { run }]),
  ),
});

test("a flow run is done only once its work is saved, and a card asks where that is unclear", async () => {
  const flows = {
    strays: flowOf(`echo fix > README.md; ${commit} -am Fix`, "git checkout -q v1"),
    nests: flowOf("touch kept; git init -q inner"),
    waits: flowOf(
      "touch draft",
      "?",
      "cat theirs; touch stashed; git -c user.name=A -c user.email=a@b stash -u",
    ),
  };
  const server = await startServer({ git: true, flows });
  const user = (script) => sh(server.projectDir, script);
  const files = (id) => user(`git diff --name-only main...needs-you/${id}`);
  user("git tag v1; git branch old; touch newer; git add newer; git commit -m Newer");
  const [strays, nests, waits] = await Promise.all(Object.keys(flows).map((flow) => server.start(flow)));

  for (const [id, problem, saved] of [
    [strays, "HEAD has left the branch", "README.md"],
    [nests, "inner/ is a repository of its own", "kept"],
  ]) {
    const { question, options } = await server.waitAt(id, { cause: "unsaved" });
    expect(question).toContain(problem);
    await server.act(id, "answer", { answer: options[0] });
    await server.until(id, { status: "done" });
    expect(files(id)).toBe(saved);
  }

  await expect.poll(() => files(waits)).toBe("draft");
  user(`git switch needs-you/${waits}; touch theirs; git add theirs; git commit -m Theirs; git switch main`);
  await server.act(waits, "answer", { answer: "Go" });
  await server.until(waits, { status: "done" });
  expect(files(waits)).toBe("draft\ntheirs");
  expect(await server.history(waits, "warning")).toMatchObject([
    { message: expect.stringContaining("stash") },
  ]);

  const from = (base) => server.send("/flow-runs", { flow: "waits", base });
  expect(await from("nowhere")).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining("nowhere") },
  });
  const { id } = (await from("old")).body;
  await server.waitAt(id);
  expect(await server.api(`/flow-runs/${id}/workspace`)).toMatchObject({
    base: user("git rev-parse v1"),
    base_branch: "old",
  });
});

test("a backup holds the work of a flow run that waits, and it goes on without its worktree", async () => {
  const server = await spawnServer({
    git: true,
    flows: { work: flowOf("echo draft > notes", "?", "cat notes") },
  });
  const [backup, before] = [join(tempFolder(), "backup.db"), tempFolder()];
  cpSync(join(server.projectDir, ".git"), before, { recursive: true });
  const id = await server.start("work");
  await server.waitAt(id);
  await server.kill("SIGTERM");
  runProgram(["backup", backup, "--data", server.dataDir]);

  for (const folder of ["worktrees", "snapshots", "repositories"])
    rmSync(join(server.dataDir, folder), { recursive: true });
  rmSync(join(server.projectDir, ".git"), { recursive: true });
  cpSync(before, join(server.projectDir, ".git"), { recursive: true });
  runProgram(["restore", backup, "--replace", "--data", server.dataDir]);
  await server.restart();

  expect((await server.api(`/flow-runs/${id}/diff`)).files).toMatchObject([{ path: "notes" }]);
  await server.act(id, "answer", { answer: "Go" });
  await server.until(id, { status: "done", result: "draft" });
  expect(sh(server.projectDir, `git show needs-you/${id}:notes`)).toBe("draft");
});
