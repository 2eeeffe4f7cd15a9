import { isDeepStrictEqual } from "node:util";
import type { Flow } from "../flows/flow.ts";
import { parseFlow } from "../flows/parse-flow.ts";
import { promptsFrom, promptsOf } from "../flows/prompt-files.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { digestsOf, lastEnded } from "./digest.ts";
import type { Evidence } from "./evidence.ts";
import { type FieldChange, flowChanges } from "./flow-changes.ts";
import type { Edit } from "./improvement.ts";
import { sharesOf } from "./leverage.ts";
import type { Proposal } from "./proposal.ts";
import { sample } from "./signals.ts";

const SHOWN = 5;

type Verdict = "too_early" | "held" | "falsified" | "inconclusive";

function verdictOf(measured: number | null, { expected, falsified_if }: Proposal["hypothesis"]): Verdict {
  if (measured === null) return "too_early";
  return measured <= expected ? "held" : measured >= falsified_if ? "falsified" : "inconclusive";
}

/** Whether a version has an improvement, whatever else has changed in it. A reviewer may reword its prompts. */
function hasEdit(original: Flow, edits: FieldChange[], version: Flow): boolean {
  const changes = flowChanges(original, version);
  return edits.every((edit) =>
    changes.some(
      ({ step, field, after }) =>
        step === edit.step &&
        field === edit.field &&
        (field === "prompt" || isDeepStrictEqual(after, edit.after)),
    ),
  );
}

/** From the files, since a flow run's own copy has its arguments put in. */
async function versionsOf(core: Core, heads: FlowRunHead[]): Promise<Map<string, Flow | null>> {
  const versions = new Map<string, Flow | null>();
  for (const { flowHash } of heads) {
    if (!versions.has(flowHash))
      versions.set(
        flowHash,
        parseFlow(
          await core.flowRuns.copies.source(flowHash),
          promptsFrom(promptsOf(await core.flowRuns.copies.flow(flowHash))),
        ).flow,
      );
  }
  return versions;
}

/** The flow's last published improvements, each with what the flow runs since then say of its hypothesis. */
export async function pastImprovements(core: Core, projectId: number, flow: string) {
  const rows = await core.db.prisma.improvement.findMany({
    where: { projectId, flow, publishedAt: { not: null } },
    orderBy: { publishedAt: "desc" },
    take: SHOWN,
  });
  const recent = rows.length > 0 ? await lastEnded(core, projectId, flow, sample.most) : [];
  const versions = await versionsOf(core, recent);
  const items = [];
  for (const row of rows) {
    const evidence: Evidence = JSON.parse(row.evidence);
    const { target, hypothesis }: Proposal = JSON.parse(String(row.proposal));
    const edit: Edit = JSON.parse(String(row.edit));
    const [original, edited] = [evidence, edit].map(
      ({ source }) => parseFlow(source, promptsFrom(evidence.prompts)).flow,
    );
    if (!original || !edited) continue;
    const edits = flowChanges(original, edited);
    const since = recent.filter(
      ({ id, flowHash }) =>
        id > row.flowRunId && hasEdit(original, edits, versions.get(flowHash) ?? original),
    );
    const enough = since.length >= sample.least;
    const measured = enough ? sharesOf(target, await digestsOf(core, since))[hypothesis.metric] : null;
    items.push({
      flow_run_id: row.flowRunId,
      pull_request: row.pullUrl,
      step: target,
      hypothesis,
      baseline: evidence.ranking.find(({ step }) => step === target)?.shares[hypothesis.metric] ?? 0,
      flow_runs: since.length,
      measured,
      verdict: verdictOf(measured, hypothesis),
    });
  }
  return items;
}
