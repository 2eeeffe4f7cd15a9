import { LRUCache } from "lru-cache";
import type { Changes } from "../engine/events.ts";
import { messageOf } from "../errors.ts";
import { saveFlowRun } from "../flow-runs/save-flow-run.ts";
import type { Workspace } from "../flow-runs/workspaces.ts";
import type { Core } from "../store/core.ts";
import type { LogWriter } from "../store/run-log/log-writer.ts";
import { changesBetween } from "../workspace/changes.ts";
import { snapshot } from "../workspace/work/find-work.ts";
import { refreshWorktree } from "../workspace/worktrees/refresh-worktree.ts";
import type { LiveRun } from "./live-run.ts";

/** For a moment, the snapshot that ended a step can begin the next, which halves what git adds to a command. */
const justTaken = new LRUCache<string, { commit: string; stretch: string }>({ max: 100, ttl: 1000 });

/** The steps at work in each workspace. Children that only read share their parent's. */
const users = new Map<string, Set<RunWorkspace>>();

/** One run's use of its workspace: opened when first needed, with a snapshot before and after. */
export class RunWorkspace {
  failedToOpen = false;
  readonly #core: Core;
  readonly #live: LiveRun;
  readonly #prepare: () => Promise<Workspace>;
  readonly #log: LogWriter;
  #opening: Promise<Workspace> | undefined;
  #before: (Workspace & { commit?: string | null }) | undefined;

  constructor(core: Core, live: LiveRun, prepare: () => Promise<Workspace>, log: LogWriter) {
    this.#core = core;
    this.#live = live;
    this.#prepare = prepare;
    this.#log = log;
  }

  open(): Promise<Workspace> {
    // Checking out and setting up are not the step's work, so its time and its timeout leave them out.
    this.#opening ??= this.#live.clock
      .without(() => this.#open())
      .catch((error) => {
        this.failedToOpen = true;
        throw error;
      });
    return this.#opening;
  }

  async #open(): Promise<Workspace> {
    const workspace = await this.#prepare();
    if (this.#live.job.role === "step") await this.#begin(workspace);
    return workspace;
  }

  async #begin(workspace: Workspace): Promise<void> {
    const { flowRunId, path } = workspace;
    const all = (users.get(path) ?? new Set()).add(this);
    users.set(path, all);
    this.#before = workspace;
    const options = { alone: all.size === 1 };
    const refreshed = await this.#orNote(refreshWorktree(this.#core, flowRunId, options));
    // A save takes in the commits that a person added to the branch. If it cannot, the last save asks.
    if (refreshed?.branchMoved) await saveFlowRun(this.#core, flowRunId).catch(() => {});
    const last = justTaken.get(path);
    justTaken.delete(path);
    const known =
      last?.stretch === this.#stretch && !refreshed?.branchMoved ? last.commit : refreshed?.untouched;
    this.#before = {
      ...workspace,
      commit: known ?? (await this.#orNote(snapshot(this.#core, flowRunId, options))),
    };
  }

  async changes(): Promise<Changes | undefined> {
    if (!this.#before) return undefined;
    const { flowRunId, path, commit } = this.#before;
    const all = users.get(path);
    const after = commit && (await this.#orNote(snapshot(this.#core, flowRunId, { alone: all?.size === 1 })));
    all?.delete(this);
    if (all?.size === 0) users.delete(path);
    if (!commit || !after) return undefined;
    justTaken.set(path, { commit: after, stretch: this.#stretch });
    return this.#orNote(changesBetween(this.#core, flowRunId, commit, after));
  }

  /** The same for the steps between two waits. During a wait, a person may have changed the files. */
  get #stretch(): string {
    const { id, state } = this.#live.job.flowRun;
    return `${id} ${state.settled?.seq}`;
  }

  /** The step's outcome stands even where git cannot say what it changed. */
  #orNote<Value>(work: Promise<Value>): Promise<Value | undefined> {
    return work.catch((error) => {
      this.#log.write({ type: "note", text: `This run's changes were not recorded: ${messageOf(error)}\n` });
      return undefined;
    });
  }
}
