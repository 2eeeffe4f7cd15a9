import { listenerOf, undelivered, whyUnreachable } from "../engine/messages.ts";
import { hasEnded, type Progress, type Proposal, type Wait, waitingOf } from "../engine/state.ts";
import { hasChildren, mayHaveAgent, takesAnswer } from "../engine/steps.ts";
import { titleOf } from "../engine/title.ts";
import { findStep, stepOf } from "../flows/find-step.ts";
import { asRaised } from "../spending/budgets.ts";
import type { Core } from "../store/core.ts";
import { type FlowRun, type FlowRunHead, laneOf } from "../store/flow-run.ts";
import { type Cost, costIn, ledgerKeys, readLedgers } from "../store/ledger.ts";
import { backlogViews } from "./backlog/backlog-view.ts";
import { followUpsOf } from "./follow-ups.ts";
import { missingWorkers } from "./missing-workers.ts";
import { noWork, workViews } from "./work-view.ts";

const iso = (ms: number) => new Date(ms).toISOString();

function proposalView({ run_id, text, action }: Proposal) {
  const fields = { answer: null as string | null, runs: null as number | null, ...action };
  return { run_id, text, ...fields };
}

function waitView({ flow }: FlowRunHead, wait: Wait) {
  return {
    wait_id: wait.id,
    cause: wait.cause,
    step: wait.step,
    question: wait.question,
    options: wait.options,
    /** Whether an answer must be one of the options. */
    strict: wait.strict,
    actions: wait.actions,
    proposal: wait.proposal ? proposalView(wait.proposal) : null,
    proposing: wait.proposer !== undefined,
    proposal_error: wait.proposalError ?? null,
    since: iso(wait.since),
    /** When it closes by itself, and its step fails. */
    deadline: wait.deadline === undefined ? null : iso(wait.deadline),
    owner: wait.owner ?? null,
    detail: wait.detail ?? null,
    /** Where `go_to` can go. */
    steps: wait.actions.includes("go_to")
      ? [
          ...flow.steps.map((step) => ({ id: step.id, takes_answer: takesAnswer(step) })),
          { id: "end", takes_answer: false },
        ]
      : null,
  };
}

function terminalView(state: Progress) {
  if (!state.terminal) return null;
  const { agent, folder, branch, machine, owner, idle, since, lastWords, requests } = state.terminal;
  return {
    agent,
    folder,
    branch,
    machine,
    owner,
    /** Otherwise only its owner sees it. */
    shared: !state.privateTo,
    /** Its turn has ended, and it waits for a message. */
    idle,
    /** When `idle` last changed. */
    since: iso(since),
    last_words: lastWords ?? null,
    /** How many requests wait behind the one that has the card. */
    queued: Math.max(0, requests.length - 1),
  };
}

/** What sending a message would do now. Null where no agent could ever get it. */
export function messageEffectOf({ flow, state, origin }: FlowRunHead) {
  if (!mayHaveAgent(flow) || whyUnreachable(state)) return null;
  if (state.terminal) return state.terminal.idle ? ("terminal" as const) : ("after_turn" as const);
  if (!hasEnded(state)) return listenerOf(flow, state) ?? ("pending" as const);
  return origin.type === "start"
    ? ("follow_up" as const)
    : origin.type === "child"
      ? ("parent" as const)
      : null;
}

/** What the views of these flow runs say about others. */
async function readRelated(core: Core, heads: FlowRunHead[]) {
  const ended = heads.flatMap(({ id, state, parentId }) => (hasEnded(state) && parentId === null ? id : []));
  return {
    followUps: await followUpsOf(core, ended),
    backlog: await backlogViews(core, heads),
    work: await workViews(core, heads),
    noWorker: await missingWorkers(core, heads),
  };
}

