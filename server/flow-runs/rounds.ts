import { stripVTControlCharacters } from "node:util";
import type { EventOf } from "../engine/events.ts";
import { addUsage, noUsage, type Usage } from "../engine/usage.ts";
import { findStep } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import type { Core } from "../store/core.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { asText } from "../text/as-text.ts";
import { firstLine, shorten } from "../text/shorten.ts";

const EVENTS_READ = 200;
const ROUNDS_SHOWN = 5;

type End = EventOf<"run_ended">;

/** One run of a step, with the runs of other steps that followed before it was chosen again. */
export type Round = {
  number: number;
  run_id: number;
  outcome: string;
  failed: boolean;
  cost: Usage;
  /** How long the project's set-up took before this round. */
  set_up_ms: number;
  changes: End["changes"] | null;
  /** Null if unknown: for a round that only asked a question, or a first round with nothing to compare. */
  progress: boolean | null;
};

/** The last rounds of a step, for the person who decides whether it deserves more. */
export async function readRounds(core: Core, id: number, step: string): Promise<Round[]> {
  const { flow, state } = await core.flowRuns.head(id);
  const events = await readHistory(core.db.prisma, id, {
    where: { type: { in: ["run_ended", "answer", "set_up_ended"] } },
    take: EVENTS_READ,
    newestFirst: true,
  });
  const groups: { ends: End[]; setUpMs: number; verdict?: string }[] = [];
  let setUpMs = 0;
  for (const event of events.reverse()) {
    const group = groups.at(-1);
    if (event.type === "set_up_ended") {
      setUpMs += event.ms;
    } else if (event.type === "run_ended" && event.role === "step" && event.step === step) {
      groups.push({ ends: [event], setUpMs });
      setUpMs = 0;
    } else if (event.type === "run_ended" && event.role === "step") {
      group?.ends.push(event);
    } else if (event.type === "answer" && group && findStep(flow, event.step ?? "")?.kind === "ask") {
      group.verdict = `${event.actor} answered: ${headline(event.answer)}`;
    }
  }
  const first = Math.max(1, (state.steps.get(step)?.runs ?? 0) - groups.length + 1);
  const rounds: Round[] = [];
  for (const { ends, setUpMs, verdict } of groups) {
    const [own] = ends;
    if (!own) continue;
    const failure = ends.findLast(({ outcome }) => outcome === "failed");
    const telling = failure ?? ends.at(-1) ?? own;
    const outcome = verdict && !failure ? verdict : describeEnd(flow, telling, telling === own);
    rounds.push({
      number: first + rounds.length,
      run_id: own.run_id,
      outcome,
      failed: failure !== undefined,
      cost: ends.reduce((sum, { usage }) => addUsage(sum, usage ?? noUsage), noUsage),
      set_up_ms: setUpMs,
      changes: own.changes ?? null,
      progress: telling.outcome === "question" ? null : progressSince(rounds.at(-1), outcome, own.changes),
    });
  }
  return rounds.slice(-ROUNDS_SHOWN);
}

/** The number of failing tests in a round's outcome, or NaN. */
export const countIn = (outcome: string) => Number(/ failed: (\d+)$/.exec(outcome)?.[1] ?? Number.NaN);

/** Fewer failures is the best sign. Without a count: it changed something, or ended differently. */
function progressSince(
  last: Round | undefined,
  outcome: string,
  changes: Round["changes"] | undefined,
): boolean | null {
  const fewer = last ? countIn(last.outcome) - countIn(outcome) : Number.NaN;
  if (!Number.isNaN(fewer)) return fewer > 0;
  // A first count has nothing to be compared with.
  if (!last && !Number.isNaN(countIn(outcome))) return null;
  if (changes) return changes.files > 0;
  return last ? last.outcome !== outcome : null;
}

// How test runners sum up: "3 failed", "3 failing", "fail 3", "failures: 3".
const FAILURE_COUNT = /\b(\d+) (?:tests? )?fail(?:ed|ing|ures?)\b|\bfail(?:ures)?:? +(\d+)\b/gi;

const headline = (text: string) => shorten(firstLine(text), 120);

function describeEnd(flow: Flow, event: End, isOwn: boolean): string {
  if (event.outcome === "question") return `asked: ${headline(event.question)}`;
  if (event.outcome === "failed") {
    const count = [...stripVTControlCharacters(event.error).matchAll(FAILURE_COUNT)].at(-1);
    return `${event.step} failed: ${count ? (count[1] ?? count[2]) : headline(event.error)}`;
  }
  const result = event.outcome === "result" ? asText(event.result).trim() : "";
  // The first of a command's many lines is most often a banner.
  if (findStep(flow, event.step ?? "")?.kind === "run" && result.includes("\n"))
    return `${event.step} passed`;
  const line = headline(result) || "done";
  return isOwn ? line : `${event.step}: ${line}`;
}
