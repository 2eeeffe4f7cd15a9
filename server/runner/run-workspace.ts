import { LRUCache } from "lru-cache";
import type { Changes } from "../engine/events.ts";
import { messageOf } from "../errors.ts";
import { type Workspace, workspaceFor } from "../flow-runs/workspaces.ts";
import type { Project } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import type { LogEntry } from "../store/run-log/log-entry.ts";
import type { LogWriter } from "../store/run-log/log-writer.ts";
import { changesBetween } from "../workspace/changes.ts";
import { snapshot } from "../workspace/snapshot.ts";
import type { LiveRun } from "./live-run.ts";

// Checking out and setting up are not the step's work, so its timeout does not count them.
const OPENING_LIMIT_MS = 60 * 60_000;

/** For a moment, the snapshot that ended a step can begin the next, which halves what git adds to a command. */
const justTaken = new LRUCache<string, { commit: string; stretch: string }>({ max: 100, ttl: 1000 });

/** One run's use of its workspace: opened when first needed, with a snapshot before and after. */
export class RunWorkspace {
  failedToOpen = false;
  readonly #core: Core;
  readonly #live: LiveRun;
  readonly #project: Project;
  readonly #log: LogWriter;
  #opening: Promise<Workspace> | undefined;
  #before: (Workspace & { commit: string }) | undefined;

  constructor(core: Core, live: LiveRun, project: Project, log: LogWriter) {
    this.#core = core;
    this.#live = live;
    this.#project = project;
    this.#log = log;
  }

  open(): Promise<Workspace> {
    this.#opening ??= this.#live.clock
      .aside(OPENING_LIMIT_MS, () => this.#open())
      .catch((error) => {
        this.failedToOpen = true;
        throw error;
      });
    return this.#opening;
  }

  async #open(): Promise<Workspace> {
    const { job, signal } = this.#live;
    const log = (entry: LogEntry) => this.#log.write(entry);
    // The Proposer may be asked about that very set-up's failure.
    const request = { project: this.#project, signal, log, skipSetUp: job.role === "proposer" };
    const workspace = await workspaceFor(this.#core, job.flowRun, request);
    if (job.role === "step") {
      const last = justTaken.get(workspace.path);
      justTaken.delete(workspace.path);
      const commit =
        last?.stretch === this.#stretch
          ? last.commit
          : await this.#orNote(snapshot(this.#core, workspace.flowRunId));
      if (commit) this.#before = { ...workspace, commit };
    }
    return workspace;
  }

  async changes(): Promise<Changes | undefined> {
    if (!this.#before) return undefined;
    const { flowRunId, path, commit } = this.#before;
    const after = await this.#orNote(snapshot(this.#core, flowRunId));
    if (!after) return undefined;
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
