import type { EventOf, HistoryEvent } from "../../engine/events.ts";
import type { Status } from "../../engine/state.ts";
import { addUsage, describeBudget, noUsage } from "../../engine/usage.ts";
import { type Cause, causes } from "../../engine/waits.ts";
import type { Budget } from "../../flows/flow.ts";
import { asText } from "../../text/as-text.ts";
import { counted } from "../../text/counted.ts";
import { quote } from "../../text/wording.ts";
import type { Findings } from "./findings.ts";

type WaitAt = { step: string; cause: Cause };

/** What two histories are compared by. `status` is null until the end. */
export type Course = {
  route: string[];
  /** What people answered at `ask` steps, by place in the route. */
  answers: Map<number, string>;
  waits: WaitAt[];
  status: Status | null;
};

export function courseOf(events: HistoryEvent[]): Course {
  const course: Course = { route: [], answers: new Map(), waits: [], status: null };
  let hasWaited = false;
  for (const event of events) {
    // What a fork carried over is there before its first input, and is no part of its route.
    const isStep =
      event.type === "run_ended" ? event.role === "step" : event.type === "step_ended" && hasWaited;
    if (isStep && event.type === "step_ended" && event.error === null)
      course.answers.set(course.route.length, asText(event.result));
    if (isStep && "step" in event && event.step) course.route.push(event.step);
    hasWaited ||= event.type === "wait";
    // A pause is a person's choice, and says nothing about the flow.
    if (event.type === "wait" && event.cause !== "paused")
      course.waits.push({ step: event.step, cause: event.cause });
    if (event.type === "ended") course.status = event.status;
  }
  return course;
}

/** `heading` is the step that the replay was about to run when it could go no further. */
export function compareRoutes(
  findings: Findings,
  was: Course,
  now: Course,
  heading: string | undefined,
): void {
  const route = heading ? [...now.route, heading] : now.route;
  const goes = [...route, ...endOf(now)];
  const went = [...was.route, ...endOf(was)];
  const at = goes.findIndex((step, index) => step !== went[index]);
  const [before, to] = [route[at - 1], goes[at]];
  if (to === undefined) return;
  const runs = route.slice(0, at).filter((step) => step === before).length;
  const where = before ? `After ${before}${runs > 1 ? ` (run ${runs})` : ""}` : "At the start";
  const instead = went[at] ? `, not to ${went[at]}` : ", where the record goes no further";
  const answer = was.answers.get(at - 1);
  const goesTo =
    answer === undefined ? "it would go to" : `a person's answer ${quote(answer)} would now lead to`;
  findings.differ("route", before ?? null, `${where} ${goesTo} ${to}${instead}.`);
}

function endOf({ status }: Course): string[] {
  if (status === null) return [];
  return [status === "done" ? "end" : status === "failed" ? "fail" : "a stop"];
}

/** A replay that the record did not carry to its end cannot show that a wait has gone. */
export function compareWaits(findings: Findings, was: Course, now: Course, complete: boolean): void {
  const byPlace = (waits: WaitAt[]) =>
    Map.groupBy(waits, ({ step, cause }) => (cause === "approval" ? cause : `${cause} ${step}`));
  const [before, after] = [byPlace(was.waits), byPlace(now.waits)];
  for (const [key, [wait]] of new Map([...before, ...after])) {
    const [old, times] = [before.get(key)?.length ?? 0, after.get(key)?.length ?? 0];
    if (!wait || times === old || (times < old && !complete)) continue;
    const where = `at ${wait.step} ${causes[wait.cause].waitsFor}`;
    const message =
      times === 0
        ? `It would no longer wait ${where}.`
        : old === 0
          ? `It would now wait ${where}.`
          : `It would wait ${where} ${counted(times, "time")}, not ${old}.`;
    findings.differ(wait.cause === "run_limit" ? "limit" : "wait", wait.step, message);
  }
}

/** The run that a budget would keep from starting, given what the runs before it used. */
function firstOver(events: HistoryEvent[], budget: Budget | undefined): EventOf<"run_ended"> | undefined {
  const { usd = Infinity, tokens = Infinity, minutes = Infinity } = budget ?? {};
  let spent = noUsage;
  for (const event of events) {
    if (event.type !== "run_ended") continue;
    if ((spent.usd ?? 0) >= usd || spent.tokens >= tokens || spent.ms >= minutes * 60_000) return event;
    spent = addUsage(spent, { ...noUsage, ...event.usage, usd: event.usage?.usd ?? 0 });
  }
  return undefined;
}

/** Budgets are the runner's and not the engine's, so a changed one is worked out from the recorded usage. */
export function applyBudget(
  findings: Findings,
  now: Course,
  events: HistoryEvent[],
  old?: Budget,
  budget?: Budget,
): void {
  const [was, over] = [firstOver(events, old), firstOver(events, budget)];
  if (over?.step && budget && !was) {
    findings.differ(
      "limit",
      over.step,
      `The budget of ${describeBudget(budget)} would be spent before ${over.step}.`,
    );
    now.waits.push({ step: over.step, cause: "budget" });
  } else if (was && !over) {
    findings.differ("limit", null, "The budget would no longer be spent.");
    now.waits = now.waits.filter(({ cause }) => cause !== "budget");
  }
}
