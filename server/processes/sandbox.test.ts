import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addProject, createRepository, createStore, git, tempFolder, writeFiles } from "../../test/git.ts";
import { packageRoot } from "../package-files.ts";
import { startProcess } from "./start-process.ts";

async function run(store, cwd, script, readOnly?) {
  const env = { DATA: store.dataDir };
  const started = await startProcess(store, {
    command: ["sh", "-c", `exec 2>&1; ${script}`],
    cwd,
    env,
    readOnly,
  });
  const output = await text(started.stdout);
  expect(await text(started.stderr)).toBe("");
  return { ok: (await started.exited).code === 0, output };
}

describe.runIf(process.platform === "linux")("the sandbox", () => {
  test("hides the database, settings and secrets, and leaves the rest of the data folder usable", async () => {
    const store = await createStore();
    const elsewhere = tempFolder();
    writeFiles(elsewhere, { "real.yaml": "hush" });
    symlinkSync(join(elsewhere, "real.yaml"), join(store.dataDir, "config.yaml"));
    writeFiles(store.dataDir, {
      "config.yaml.bak": "hush",
      "private/key": "hush",
      "agent.sh": "echo agent",
      "worktrees/1/file": "",
    });
    const cwd = join(store.dataDir, "worktrees/1");

    expect((await run(store, cwd, 'ls -A "$DATA"')).output).toBe("agent.sh\nflows\nworktrees\n");
    expect((await run(store, cwd, `cat ${elsewhere}/real.yaml`)).output).not.toContain("hush");
    expect((await run(store, cwd, 'echo "sandbox: off" > "$DATA/config.yaml"')).ok).toBe(false);
    expect((await run(store, cwd, 'sh "$DATA/agent.sh" > file')).ok).toBe(true);
    expect(readFileSync(join(cwd, "file"), "utf8")).toBe("agent\n");
  });

  test("hides settings that are first written after the process has started", async () => {
    const store = await createStore();
    const command = ["sh", "-c", `echo up; read go; cat ${store.dataDir}/config.yaml`];
    const started = await startProcess(store, { command, cwd: tempFolder() });
    await new Promise((resolve) => started.stdout.once("data", resolve));
    writeFiles(store.dataDir, { "config.yaml": "hush" });
    started.stdin.end("\n");
    expect(await text(started.stderr)).toContain("No such file");
  });

  test("shows no process of the server's, and grants no capability", async () => {
    const { output } = await run(
      await createStore(),
      tempFolder(),
      "cat /proc/[0-9]*/comm /proc/self/status",
    );
    expect(output).toMatch(/^bwrap\nsh\n(cat\n)?Name:/);
    expect(output).toMatch(/CapEff:\s+0+\n/);
  });

  test("hides PostgreSQL's socket and password file", async () => {
    const store = await createStore();
    const folder = tempFolder();
    writeFiles(folder, { ".s.PGSQL.6543": "hush", pgpass: "hush" });
    vi.stubEnv("DATABASE_URL", `postgres:///needs_you?host=${folder}&port=6543`);
    vi.stubEnv("PGPASSFILE", join(folder, "pgpass"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const onPostgres = { ...store, db: { ...store.db, dialect: "postgres" } };
    expect((await run(onPostgres, folder, "cat .s.PGSQL.6543 pgpass")).output).not.toContain("hush");
  });

  test.each([
    "echo x > .needs-you/flows/new.yaml",
    "rmdir .needs-you/flows",
    "mv .needs-you aside",
    'mv "$PWD" "$PWD-aside"',
    'echo x > "$DATA/flows/new.yaml"',
  ])("keeps flow files from being written by: %s", async (script) => {
    const store = await createStore();
    const { path } = await addProject(store, createRepository());
    expect((await run(store, path, script)).output).toMatch(/Read-only|busy/);
    expect(git(path, "status", "--porcelain")).toBe("");
  });

  test("keeps the product's own files from being written, and its checkout open", async () => {
    const script = "test ! -w node_modules && test -w server && test -w .";
    expect((await run(await createStore(), packageRoot, script)).ok).toBe(true);
  });

  test("leaves a project usable that holds the data folder, or lies in it", async () => {
    const outer = tempFolder();
    const store = await createStore({}, join(outer, "data"));
    const inner = join(outer, "data/secret-project");
    mkdirSync(inner);
    for (const path of [outer, inner]) await addProject(store, path);
    for (const path of [outer, inner]) {
      const script = `touch a && ln a ${tempFolder()}/b && ! cat "$DATA/needs-you.db" && ! touch .needs-you/flows/a`;
      expect((await run(store, path, path === outer ? script : script.replace("ln", "cp"))).ok).toBe(true);
      expect(existsSync(join(path, "a"))).toBe(true);
    }
  });

  test("makes a folder read-only on request, without uncovering a data folder inside it", async () => {
    const outer = tempFolder();
    const store = await createStore({}, join(outer, "data"));
    writeFiles(store.dataDir, { "worktrees/1/file": "" });
    const worktree = join(store.dataDir, "worktrees/1");
    expect((await run(store, outer, '! touch a && ! cat "$DATA/needs-you.db"', [outer])).ok).toBe(true);
    expect((await run(store, worktree, "cat file && ! touch a", [worktree])).ok).toBe(true);
  });
});
