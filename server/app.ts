import { recordAttachmentUses } from "./attachments/record-uses.ts";
import { channels } from "./channels/channels.ts";
import { ChatInbox } from "./channels/chat/inbox.ts";
import { Outbox } from "./channels/outbox/outbox.ts";
import { startScheduler } from "./channels/schedules/scheduler.ts";
import { auditCommits } from "./flow-runs/audit-commits.ts";
import { watchBacklog } from "./flow-runs/backlog/advance-backlog.ts";
import { rememberAnswers } from "./flow-runs/past-answers.ts";
import { watchRequests } from "./flow-runs/permission-requests.ts";
import { signalsOf } from "./flow-runs/signals-of.ts";
import { Watchers } from "./flow-runs/watch.ts";
import { followPulls } from "./landing/follow-pulls.ts";
import { watchTurns } from "./landing/turns.ts";
import { Previews } from "./previews/previews.ts";
import { assumeProject } from "./projects/assume-project.ts";
import { addProject } from "./projects/projects.ts";
import { saveRules } from "./projects/rules.ts";
import { watchDeadlines } from "./runner/deadlines.ts";
import { workAlone } from "./runner/queue.ts";
import { Runner } from "./runner/runner.ts";
import type { WorkerOptions } from "./runner/workers/membership.ts";
import { watchBudgets } from "./spending/review-budgets.ts";
import type { Alarm } from "./store/alarm.ts";
import type { Core } from "./store/core.ts";
import { FlowRunStore } from "./store/flow-run-store.ts";
import { foldStoredWords } from "./store/fold-stored-words.ts";
import { raiseBudgets } from "./store/ledger.ts";
import { openStore } from "./store/open-store.ts";
import { indexWords } from "./store/search-words.ts";
import type { StorePlace } from "./store/store.ts";
import { watchLeases } from "./terminal/leases.ts";
import { type Activity, watchActivity } from "./upkeep/activity.ts";
import { writeRestoredFiles } from "./upkeep/restore/restored-files.ts";
import { startUpkeep } from "./upkeep/upkeep.ts";
import { adoptWorkspaces } from "./workspace/adopt-workspaces.ts";

export type App = Core & {
  runner: Runner;
  watchers: Watchers;
  outbox: Outbox;
  chat: ChatInbox;
  scheduler: Alarm;
  leases: Alarm;
  activity: Activity;
  pulls: ReturnType<typeof followPulls>;
  previews: Previews;
  budgets: ReturnType<typeof watchBudgets>;
  close(): Promise<void>;
};

export type AppOptions = StorePlace & {
  projectDir?: string;
  /** Nobody named `projectDir`: it is the current folder. */
  projectAssumed?: boolean;
  /** Without it, queued runs wait for the background route. */
  runner: boolean;
  worker?: WorkerOptions;
};

/** Puts the product together, except its HTTP server. */
export async function openApp(options: AppOptions): Promise<App> {
  const store = await openStore(options);
  // What is opened last is closed first.
  const parts: { close(): Promise<void> }[] = [store.db];
  function opened<Part extends (typeof parts)[number]>(part: Part): Part {
    parts.unshift(part);
    return part;
  }
  async function close() {
    for (const part of parts.splice(0)) await part.close();
  }

  try {
    const { projectDir, databaseUrl, worker } = options;
    await writeRestoredFiles(store);
    await adoptWorkspaces(store);
    await foldStoredWords(store.db);
    const openProject = options.projectAssumed ? assumeProject : addProject;
    const project = projectDir === undefined ? undefined : await openProject(store, projectDir);
    const { signals, makeQueue } = opened(
      databaseUrl
        ? await (await import("./runner/workers/share-work.ts")).shareWork(store, databaseUrl, worker)
        : workAlone(),
    );
    const flowRuns = opened(new FlowRunStore(store.db));
    const core: Core = { ...store, flowRuns, signals, defaultProjectId: project?.id };
    flowRuns.hooks.push(
      auditCommits,
      raiseBudgets,
      rememberAnswers,
      saveRules,
      recordAttachmentUses,
      indexWords,
    );
    flowRuns.on("committed", (commits) => {
      for (const signal of signalsOf(commits)) signals.publish(signal);
    });
    const activity = watchActivity(core);
    opened(startUpkeep(core));
    const turns = opened(watchTurns(core));
    const pulls = opened(followPulls(core, () => turns.ring()));
    const budgets = opened(watchBudgets(core));

    const outbox = opened(new Outbox(core, channels, { delivers: !worker }));
    const runner = opened(new Runner(core, makeQueue));
    if (options.runner) await runner.start();
    // These commit at once, so they come after all that listen to commits.
    opened(watchDeadlines(core));
    opened(watchBacklog(core));
    opened(watchRequests(core));
    return {
      ...core,
      runner,
      watchers: new Watchers(signals),
      outbox,
      chat: opened(new ChatInbox(core, outbox, { answers: !worker })),
      scheduler: opened(startScheduler(core, { fires: !worker })),
      leases: opened(watchLeases(core, { servesHooks: !worker })),
      activity,
      previews: opened(new Previews(core)),
      budgets,
      pulls,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
