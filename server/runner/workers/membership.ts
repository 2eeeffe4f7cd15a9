import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { hasLabels } from "../../flow-runs/missing-workers.ts";
import type { Core } from "../../store/core.ts";
import type { Worker } from "../../store/generated/sqlite/client.ts";
import type { PgBoss } from "../../store/postgres/open-boss.ts";
import { folderId, forgetFolderId, takeSeat } from "./seat.ts";

/** What the command line says of a worker. It replaces what the page last set. */
export type WorkerOptions = { name?: string; labels?: string[]; concurrency?: number };

/** Only the database's clock is used, so the machines' own need not agree. */
export const NOW = "(now() AT TIME ZONE 'UTC')";

type Self = Pick<Worker, "id" | "folder" | "life" | "name" | "labels" | "concurrency" | "draining">;
const self = `"id", "folder", "life", "name", "labels", "concurrency", "draining"`;

/** This process's row among the workers. */
export class Membership {
  /** Undefined unless it has joined. */
  worker: Self | undefined;
  /** The projects whose new flow runs it may take. */
  projects: number[] = [];
  /** The newest project that it has looked for on this machine. */
  newestProject = 0;
  readonly #core: Core;
  readonly #db: ReturnType<PgBoss["getDb"]>;
  /** Undefined for a server. */
  #options: WorkerOptions | undefined;
  #seat: ReturnType<typeof takeSeat> | undefined;

  constructor(core: Core, boss: PgBoss, options?: WorkerOptions) {
    this.#core = core;
    this.#db = boss.getDb();
    this.#options = options;
  }

  async join(): Promise<Self> {
    const { dataDir } = this.#core;
    const { name, labels, concurrency } = this.#options ?? {};
    const [kind, base] = this.#options ? ["worker", `${hostname()}-worker`] : ["serve", hostname()];
    this.#seat ??= takeSeat(dataDir, name ? `named-${name}` : kind);
    const { seat, number } = this.#seat;
    const { rows } = await this.#db.executeSql(
      `INSERT INTO "Worker" AS worker ("folder", "seat", "life", "name", "labels", "concurrency", "host", "state", "beatAt")
       VALUES ($1, $2, $3, $4, COALESCE($5, '[]'), $6, $7, 'live', ${NOW})
       ON CONFLICT ("folder", "seat") DO UPDATE SET
         "life" = $3, "name" = $4, "labels" = COALESCE($5, worker."labels"), "state" = 'live', "settled" = false,
         "concurrency" = COALESCE($6, worker."concurrency"), "host" = $7, "beatAt" = ${NOW}
       RETURNING ${self}`,
      [
        folderId(dataDir),
        seat,
        randomUUID(),
        (name ?? base) + (number > 1 ? `-${number}` : ""),
        labels ? JSON.stringify(labels) : null,
        concurrency ?? null,
        hostname(),
      ],
    );
    this.#options &&= { name };
    this.worker = rows[0];
    return rows[0];
  }

  /** Returns false if the others have given this worker up. */
  async beat({ slots, running }: { slots: number; running: number }): Promise<boolean> {
    const { worker } = this;
    if (!worker) return true;
    const { rows: projects } = await this.#db.executeSql(
      `SELECT "id", "path", "labels" FROM "Project" LEFT JOIN "ProjectLabels" ON "projectId" = "id" ORDER BY "id"`,
    );
    const here = projects.filter(({ path }) => existsSync(path));
    const { rows } = await this.#db.executeSql(
      `UPDATE "Worker" SET "beatAt" = ${NOW}, "slots" = $3, "running" = $4, "projects" = $5
       WHERE "id" = $1 AND "life" = $2 AND "state" = 'live' RETURNING ${self}`,
      [worker.id, worker.life, slots, running, JSON.stringify(here.map(({ id }) => id))],
    );
    if (this.worker?.life !== worker.life) return true;
    const [now] = rows as Self[];
    if (!now) return false;
    this.worker = now;
    this.newestProject = projects.at(-1)?.id ?? 0;
    const takes = here.filter(({ labels }) => !now.draining && hasLabels(now, labels));
    this.projects = takes.map(({ id }) => id);
    return true;
  }

  /** Before it joins again. If another process has its row, their data folders are copies of one another. */
  async resign(): Promise<void> {
    const { worker } = this;
    const row = worker && (await this.#core.db.prisma.worker.findUnique({ where: { id: worker.id } }));
    if (row && row.life !== worker.life) forgetFolderId(this.#core.dataDir);
    this.worker = undefined;
  }

  async leave(): Promise<void> {
    const { worker } = this;
    if (!worker) return;
    await this.#db.executeSql(
      `UPDATE "Worker" SET "state" = 'stopped', "beatAt" = ${NOW} WHERE "id" = $1 AND "life" = $2 AND "state" = 'live'`,
      [worker.id, worker.life],
    );
    this.worker = undefined;
  }

  releaseSeat(): void {
    this.#seat?.release();
  }
}
