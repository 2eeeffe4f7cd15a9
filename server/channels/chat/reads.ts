import { flowRunUrl } from "../../auth/address.ts";
import { describeBudget } from "../../engine/usage.ts";
import { countOpenLanes } from "../../flow-runs/list-flow-runs.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import type { Core } from "../../store/core.ts";
import { type Viewer, visibleTo } from "../../store/visibility.ts";
import { asText } from "../../text/as-text.ts";
import { waitCard } from "./cards.ts";
import { describeStatus, nameOf } from "./prepare-action.ts";
import { argumentsText, cardArgumentsText, inline, quoted, quotedLines } from "./quoting.ts";
import type { Post } from "./service.ts";

/** Those that wait come first, the oldest on top, as on the board. */
export async function openFlowRuns(core: Core, viewer: Viewer, limit: number) {
  const lanes = ["needs_you", "running", "in_review", "queued"].map((lane) =>
    core.flowRuns.heads({
      where: { lane, ...visibleTo(viewer) },
      orderBy: [{ since: "asc" }, { id: "asc" }],
      take: limit,
    }),
  );
  return (await Promise.all(lanes)).flat().slice(0, limit);
}

export async function list(core: Core, viewer: Viewer, maxLength: number): Promise<Post> {
  const { needs_you, running, queued, in_review } = await countOpenLanes(core, { viewer });
  const open = needs_you + running + queued + in_review;
  if (open === 0) return { text: "Nothing needs you, and nothing is running." };
  const lines = [
    `Needs you: ${needs_you}. Running: ${running}. Queued: ${queued}.${in_review ? ` In review: ${in_review}.` : ""}`,
  ];
  for (const head of await openFlowRuns(core, viewer, 25)) {
    const { wait } = head.state;
    const about = wait ? `: ${quoted(wait.question, 70)}${wait.proposal ? " (has a proposal)" : ""}` : "";
    const args = cardArgumentsText(head.state, 60);
    const line = `${nameOf(head)}${args && ` (${args})`} ${describeStatus(head.state)}${about}`;
    if ([...lines, line].join("\n").length > maxLength - 40) break;
    lines.push(line);
  }
  const left = open - (lines.length - 1);
  if (left > 0) lines.push(`…and ${left} more on the board.`);
  return { text: lines.join("\n") };
}

export async function show(core: Core, id: number, maxLength: number): Promise<Post> {
  const head = await core.flowRuns.head(id);
  // Only a posted wait's message is kept up to date, so this one has no buttons to go stale.
  if (head.state.wait) return { ...(await waitCard(core, head, head.state.wait, maxLength)), buttons: [] };
  const { args, cost, run, result } = await flowRunView(core, await core.flowRuns.read(id));
  const spent = describeBudget({ usd: cost.usd || undefined, tokens: cost.tokens || undefined });
  const lines = [
    `${nameOf(head)} ${describeStatus(head.state)}.`,
    Object.keys(args).length > 0 && `Arguments: ${inline(argumentsText(args, 240), 240)}`,
    run?.paused && `Paused: ${quoted(run.paused.reason, 100)}`,
    run?.held && "It waits for another flow run's card about a shared budget or host.",
    spent && `Spent: ${spent}${cost.estimated ? " (the price is an estimate)" : ""}`,
    result !== null && `Last result:\n${quotedLines(asText(result), maxLength / 4)}`,
  ];
  return { text: lines.filter(Boolean).join("\n"), link: flowRunUrl(core, id) };
}
