import { setImmediate } from "node:timers/promises";
import { Refusal } from "../../errors.ts";
import { type Catalog, findFlow, promptsAround, validFlow } from "../../flows/catalog.ts";
import type { Flow } from "../../flows/flow.ts";
import { parseFlow } from "../../flows/parse-flow.ts";
import type { PromptReader } from "../../flows/prompt-files.ts";
import { catalogOf, findProject, projectOf } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { readHistory } from "../../store/read-flow-runs.ts";
import { lastEnded } from "../digest.ts";
import type { FlowQuery } from "../insights.ts";
import type { Recorded } from "./playback.ts";
import { type Replay, replayAgainst } from "./replay-against.ts";

export type FlowRunReplay = Replay & { flow_run_id: number };

/** A replay holds the whole history, since a route may read any result. */
const MAX_CHARACTERS = 128_000_000;

export async function readRecorded({ db: { prisma } }: Core, head: FlowRunHead): Promise<Recorded> {
  const [size] = await prisma.$queryRaw<{ length: bigint }[]>`
    SELECT SUM(LENGTH("data")) AS "length" FROM "HistoryEvent" WHERE "flowRunId" = ${head.id}`;
  if (Number(size?.length) > MAX_CHARACTERS)
    throw new Refusal("too_large", `The history of flow run ${head.id} is over 128 MB, too large to replay.`);
  const history = await readHistory(prisma, head.id, { where: { seq: { lte: head.state.seq } } });
  return { flow: head.flow, history, step: head.state.step };
}

async function replayAll(
  core: Core,
  heads: FlowRunHead[],
  flow: Flow,
  signal?: AbortSignal,
): Promise<FlowRunReplay[]> {
  const replays: FlowRunReplay[] = [];
  for (const head of heads) {
    replays.push({ flow_run_id: head.id, ...replayAgainst(await readRecorded(core, head), flow) });
    await setImmediate(undefined, { signal });
  }
  return replays;
}

/** `source` once it has been checked, or else the flow's file as it is now. */
export function versionOf(catalog: Catalog, name: string, source: string | undefined) {
  if (source !== undefined) return { source, flow: checkedSource(name, source, promptsAround(catalog)) };
  const file = findFlow(catalog, name);
  return { source: file.source, flow: validFlow(file) };
}

export function checkedSource(name: string, source: string, prompts?: PromptReader): Flow {
  return validFlow({ ...parseFlow(source, prompts), path: `${name}.yaml` });
}

/** The flow's last ended flow runs against `source`, or else against its file as it is now. */
export async function replayFlow(
  core: Core,
  query: FlowQuery & { source?: string },
  signal?: AbortSignal,
): Promise<FlowRunReplay[]> {
  const { name, source } = query;
  const project = await findProject(core, query.project);
  const { flow } = versionOf(catalogOf(core, project), name, source);
  return replayAll(core, await lastEnded(core, project.id, name, query.limit), flow, signal);
}

/** One flow run against `source`, its own copy of the flow, or else the flow's file as it is now. */
export async function replayFlowRun(
  core: Core,
  { id, source, own }: { id: number; source?: string; own?: boolean },
): Promise<FlowRunReplay[]> {
  if (own && source !== undefined) throw new Refusal("invalid", "Give either source or own, not both.");
  const head = await core.flowRuns.head(id);
  if (own) return replayAll(core, [head], head.flow);
  const { flow } = versionOf(catalogOf(core, await projectOf(core, head)), head.name, source);
  return replayAll(core, [head], flow);
}
