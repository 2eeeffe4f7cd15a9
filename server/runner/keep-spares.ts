import { realpathSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../errors.ts";
import { DAY_MS } from "../flows/duration.ts";
import { projectLimits, projectRegistries } from "../projects/project-access.ts";
import type { Project } from "../projects/projects.ts";
import { listRules } from "../projects/rules.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Store } from "../store/store.ts";
import { findRepository } from "../workspace/git/find-repository.ts";
import { mirrorOf, syncMirror } from "../workspace/git/mirror.ts";
import { freshSpares, untouchedSpares } from "../workspace/spares/claim-spare.ts";
import { prepareSpare, type SpareOrder } from "../workspace/spares/prepare-spare.ts";
import { readInputs } from "../workspace/spares/set-up-inputs.ts";
import { listSpares, removeAbandonedSpares, removeSpares, type Spare } from "../workspace/spares/spares.ts";
import { likelyBase } from "../workspace/worktrees/base.ts";

/** Starts come together, and should not have to share the machine with their own replacements. */
const AFTER_START_MS = 1500;
const RECHECK_MS = 5 * 60_000;
/** A project in which nothing has started for this long gets no new spares. */
const IN_USE_MS = 3 * DAY_MS;
const SET_UP_LIMIT_MS = 60 * 60_000;
const AT_ONCE = 2;
const MAX_BYTES = 5 * 2 ** 30;
const MIN_FREE_BYTES = 5 * 2 ** 30;
/** About 5,000 files. A smaller checkout with no set-up command is quick enough as it is. */
const LARGE_INDEX_BYTES = 400_000;

/** Keeps spare worktrees ready for the projects that are in use. With none in use, it holds no timer. */
export class SpareKeeper {
  readonly #store: Store;
  readonly #closing: AbortSignal;
  /** When each project last had a start. */
  readonly #used = new Map<number, number>();
  #timer: NodeJS.Timeout | undefined;
  #pass: Promise<void> = Promise.resolve();

  constructor(store: Store, closing: AbortSignal) {
    this.#store = store;
    this.#closing = closing;
  }

  /** Call it when a flow run got its worktree in a way that can be repeated ahead of time. */
  used({ id }: Project): void {
    this.#used.set(id, Date.now());
    this.#plan(AFTER_START_MS);
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#pass;
  }

  #plan(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#closing.aborted) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#pass = this.#pass.then(() => this.#refillAll(ms === RECHECK_MS));
    }, ms).unref();
  }

  async #refillAll(isRecheck: boolean): Promise<void> {
    for (const [id, at] of this.#used) {
      const goOn =
        Date.now() - at < IN_USE_MS &&
        (await this.#refill(id, isRecheck).catch((error) => {
          const about = { projectId: id, reason: messageOf(error) };
          if (!this.#closing.aborted) this.#store.logger.info(about, "Could not prepare a spare worktree");
        }));
      if (!goOn && this.#used.get(id) === at) this.#used.delete(id);
    }
    if (this.#used.size > 0 && !this.#timer) this.#plan(RECHECK_MS);
  }

  /** Returns whether the project should have spares. */
  async #refill(id: number, isRecheck: boolean): Promise<boolean> {
    const store = this.#store;
    let most = store.settings().spare_worktrees;
    for (let made = 0; !this.#closing.aborted && !this.#timer; ) {
      const project = await store.db.prisma.project.findUniqueOrThrow({ where: { id } });
      const order = most > 0 ? await this.#orderFor(project) : undefined;
      const all = listSpares(store, project.path);
      const fresh = order
        ? freshSpares(await untouchedSpares(store, project.path), order.commit, order.inputs)
        : [];
      const stale = all.filter((spare) => !fresh.some(({ root }) => root === spare.root));
      await removeSpares(store, [...stale, ...fresh.slice(most)], this.#closing);
      // Someone is at work in the project, or the set-up changes its own inputs. More would soon be stale too.
      if (!order || (made > 0 && stale.length > 0)) return Boolean(order);
      if (isRecheck && fresh.length === 0) most = 1;
      const count = Math.min(most - fresh.length, fresh.length > 0 ? AT_ONCE : 1, roomFor(store, fresh));
      if (count <= 0) break;
      await removeAbandonedSpares(store);
      const outcomes = await Promise.allSettled(
        Array.from({ length: count }, () => prepareSpare(store, order)),
      );
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
      made += count;
    }
    return true;
  }

  async #orderFor(project: Project): Promise<SpareOrder | undefined> {
    const store = this.#store;
    if (project.removedAt || project.demo || (project.setup && project.setupEveryTime)) return undefined;
    const repository = await findRepository(store, realpathSync.native(project.path));
    if (!repository?.head) return undefined;
    const { gitDir, checkoutGitDir, head } = repository;
    const index = statSync(join(checkoutGitDir, "index"), { throwIfNoEntry: false });
    if (!project.setup && (index?.size ?? 0) < LARGE_INDEX_BYTES) return undefined;

    const refs = await syncMirror(
      store,
      { gitDir, mirror: mirrorOf(store.dataDir, gitDir) },
      { force: true },
    );
    const rules = await listRules(store, project);
    const hosts = rules.flatMap(({ kind, value }) => (kind === "host" ? value : []));
    const limits = [...(await projectLimits(store, project)), projectRegistries(project.path, true)];
    const request = {
      project,
      secrets: () => readSecrets(store, project.id),
      limits: async () => [...limits, { hosts, installs: true }],
    };
    return {
      ...request,
      repository,
      commit: await likelyBase(store, { ...repository, head }, refs),
      inputs: await readInputs(store, request, repository, refs),
      signal: AbortSignal.any([this.#closing, AbortSignal.timeout(SET_UP_LIMIT_MS)]),
    };
  }
}

/** How many more spares like these fit. */
function roomFor({ dataDir }: Store, spares: Spare[]): number {
  const { bavail, bsize } = statfsSync(dataDir);
  const used = spares.reduce((sum, { bytes }) => sum + bytes, 0);
  const room = Math.min(MAX_BYTES - used, bavail * bsize - MIN_FREE_BYTES);
  return Math.floor(room / (spares[0]?.bytes || 1));
}
