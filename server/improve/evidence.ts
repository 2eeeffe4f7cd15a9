import type { HistoryEvent } from "../engine/events.ts";
import type { Status } from "../engine/state.ts";
import type { Core } from "../store/core.ts";
import { readBriefHistories } from "../store/read-flow-runs.ts";
import { asText } from "../text/as-text.ts";
import { withoutMiddle } from "../text/shorten.ts";
import type { Digest } from "./digest.ts";
import type { Leverage } from "./leverage.ts";
import { courseOf } from "./replay/compare.ts";

type FlowRunEvidence = { id: number; status: Status; args: string; route: string; incidents: string[] };

/** All that a pass of `self-improve` knows of a flow. */
export type Evidence = {
  flow: string;
  /** The flow's file, from the project's folder and from the repository's. */
  path: string;
  git_path: string;
  source: string;
  /** Its prompt files, by path. */
  prompts?: Record<string, string>;
  /** A flow that is not the project's own is copied into it. */
  copied_from: "global" | "builtin" | null;
  /** The snapshot of the worktree before any agent ran. */
  start: string;
  ranking: Leverage[];
  flow_runs: FlowRunEvidence[];
};

// All of it goes into one prompt.
const INCIDENTS = 12;
const TEXT_LENGTH = 600;

export async function describeFlowRuns({ db }: Core, digests: Digest[]): Promise<FlowRunEvidence[]> {
  const described: FlowRunEvidence[] = [];
  for (const { head } of digests) {
    const [history = []] = await readBriefHistories(db.prisma, { flowRunId: head.id });
    const incidents = [...new Set(history.flatMap((event) => incidentOf(event) ?? []))];
    const more = incidents.length - INCIDENTS;
    described.push({
      id: head.id,
      status: head.state.status,
      args: withoutMiddle(asText(head.state.args), TEXT_LENGTH),
      route: withoutMiddle(courseOf(history).route.join(" > "), TEXT_LENGTH),
      incidents: [...incidents.slice(0, INCIDENTS), ...(more > 0 ? [`(${more} more are left out)`] : [])],
    });
  }
  return described;
}

function incidentOf(event: HistoryEvent): string | undefined {
  const short = (text: string) => withoutMiddle(text, TEXT_LENGTH);
  switch (event.type) {
    case "run_ended":
      if (event.role !== "step") return undefined;
      if (event.outcome === "failed") return `${event.step} failed: ${short(event.error)}`;
      return event.repairs ? `${event.step} had to repair its report` : undefined;
    case "wait":
      return `waited at ${event.step} (${event.cause}): ${short(event.question)}`;
    case "answer":
      return `a person answered ${event.step}: ${short(event.answer + (event.note ? `; ${event.note}` : ""))}`;
    case "started":
      return (
        event.message &&
        `a person followed up an earlier flow run at ${event.fork?.step}: ${short(event.message.text)}`
      );
    case "message":
      return `a person sent a message at ${event.step}: ${short(event.text)}`;
    case "resume":
      return event.note && `a person resumed ${event.step} with the note: ${short(event.note)}`;
    case "more_runs":
    case "retry":
    case "go_to":
    case "deny":
    case "stop":
      return `a person chose ${event.type} at ${event.step}`;
    default:
      return undefined;
  }
}