function summaryView(
  head: FlowRunHead,
  cost: Cost,
  { followUps, backlog, work, noWorker }: Awaited<ReturnType<typeof readRelated>>,
) {
  const { state, flow } = head;
  const { run, wait } = state;
  const waiting = waitingOf(state);
  return {
    id: head.id,
    title: titleOf(head),
    flow: head.name,
    description: flow.description,
    origin: head.origin.type,
    /** 0 for a terminal session. */
    project_id: head.projectId,
    terminal: terminalView(state),
    after: state.after ?? [],
    issue: state.issue ?? null,
    parent_id: head.parentId,
    forked_from: state.forkedFrom?.flowRunId ?? null,
    /** The flow run that this one follows up. */
    follows: state.follows?.earlier.at(-1) ?? null,
    follow_up_about: state.follows?.about ?? null,
    followed_by: followUps.get(head.id) ?? null,
    status: state.status,
    lane: laneOf(state),
    since: iso(head.since),
    started_at: iso(head.createdAt),
    // Names with a leading underscore carry the product's own values, which no flow file can declare.
    args: Object.fromEntries(Object.entries(state.args).filter(([name]) => !name.startsWith("_"))),
    step: state.step,
    summary: state.summary || null,
    run: run && {
      id: run.id,
      role: run.role,
      kind: findStep(flow, run.step)?.kind ?? null,
      /** It only follows its child flow runs. */
      children: run.role === "step" && hasChildren(stepOf(flow, run.step)),
      setting_up: run.settingUp === true,
      /** It waits for a budget or a host whose card another flow run has. */
      held: (run.held ?? run.refused) !== undefined && !wait,
      /** Why it stays queued, where no worker can take it. */
      no_worker: noWorker.get(head.id) ?? null,
      /** A flow run above it is paused. */
      paused_above: state.pausedAbove === true,
      /** What it waits for outside: the forge, its turn to merge, or a prerequisite's merge. */
      waiting: waiting ? { for: waiting.for, reason: waiting.reason } : null,
      paused: run.paused ? { until: iso(run.paused.until), reason: run.paused.reason } : null,
    },
    backlog: backlog.get(head.id) ?? null,
    ...(work.get(head.id) ?? noWork),
    cost,
    message_effect: messageEffectOf(head),
    /** Those that no agent has yet. One that is `sending` can no longer be withdrawn. */
    messages: undelivered(state).map(({ id, text, attachments = [], by, at, run }) => ({
      message_id: id,
      text,
      attachments,
      by,
      at: iso(at),
      sending: run !== undefined,
    })),
    attachments: state.attachments ?? [],
    /** What agents attached to their steps' last results. */
    screenshots: state.screenshots ?? [],
    needs_you: wait && waitView(head, wait),
  };
}

export type FlowRunSummary = ReturnType<typeof summaryView>;
export type NeedsYou = ReturnType<typeof waitView>;
export type FlowRunView = Awaited<ReturnType<typeof flowRunView>>;

/** Flow runs as lists show them: everything but the steps' results. */
export async function summaries(core: Core, heads: FlowRunHead[]): Promise<FlowRunSummary[]> {
  const ledgers = await readLedgers(
    core.db,
    heads.map(({ id }) => ledgerKeys.flowRun(id)),
  );
  const related = await readRelated(core, heads);
  return heads.map((head) => summaryView(head, costIn(ledgers.get(ledgerKeys.flowRun(head.id))), related));
}

export async function flowRunView(core: Core, flowRun: FlowRun) {
  const { state } = flowRun;
  const cost = costIn(await ledgerOf(core, flowRun.id));
  const steps = Object.fromEntries(
    state.steps
      .entries()
      .map(([id, { runs }]) => [
        id,
        { runs, ...(state.outcomes.get(id) ?? { result: null, error: null, note: null }) },
      ]),
  );
  return {
    ...summaryView(flowRun, cost, await readRelated(core, [flowRun])),
    steps,
    result: lastResult(flowRun),
  };
}

/** For the flow run's page: its flow and its counts in place of the results, which may be large. */
export async function overview(core: Core, id: number) {
  const head = await core.flowRuns.head(id);
  const { flow, state } = head;
  const ledger = await ledgerOf(core, id);
  return {
    ...summaryView(head, costIn(ledger), await readRelated(core, [head])),
    definition: flow,
    budget: flow.budget ? asRaised(flow.budget, ledger) : null,
    runs: Object.fromEntries(state.steps.entries().map(([step, { runs }]) => [step, runs])),
    events: state.seq,
  };
}

async function ledgerOf({ db }: Core, id: number) {
  const key = ledgerKeys.flowRun(id);
  return (await readLedgers(db, [key])).get(key);
}

export function lastResult({ state }: FlowRun) {
  return state.lastResult === undefined ? null : (state.outcomes.get(state.lastResult)?.result ?? null);
}
