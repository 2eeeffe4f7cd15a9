import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOwnerToken } from "../../server/auth/tokens.ts";
import { freePort } from "../../server/processes/network/free-port.ts";
import { addProject } from "../../server/projects/projects.ts";
import { openStore } from "../../server/store/open-store.ts";
import { type DatabaseProxy, startProxy } from "../../test/proxy.ts";
import { type SiteOptions, writeSite } from "../../test/site.ts";
import { startCluster } from "./cluster.ts";
import { freezeBuild, Program } from "./program.ts";

/** Programs with the same `machine` share a data folder. */
export type Part = { command: "serve" | "worker"; machine: string; args?: string[] };
export type Player = { program: Program; proxy?: DatabaseProxy; url?: string };
export type Stage = Awaited<ReturnType<typeof setStage>>;

type Plan = { postgres: boolean; parts: Part[]; site(ledger: string): SiteOptions; breakGuard?: boolean };

/** A database, two projects (`plain`, and `repository` in git) and the programs, which are not started yet. */
export async function setStage({ postgres, parts, site, breakGuard }: Plan) {
  const folder = mkdtempSync(join(tmpdir(), "needs-you-chaos-"));
  const ledger = join(folder, "ledger");
  // Under the limit of a full disk, an empty file would still take one byte.
  writeFileSync(ledger, "\n");
  const program = freezeBuild(join(folder, "build"), { breakGuard });
  const cluster = postgres ? await startCluster() : undefined;
  const dataOf = (machine: string) => join(folder, `data-${machine}`);
  const [plain, repository] = [join(folder, "plain"), join(folder, "repository")];
  const home = dataOf(parts[0]?.machine ?? "");

  const agents = [
    writeSite({ dataDir: home, projectDir: repository }, { ...site(ledger), git: true }).agent.folder,
  ];
  for (const machine of new Set(parts.map((part) => part.machine)))
    agents.push(writeSite({ dataDir: dataOf(machine), projectDir: plain }, site(ledger)).agent.folder);
  const store = await openStore({ dataDir: home, databaseUrl: cluster?.urlAt(cluster.port) });
  for (const project of [plain, repository]) await addProject(store, project);
  const token = await createOwnerToken(store, "admin");

  mkdirSync(join(folder, "logs"));
  const players: Player[] = [];
  for (const [index, { command, machine, args = [] }] of parts.entries()) {
    const proxy = cluster && (await startProxy(cluster.port));
    const port = command === "serve" ? await freePort() : undefined;
    const setup = {
      program,
      args: [
        command,
        "--data",
        dataOf(machine),
        ...(port ? ["--port", `${port}`, "--project", plain] : []),
        ...args,
      ],
      env: {
        DATABASE_URL: cluster && proxy ? cluster.urlAt(proxy.port) : "",
        NODE_COMPILE_CACHE: join(folder, "cache"),
      },
      log: join(folder, "logs", `${index}-${command}`),
    };
    players.push({ program: new Program(setup), proxy, url: port ? `http://127.0.0.1:${port}` : undefined });
  }

  return {
    folder,
    ledger,
    repository,
    /** A process that a run started has one of these in its command. */
    marks: [ledger, ...agents],
    agents,
    store,
    token,
    cluster,
    players,
    async close({ keep = false } = {}) {
      for (const { program, proxy } of players) await program.kill().then(() => proxy?.close());
      await store.db.close();
      await cluster?.close();
      if (!keep) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
