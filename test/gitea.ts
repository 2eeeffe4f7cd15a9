import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { freePort } from "../server/processes/network/free-port.ts";
import { git } from "./git.ts";
import { testCache } from "./test-cache.ts";

const program = join(testCache, "gitea/bin/gitea");

export const hasGitea = existsSync(program);
if (!hasGitea) console.warn("Skipping the tests on Gitea: scripts/test-programs/gitea.sh installs it.");

/**
 * A real Gitea on loopback, with one user, `team`. `forges` goes into the settings, and `more` into Gitea's own.
 * Call `stop` when done.
 */
export async function startGitea(more: string[] = [], tries = 3) {
  const home = mkdtempSync(join(tmpdir(), "needs-you-gitea-"));
  const port = await freePort();
  const host = `127.0.0.1:${port}`;
  const config = [
    `RUN_USER = ${userInfo().username}`,
    "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true",
    `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = http://${host}/`,
    "DISABLE_SSH = true\nLFS_START_SERVER = true\nOFFLINE_MODE = true",
    `[database]\nDB_TYPE = sqlite3\nPATH = ${home}/gitea.db\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 20000`,
    "[security]\nINSTALL_LOCK = true",
    "[cron.update_checker]\nENABLED = false",
    "[actions]\nENABLED = false",
    "[log]\nLEVEL = Error",
    ...more,
  ];
  writeFileSync(join(home, "app.ini"), `${config.join("\n")}\n`);
  const place = ["--work-path", home, "--config", join(home, "app.ini")];
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, USER: userInfo().username } };
  const admin = (command: string) =>
    execFileSync(program, [...place, ...command.split(" ")], { ...options, encoding: "utf8" })
      .trim()
      .split("\n")
      .at(-1);
  admin("migrate");
  function addUser(name: string) {
    admin(
      `admin user create --username ${name} --random-password --email ${name}@example.com --must-change-password=false`,
    );
    return admin(`admin user generate-access-token --username ${name} --scopes all --raw`);
  }
  const token = addUser("team");

  const server = spawn(program, [...place, "web"], { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const printed = [];
  for (const output of [server.stdout, server.stderr]) output.on("data", (text) => printed.push(text));
  const exited = once(server, "exit");
  async function stop() {
    server.kill("SIGKILL");
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
  async function api(path: string, body?: object, method = body ? "POST" : "GET", as = token) {
    const headers = { authorization: `token ${as}`, "content-type": "application/json" };
    const response = await fetch(`http://${host}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(15_000),
    });
    if (!response.ok) throw new Error(`Gitea answered ${response.status}: ${await response.text()}`);
    return JSON.parse((await response.text()) || "null");
  }
  try {
    await vi.waitFor(() => server.exitCode ?? api("/user"), { timeout: 15_000, interval: 100 });
    await api("/user");
  } catch (cause) {
    await stop();
    // Another test may have taken the port while the database was made. Now and then Gitea also never answers.
    if (tries > 1) return startGitea(more, tries - 1);
    throw new Error(`Gitea did not start:\n${printed.join("")}`, { cause });
  }

  let repositories = 0;
  return {
    token,
    forges: { [host]: { kind: "gitea", token } },
    url: `http://${host}`,
    api,
    /** Adds a user, and gives their token. */
    addUser,
    stop,
    /** Pushes a local repository's `main` to a new private one, which becomes its origin. */
    async host(folder: string) {
      const name = `shop-${++repositories}`;
      await api("/user/repos", { name, private: true, default_branch: "main" });
      const pushUrl = `http://team:${token}@${host}/team/${name}.git`;
      git(folder, "remote", "add", "origin", `http://${host}/team/${name}.git`);
      git(folder, "push", pushUrl, "main");
      const path = `/repos/team/${name}`;
      // Gitea takes in a first push in the background.
      await vi.waitUntil(async () => !(await api(path)).empty, { timeout: 30_000, interval: 100 });
      return { path, pushUrl, pulls: () => api(`${path}/pulls?state=all`) };
    },
  };
}
