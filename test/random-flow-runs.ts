import * as fc from "fast-check";
import { expect } from "vitest";
import { hasEnded } from "../server/engine/state.ts";
import { start, transition } from "../server/engine/transition.ts";
import { Refusal } from "../server/errors.ts";
import { parseFlow } from "../server/flows/parse-flow.ts";

const ids = ["a", "b", "constructor", "d"];
const target = fc.constantFrom(...ids, ...ids, "orchestrator", "end", "fail");
const step = fc
  .record({
    kind: fc.constantFrom(
      { prompt: "Work" },
      { run: "true" },
      { run: "true", repeatable: true },
      { set: { n: 1 } },
      { ask: "Well?" },
      { ask: "Which?", options: ["x"] },
      { ask: "In time?", timeout: "1s" },
      { flow: "other" },
      { uses: "pull_request", with: { title: "Work" } },
      { together: { x: { run: "true" }, y: { ask: "Well?" } } },
      { prompt: "Work on {{ item }}", for_each: [1, 2], allow_failures: true },
    ),
    next: fc.oneof(
      target,
      fc.tuple(target, target).map(([a, b]) => [{ when: "steps.a.runs > 1", to: a }, { to: b }]),
    ),
    if: fc.constantFrom(undefined, undefined, undefined, "steps.b.runs < 2", "steps.d.runs > 0"),
    ready: fc.constantFrom(undefined, undefined, undefined, undefined, true),
    max_runs: fc.integer({ min: 1, max: 3 }),
    failing: fc.record({ on_fail: target, retries: fc.nat(1) }, { requiredKeys: [] }),
  })
  .map(({ kind, failing, ...rest }) => ({
    ...kind,
    ...rest,
    ...failing,
    ...("ask" in kind && { retries: undefined }),
  }));

export const flows = fc
  .tuple(fc.constantFrom("auto", "on_request"), fc.tuple(step, step, step, step))
  .map(([propose, steps]) => {
    const file = {
      description: "Random",
      propose,
      steps: Object.fromEntries(steps.map((each, index) => [ids[index], each])),
    };
    const { flow, errors } = parseFlow(JSON.stringify(file));
    expect(errors).toEqual([]);
    return flow;
  });

const request = { key: "k", scope: "s", scope_label: "this", title: "May I?" };
const spent = { question: "Spent", detail: { type: "budget", key: "k", limit: {}, spent: {}, over: [] } };
const actions = [
  { action: "answer", answer: "x" },
  { action: "answer", answer: "stop" },
  { action: "more_runs", runs: 2 },
  { action: "retry" },
  { action: "resume", note: "Go on" },
  { action: "go_to", step: "b" },
  { action: "go_to", step: "a", answer: "x" },
  { action: "allow" },
  { action: "deny" },
  { action: "more_budget", usd: 1 },
  { action: "propose" },
  { action: "stop" },
];

/** What could happen next: mostly what fits, with stale and misplaced inputs among it. */
function moves({ run, wait, messages = [], pausedAbove, status, readying, seq }, stale) {
  if (status === "backlog") return inBacklog(seq);
  const byRun = (input) => ({ input: { run_id: run.id, ...input } });
  const ends =
    run?.role === "orchestrator"
      ? [
          ...[...ids, "nowhere"].map((next) => ({ outcome: "decision", next, stop: null, why: null })),
          { outcome: "decision", next: null, stop: "Done", why: null },
        ]
      : [...Array(4).fill({ outcome: "result", result: "x" }), { outcome: "question", question: "Why?" }];
  const saving = [
    ...Array(readying ? 4 : 1).fill({ type: "ready", commit: null }),
    { type: "ended", status: "done" },
    { type: "run_lost" },
    { type: "run_ended", outcome: "failed", error: "No" },
    { type: "run_ended", outcome: "question", question: "Which?", options: ["x"] },
  ];
  const ofRun = run && [
    { type: "run_started" },
    { type: "run_started" },
    { type: "run_lost" },
    { type: "run_paused", until: 5, reason: "Limit" },
    { type: "run_waits", waiting: { for: "forge", reason: "Checks", until: 5 } },
    { type: "permission_asked", request },
    { type: "permission_allowed", what: "make", permissions: "auto" },
    { type: "budget_spent", ...spent },
    { type: "budget_spent", ...spent, shared: true, detail: { ...spent.detail, unpriced: true } },
    { type: "limit_reached", question: "No quota", reason: "Quota" },
    ...[...ends, { outcome: "failed", error: "No" }].map((end) => ({ type: "run_ended", ...end })),
  ];
  if (run?.held && !wait)
    return [
      { type: "budget_freed" },
      { type: "budget_changed", card: true, ...spent, detail: { ...spent.detail, ...run.held } },
    ].map(byRun);
  const proposals = wait?.proposer ? actions : [];
  return [
    ...(run?.role === "save" ? saving : (ofRun ?? [])).map(byRun),
    ...proposals.map((action) => ({
      input: { type: "run_ended", run_id: wait.proposer, outcome: "proposal", text: "So", action },
    })),
    ...(wait ? actions.slice(0, -1) : []).map(({ action, ...fields }) => ({
      person: true,
      input: { type: action, wait_id: wait.id, ...fields },
    })),
    ...(wait?.deadline ? Array(3).fill({ input: { type: "wait_timed_out", wait_id: wait.id } }) : []),
    ...(run?.waiting ? Array(3).fill(byRun({ type: "woken" })) : []),
    ...(run?.paused || run?.waiting ? [{ person: true, input: { type: "try_now" } }] : []),
    ...talk(
      run,
      wait,
      messages.map(({ id }) => id),
      stale,
    ),
    ...(pausedAbove || stale % 7 === 0 ? [{ input: { type: "parent_paused", paused: !pausedAbove } }] : []),
    { person: true, input: { type: "take", run_id: wait?.proposal?.run_id ?? stale } },
    { person: true, input: { type: "answer", wait_id: stale, answer: "x" } },
    { input: { type: "run_ended", run_id: stale, outcome: "failed", error: "Late" } },
  ];
}

