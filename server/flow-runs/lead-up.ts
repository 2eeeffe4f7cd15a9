import { outcomeIn } from "../engine/events.ts";
import { findStep } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { withoutMiddle } from "../text/shorten.ts";
import { withShortResult } from "./history.ts";
import { readLogPart } from "./read-log-part.ts";

const MAX_COMMANDS = 5;
const LONGEST_WORDS = 4000;
/** From the JSON block that has a report's key to the end. Any block before it is an example. */
const REPORT = /(```|~~~)json(?:(?!\1).)*?"(?:question|result)"\s*:.*/is;

/** What a person needs beside a question: what the agent last said, and how the commands after it ended. */
export async function readLeadUp(core: Core, id: number) {
  const { state, flow } = await core.flowRuns.head(id);
  if (state.wait?.cause !== "question" || state.wait.inTurn) return null;
  if (findStep(flow, state.step)?.kind === "prompt")
    return { step: state.step, text: await lastWords(core, id), commands: [] };

  const ended = flow.steps
    .map((step) => ({ step: step.id, kind: step.kind, seq: state.steps.get(step.id)?.seq ?? 0 }))
    .filter(({ seq }) => seq > 0)
    .sort((a, b) => a.seq - b.seq);
  const agent = ended.findLast(({ kind }) => kind === "prompt");
  if (!agent) return null;

  async function outcomeAt(seq: number) {
    const [event] = await readHistory(core.db.prisma, id, { where: { seq } });
    return outcomeIn(event ? withShortResult(event) : {});
  }
  const { result } = await outcomeAt(agent.seq);
  const commands = ended.filter(({ kind, seq }) => kind === "run" && seq > agent.seq).slice(-MAX_COMMANDS);
  return {
    step: agent.step,
    /** Null where the step failed, or its result is data and not words. */
    text: typeof result === "string" ? result : null,
    commands: await Promise.all(
      commands.map(async ({ step, seq }) => ({ step, passed: (await outcomeAt(seq)).error === null })),
    ),
  };
}

/** The agent's last two messages, without its report. Two, because a tool call with the report may come between them. */
async function lastWords(core: Core, flowRunId: number): Promise<string | null> {
  const ends = await readHistory(core.db.prisma, flowRunId, {
    where: { type: "run_ended" },
    take: 10,
    newestFirst: true,
  });
  const asked = ends.find((end) => end.type === "run_ended" && end.outcome === "question");
  if (asked?.type !== "run_ended") return null;
  const { chunks } = await readLogPart(core, { flowRunId, runId: asked.run_id });
  const messages = [""];
  for (const entry of chunks.flatMap(({ entries }) => entries)) {
    if (entry.type === "message") messages.push(messages.pop() + entry.text);
    else if (entry.type === "tool" || entry.type === "prompt") messages.push("");
  }
  const said = messages.map((text) => text.replace(REPORT, "").trim()).filter(Boolean);
  return withoutMiddle(said.slice(-2).join("\n\n"), LONGEST_WORDS) || null;
}
