import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { readSecrets } from "../server/secrets/read-secrets.ts";
import { settingsSchema } from "../server/settings/settings.ts";
import type { Store } from "../server/store/store.ts";
import { openWorkspace } from "../server/workspace/open-workspace.ts";
import { saveWork } from "../server/workspace/work/save-work.ts";
import { testAccess } from "./agent-script.ts";
import { freshDatabase, openTestDatabase } from "./database.ts";

export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "needs-you-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export function git(cwd: string, ...args: string[]) {
  const identity = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgSign=false",
  ];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export const testIdentity = {
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

/** Runs a script that stops at its first failure, and returns its output. */
export function sh(cwd: string, script: string) {
  const env = { ...process.env, ...testIdentity };
  return execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** A repository on `main` with these files in one commit, or with no commit if there are none. */
export function createRepository(files: Record<string, string> = { "README.md": "Hello\n" }) {
  const folder = tempFolder();
  git(folder, "init", "--initial-branch=main");
  writeFiles(folder, files);
  if (Object.keys(files).length > 0) {
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Start");
  }
  return folder;
}

/** A store on a fresh database, with no server around it. */
export async function createStore(settings = {}, dataDir?: string): Promise<Store> {
  const place = { ...(await freshDatabase()), ...(dataDir && { dataDir }) };
  const parsed = settingsSchema.parse({ access: testAccess(), ...settings });
  return {
    db: await openTestDatabase(place),
    dataDir: place.dataDir,
    settings: () => parsed,
    logger: pino({ level: "silent" }),
  };
}

export function addProject(store: Store, path: string, setup?: string) {
  return store.db.prisma.project.create({ data: { name: basename(path), path, setup } });
}

/** Opens a flow run's workspace in a project, as the runner does before each run. */
export function open(store: Store, project, flowRunId: number, more = {}) {
  const { signal } = new AbortController();
  const secrets = () => readSecrets(store, project.id ?? 0);
  return openWorkspace(store, { flowRunId, project, secrets, mode: undefined, signal, log() {}, ...more });
}

/** Commits the work in a flow run's worktree to its branch. */
export async function save(store: Store, flowRunId: number, message = "Save") {
  return (await saveWork(store, flowRunId, { message })).commit;
}

/** A store, and a project on a new repository with these files. */
export async function projectWith(files?: Record<string, string>, settings = {}) {
  const store = await createStore(settings);
  return { store, project: await addProject(store, createRepository(files)) };
}

/** Only the columns that workspaces read mean anything. */
export function addFlowRun(
  store: Store,
  id: number,
  columns: {
    lane: string;
    since?: Date;
    parentId?: number;
    status?: string;
    isolated?: boolean;
    args?: string;
  },
) {
  const blank = {
    projectId: 1,
    flow: "ship",
    flowHash: "",
    args: "{}",
    version: 1,
    state: "{}",
    status: "",
    busy: 0,
    ancestors: "[]",
    about: "{}",
    isolated: false,
  };
  return store.db.prisma.flowRun.create({
    data: { id, ...blank, createdAt: new Date(), since: new Date(), ...columns },
  });
}
