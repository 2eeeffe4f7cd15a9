import { findFlow } from "../flows/catalog.ts";
import { catalogOf, findProject } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import { findNeedlessCard } from "./cards/needless-card.ts";
import { readPerMerge } from "./cards/per-merge.ts";
import { type Digest, digestsOf, lastEnded } from "./digest.ts";
import { rankSteps, tooLittleHistory } from "./leverage.ts";
import { pastImprovements } from "./past-improvements.ts";
import { SET_UP } from "./signals.ts";

export type FlowQuery = { name: string; project?: number | string; limit: number };

const hadSetUp = ({ usage }: Digest) => usage.has(SET_UP);

/** A flow's file, its last ended flow runs, the newest first, and its steps by leverage. */
export async function observeFlow(core: Core, { name, limit, ...query }: FlowQuery) {
  const project = await findProject(core, query.project);
  const entry = findFlow(catalogOf(core, project), name);
  const digests = await digestsOf(core, await lastEnded(core, project.id, name, limit));
  // While the file is broken, the last version that ran says which steps there are.
  const steps = (entry.flow ?? digests[0]?.head.flow)?.steps.map(({ id }) => id) ?? [];
  return {
    project,
    entry,
    digests,
    ranking: rankSteps(digests.some(hadSetUp) ? [...steps, SET_UP] : steps, digests),
    message: tooLittleHistory(name, digests.length),
  };
}

export async function readLeverage(core: Core, query: FlowQuery) {
  const { ranking, digests, message } = await observeFlow(core, query);
  return { items: ranking.map(({ shares, ...item }) => item), flow_runs: digests.length, message };
}

export async function readInsights(core: Core, query: FlowQuery) {
  const { project, ranking, digests, message } = await observeFlow(core, query);
  return {
    message,
    merged: await readPerMerge(core, project.id, query.name),
    needless_card: await findNeedlessCard(
      core,
      project,
      digests.map(({ head }) => head),
    ),
    steps: ranking,
    flow_runs: digests.toReversed().map((digest) => ({
      id: digest.head.id,
      status: digest.head.state.status,
      ended_at: new Date(digest.head.since).toISOString(),
      ...waitFigures([digest]),
    })),
    totals: waitFigures(digests),
    improvements: await pastImprovements(core, project.id, query.name),
  };
}

function waitFigures(digests: Digest[]) {
  const waits = digests.flatMap((digest) => digest.waits);
  const times = waits.flatMap(({ ms }) => ms ?? []).sort((a, b) => a - b);
  const [low, high] = [times[Math.floor((times.length - 1) / 2)], times[Math.floor(times.length / 2)]];
  return {
    waits: waits.length,
    planned_waits: waits.filter(({ planned }) => planned).length,
    median_answer_ms: low === undefined || high === undefined ? null : (low + high) / 2,
    proposals: waits.filter(({ proposal }) => proposal !== null).length,
    proposals_taken: waits.filter(({ proposal }) => proposal === "taken").length,
  };
}
