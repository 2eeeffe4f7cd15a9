import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { HistoryEvent } from "../../server/engine/events.ts";
import { replayHistory } from "../../server/engine/replay.ts";
import type { Progress } from "../../server/engine/state.ts";
import { messageOf } from "../../server/errors.ts";
import type { FlowRunHead } from "../../server/store/flow-run.ts";
import { FlowRunStore } from "../../server/store/flow-run-store.ts";
import { readHistory } from "../../server/store/read-flow-runs.ts";
import { checkBacklog } from "./check-backlog.ts";
import { checkMerges } from "./check-merges.ts";
import { checkMessages } from "./check-messages.ts";
import { COUNT_TO, ITEMS, onceSteps } from "./flows.ts";
import type { People, SentAction } from "./people.ts";
import type { Stage } from "./stage.ts";

type Case = {
  head: FlowRunHead;
  history: HistoryEvent[];
  actions: SentAction[];
  ran(step: string): number;
  asked(step: string): number;
};

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
const mayHaveHappened = ({ status }: SentAction) => status === 0 || status === 200 || status >= 500;

function records(event: HistoryEvent, { action, body }: SentAction): boolean {
  const fields: Record<string, unknown> = event;
  if (event.actor_id === undefined || (action !== "take" && event.type !== action)) return false;
  return Object.entries(body).every(([name, value]) => fields[name] === value);
}

function* checkActions({ head, history, actions }: Case) {
  for (const sent of actions.filter(({ status }) => status === 200)) {
    const told = actions.filter(
      (other) =>
        other.status === 200 && other.action === sent.action && isDeepStrictEqual(other.body, sent.body),
    );
    if (history.filter((event) => records(event, sent)).length < told.length)
      yield `an acknowledged action is lost: ${JSON.stringify(sent)}`;
  }
  const acts = history.filter(
    (event) => event.actor_id !== undefined && !["started", "message", "released"].includes(event.type),
  );
  for (const event of acts) {
    const withParent = event.type === "stop" && head.parentId !== null;
    if (!withParent && !actions.some((sent) => mayHaveHappened(sent) && records(event, sent)))
      yield `an action that was refused, or never sent, is in history: ${JSON.stringify(event)}`;
  }
  const pauses = actions.filter((sent) => sent.action === "pause" && mayHaveHappened(sent));
  if (acts.filter(({ type }) => type === "pause").length > pauses.length) yield "a pause was applied twice";
  const settled = acts.flatMap(
    (event) => (event.type !== "propose" && "wait_id" in event && event.wait_id) || [],
  );
  if (new Set(settled).size < settled.length) yield "two actions were applied to one wait";
}

function* checkCommands({ head, history, ran, asked }: Case) {
  for (const step of onceSteps[head.name] ?? []) {
    if (ran(step) > asked(step)) yield `${step} ran ${ran(step)} times, but was asked for ${asked(step)}`;
    if (head.state.status === "done" && ran(step) === 0) yield `it is done, but ${step} never ran`;
  }
  if (head.name !== "count" || head.state.status !== "done") return;
  const last = history.findLast((event) => event.type === "run_ended");
  const n = last && "result" in last ? (last.result as { n: unknown }).n : undefined;
  if (Number(n) !== COUNT_TO) yield `it counted to ${n}, and not to ${COUNT_TO}`;
}

const comparable = (state: Progress | undefined) =>
  plain({ ...state, steps: state?.steps.entries(), outcomes: undefined });

function* checkReplay({ head, history }: Case) {
  try {
    const { state, events } = replayHistory(head.flow, history);
    if (!isDeepStrictEqual(plain(events), history)) yield "its history does not replay to itself";
    else if (!isDeepStrictEqual(comparable(state), comparable(head.state)))
      yield "its history does not replay to its stored state";
  } catch (error) {
    yield `its history does not replay: ${messageOf(error)}`;
  }
}

/** Compares the database and the commands' own ledger with what people were told. */
export async function check({ store, ledger, agents, repository }: Stage, people: People) {
  const violations: string[] = [];
  const lines = readFileSync(ledger, "utf8").split("\n").filter(Boolean);
  const runs = Map.groupBy(lines, (line) => line);
  const heads = await new FlowRunStore(store.db).heads({ orderBy: { id: "asc" } });
  const byTag = Map.groupBy(
    heads.filter(({ state }) => !state.follows),
    ({ state }) => String(state.args.tag),
  );
  const actions = Map.groupBy(people.actions, ({ flowRunId }) => flowRunId);
  const children = Map.groupBy(heads, ({ parentId }) => parentId);
  const histories = new Map<number, HistoryEvent[]>();
  for (const { id } of heads) histories.set(id, await readHistory(store.db.prisma, id));
  const retriesOf = (id: number | null, step: string) =>
    histories.get(id ?? 0)?.filter((event) => event.type === "retry" && event.step === step).length ?? 0;

  for (const [tag, id] of people.starts)
    if (byTag.get(tag)?.[0]?.id !== id) violations.push(`flow run ${id}: its acknowledged start is lost`);
  for (const head of heads) {
    const tag = String(head.state.args.tag);
    // A retry of the parent's step starts new children with the same tags.
    const twins = byTag.get(tag) ?? [];
    const ran = (step: string) => runs.get(`${tag} ${step}`)?.length ?? 0;
    const asked = (step: string) => twins.reduce((sum, { id }) => sum + 1 + retriesOf(id, step), 0);
    const each = {
      head,
      history: histories.get(head.id) ?? [],
      actions: actions.get(head.id) ?? [],
      ran,
      asked,
    };
    const found = [...checkActions(each), ...checkCommands(each), ...checkReplay(each)];
    if (twins.length > 1 + retriesOf(head.parentId, "each")) found.push("it was started twice");
    const done = children.get(head.id)?.filter(({ state }) => state.status === "done").length ?? 0;
    if (head.name === "fan" && head.state.status === "done" && done < ITEMS)
      found.push("it ended before its children");
    violations.push(...found.map((text) => `flow run ${head.id}: ${text}`));
  }

  const events = [...histories.values()].flat();
  const messages = checkMessages(people, heads, events, agents);
  const backlog = checkBacklog(people, heads, histories);
  const merges = checkMerges(repository, heads, histories);
  violations.push(...messages.violations, ...backlog.violations, ...merges.violations);
  const seen = {
    "flow runs": heads.length,
    "acknowledged actions": people.actions.filter(({ status }) => status === 200).length,
    "proposals taken": people.actions.filter(({ status, action }) => status === 200 && action === "take")
      .length,
    ...messages.seen,
    ...backlog.seen,
    ...merges.seen,
    "commands run": lines.length,
    "runs lost": events.filter(({ type }) => type === "run_lost").length,
    "runs failed": events.filter((event) => event.type === "run_ended" && event.outcome === "failed").length,
    "events replayed": events.length,
  };
  return { violations, seen };
}