const inBacklog = (seq) => [
  ...[
    { type: "held", until: 9 },
    { type: "released" },
    { type: "moved", rank: 0.5 },
    { type: "edited", after: [4] },
  ].map((input) => ({ person: true, input })),
  { input: { type: "prerequisites_lost", ids: [3], question: "Lost", as_of: seq } },
  ...[seq, seq, seq - 1].map((as_of) => ({ input: { type: "admitted", as_of } })),
];

function talk(run, wait, ids, seed) {
  const handled = { run_id: run?.id ?? 0, ids, to: "a" };
  const all = [
    { person: true, input: { type: "message", text: "Also this", key: `key ${seed % 5}` } },
    { person: true, input: { type: "message_withdrawn", message_id: ids[0] ?? 0 } },
    { input: { type: "messages_taken", ...handled } },
    { input: { type: "messages_delivered", ...handled } },
    { input: { type: "messages_returned", ...handled } },
    { person: true, input: { type: "pause" } },
    { input: { type: "pause_settled", pause_id: wait?.id ?? 0, snapshot: "abc" } },
  ];
  return [all[seed % all.length]];
}

function frozen(value) {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    for (const part of Object.values(Object.freeze(value))) frozen(part);
  return value;
}

const carried = { runs: 1, result: "x", error: null, note: null };
const starts = [
  {},
  {},
  { approval: { question: "Start?", detail: { type: "start", flow: "random", scope: "project", args: {} } } },
  { backlog: {}, after: [3] },
  { fork: { flow_run_id: 7, step: "b", steps: { a: carried } } },
];

/** Plays the picks, and checks the invariants after each. */
export function play(flow, picks) {
  const stamp = (id, person) => ({
    id,
    at: id,
    actor: person
      ? { kind: "person", id: "1", name: "owner", via: "api" }
      : { kind: "system", name: "system" },
  });
  const how = starts[picks.length % starts.length];
  let next = start(flow, { type: "started", args: {}, ...how }, stamp(1, true));
  const history = [];
  const live = new Map();
  const granted = new Map();

  for (const [index, pick] of [...picks, 0].entries()) {
    const state = frozen(next.state);
    history.push(...next.events);
    for (const event of next.events) {
      if (
        event.type === "run_ended" ||
        event.type === "ended" ||
        event.type === "ready" ||
        event.type === "run_lost" ||
        event.type === "run_paused" ||
        event.type === "run_waits" ||
        event.type === "limit_reached" ||
        event.type === "budget_spent"
      )
        live.delete(event.run_id);
      if (event.type === "more_runs") granted.set(event.step, (granted.get(event.step) ?? 0) + event.runs);
    }
    for (const effect of next.effects) {
      if (effect.type === "start") live.set(effect.runId, effect.role);
      if (effect.type === "cancel") live.delete(effect.runId);
    }

    const roles = [...live.values()];
    expect(roles.filter((role) => role !== "proposer").length).toBeLessThanOrEqual(1);
    expect(roles.filter((role) => role === "proposer").length).toBe(state.wait?.proposer ? 1 : 0);
    expect(next.events.filter(({ type }) => type === "wait").length).toBeLessThanOrEqual(1);
    expect(state.wait !== null).toBe(state.status === "waiting");
    expect(state.wait?.id).toBe(
      state.wait ? history.findLast(({ type }) => type === "wait").wait_id : undefined,
    );
    // It is never stuck: it has ended, waits for a person, has a run, or is held by something outside it.
    if (state.status === "running" && !state.run.held && !state.run.waiting && !state.pausedAbove)
      expect(live.has(state.run.id)).toBe(true);
    if (state.backlog) expect([live.size, state.steps.entries()]).toEqual([0, []]);
    if (hasEnded(state)) expect([live.size, history.at(-1).type]).toEqual([0, "ended"]);
    for (const { id, max_runs, retries } of flow.steps) {
      const byPeople = history.filter(
        (event) => ["answer", "retry", "go_to"].includes(event.type) && event.step === id,
      ).length;
      const runs = (state.steps.get(id)?.runs ?? 0) - (how.fork && id === "a" ? carried.runs : 0);
      expect(runs).toBeLessThanOrEqual((max_runs + (granted.get(id) ?? 0) + byPeople) * (1 + retries));
    }
    if (index === picks.length) break;

    const options =
      pick % 97 === 0 ? [{ person: true, input: { type: "stop" } }] : moves(state, 1 + (pick % (index + 1)));
    const { input, person } = options[pick % options.length];
    try {
      next = transition(flow, state, input, stamp(index + 2, person));
    } catch (error) {
      if (!(error instanceof Refusal && person)) throw error;
      next = { state, events: [], effects: [] };
    }
    if (input.type.startsWith("message")) expect(next.state.wait).toBe(state.wait);
    if (hasEnded(state)) expect(next).toEqual({ state, events: [], effects: [] });
  }
  return { state: next.state, history };
}

export const picks = fc.array(fc.noBias(fc.nat(100_000)), { minLength: 20, maxLength: 60 });
