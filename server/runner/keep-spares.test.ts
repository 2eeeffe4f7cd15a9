import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { git, sh, tempFolder, writeFiles } from "../../test/git.ts";
import { runProgram } from "../../test/serve.ts";
import { startServer } from "../../test/server.ts";
import { listSpares, removeAbandonedSpares } from "../workspace/spares/spares.ts";
import { SpareKeeper } from "./keep-spares.ts";

async function shopWith(setup: string, flows: object, spare_worktrees = 1, hosts = []) {
  const files = { ".gitignore": ".env\nnode_modules/\ndist/\n", lockfile: "one\n" };
  const server = await startServer({ git: true, files, flows, hosts, settings: { spare_worktrees } });
  writeFiles(server.projectDir, { ".env": "KEY=first\n", "node_modules/left/lib/index.js": "old\n" });
  const set = (data) => server.app.db.prisma.project.updateMany({ data });
  await set({ setup });
  async function run(flow: string) {
    const id = await server.start(flow);
    const { result } = await server.until(id, { status: "done" });
    const wasSetUp = (await server.history(id, "set_up_started")).length > 0;
    return { id, result, wasSetUp, path: (await server.api(`/flow-runs/${id}/workspace`)).path };
  }
  /** Waits for that many spares that were begun after this call. */
  async function spares(count = 1, since = 0) {
    const made = () => listSpares(server.app).filter(({ preparedAt }) => preparedAt >= since);
    await expect.poll(() => made().length, { timeout: 60_000 }).toBe(count);
    return made();
  }
  return { ...server, run, spares, set };
}

test("a start takes a spare, which is its own, and a Python environment in it works", async () => {
  const setup = `python3 -m venv --without-pip .venv && mkdir node_modules && echo "$PWD" > node_modules/made-in`;
  const work = `. .venv/bin/activate
    test "$(python -c 'import sys; print(sys.prefix)')" = "$PWD/.venv"
    test "$(cat node_modules/made-in)" = "$PWD"
    echo mine >> node_modules/made-in
    echo work > work.txt && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Work
    git branch --format='%(HEAD)%(refname:short)' | xargs`;
  const shop = await shopWith(setup, { work: { steps: { work: { run: work } } } }, 2);
  expect(await shop.run("work")).toMatchObject({ wasSetUp: true });
  const roots = (await shop.spares(2)).map(({ root }) => root);
  git(shop.projectDir, "branch", "later");

  const runs = await Promise.all([shop.run("work"), shop.run("work")]);
  expect(runs.map(({ path }) => path).sort()).toEqual(roots.sort());
  for (const { id, result, wasSetUp, path } of runs) {
    expect(wasSetUp).toBe(false);
    expect(result.split(" ")).toEqual(expect.arrayContaining(["later", "main", `*needs-you/${id}`]));
    expect(result).not.toContain("spare");
    expect(git(shop.projectDir, "diff", "--name-only", "main", `needs-you/${id}`)).toBe("work.txt");
    await expect.poll(() => readdirSync(path)).not.toContain("node_modules");
    await expect.poll(() => readdirSync(path)).not.toContain(".venv");
    expect(existsSync(join(path, "work.txt"))).toBe(true);
  }
}, 120_000);

test("a changed lockfile, .env or package is never missed, and a project can set up every time", async () => {
  const setup = `cp -R "$PROJECT_DIR/node_modules" . && cp lockfile "$PROJECT_DIR/.env" node_modules`;
  const show = "cd node_modules; cat lockfile .env left/lib/index.js | xargs";
  const shop = await shopWith(setup, { show: { steps: { show: { run: show } } } });
  const inProject = (script: string) => () => sh(shop.projectDir, script);
  await shop.run("show");
  for (const [change, result, wasSetUp] of [
    [inProject("echo unrelated > notes.txt"), "one KEY=first old", false],
    [inProject("echo KEY=other > .env"), "one KEY=other old", true],
    [inProject("echo two > lockfile; git commit -qam Upgrade"), "two KEY=other old", true],
    [inProject("echo new > node_modules/left/lib/index.js"), "two KEY=other new", true],
    [() => shop.set({ setupEveryTime: true }), "two KEY=other new", true],
  ]) {
    const since = Date.now();
    await shop.spares(1, since);
    await change();
    expect(await shop.run("show")).toMatchObject({ result, wasSetUp });
  }
  await shop.spares(0);
}, 240_000);

test("clean frees spares and saved worktrees, and keeps what is on no branch", async () => {
  const flows = { work: { steps: { work: { run: "echo work > work.txt; echo built > dist/app" } } } };
  const shop = await shopWith("mkdir dist node_modules; head -c 1000000 /dev/zero > node_modules/big", flows);
  const [saved, edited] = await Promise.all([shop.run("work"), shop.run("work")]);
  await expect.poll(() => existsSync(join(edited.path, "node_modules"))).toBe(false);
  expect(readFileSync(join(edited.path, "dist/app"), "utf8")).toBe("built\n");
  writeFileSync(join(edited.path, "work.txt"), "by hand\n");
  const [spare] = await shop.spares();

  const [use] = (await shop.api("/disk")).items;
  expect(use).toMatchObject({
    project: "shop",
    ended_worktrees: { count: 2 },
    spare_worktrees: { count: 1 },
  });
  expect(use.spare_worktrees.bytes).toBeGreaterThan(1_000_000);
  expect(runProgram(["clean", "--list", "--data", shop.dataDir])).toMatch(/^shop +1\.\d MB/m);

  const cleaned = await shop.api("/clean", {});
  expect(cleaned).toMatchObject({ removed: [saved.id], kept: [edited.id] });
  expect(cleaned.freed_bytes).toBeGreaterThan(1_000_000);
  expect([saved.path, spare.root, edited.path].map(existsSync)).toEqual([false, false, true]);
  expect(git(shop.projectDir, "show", `needs-you/${saved.id}:work.txt`)).toBe("work");

  // As a crash leaves them: one that was being prepared, and one that a flow run had just taken.
  const left = ["half-made", edited.path.split("/").at(-1)];
  for (const name of left)
    for (const folder of ["spares", "worktrees"])
      mkdirSync(join(shop.dataDir, folder, name), { recursive: true });
  await removeAbandonedSpares(shop.app);
  expect(readdirSync(join(shop.dataDir, "worktrees"))).toEqual([left[1]]);
  expect(readdirSync(join(shop.dataDir, "spares"))).toEqual([]);
}, 120_000);

test("a set-up that calls a local service, or writes outside its worktree, is not run ahead of time", async () => {
  const database = createServer((socket) => socket.end("ok\n")).listen(0, "127.0.0.1");
  await once(database, "listening");
  const { port } = database.address();
  const used = vi.spyOn(SpareKeeper.prototype, "used").mockImplementation(() => {});
  onTestFinished(() => {
    database.close();
    used.mockRestore();
  });
  const shop = await shopWith("", { work: { steps: { work: { run: "true" } } } }, 1, [`127.0.0.1:${port}`]);
  for (const [setup, calls] of [
    [`read -r reply < /dev/tcp/127.0.0.1/${port}`, 0],
    [`echo ran >> ${tempFolder()}/count`, 0],
    ["mkdir node_modules", 1],
  ]) {
    await shop.set({ setup });
    await shop.run("work");
    expect(used).toHaveBeenCalledTimes(calls);
  }
});
