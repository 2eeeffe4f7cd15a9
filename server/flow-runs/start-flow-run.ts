import { isDeepStrictEqual } from "node:util";
import type { Actor, Started } from "../engine/events.ts";
import type { Issue } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import { checkArguments, inspectArguments } from "../flows/arguments.ts";
import { bindArguments } from "../flows/bind-arguments.ts";
import { findFlow, validFlow } from "../flows/catalog.ts";
import type { Flow } from "../flows/flow.ts";
import { checkBase } from "../projects/bases.ts";
import { catalogOf, findProject, type Project, projectOf } from "../projects/projects.ts";
import { maskArguments, maskOf } from "../secrets/mask-typed.ts";
import { sharedCalls } from "../shared-calls.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun, FlowRunHead, FlowRunIdentity, Origin } from "../store/flow-run.ts";
import type { Mask } from "../text/mask.ts";
import { readAfterAdvancing } from "./backlog/advance-backlog.ts";
import { checkAfter } from "./backlog/prerequisites.ts";
import { hashKey } from "./request-keys.ts";

export type RunnableFlow = { name: string; scope: string; source: string; flow: Flow };

/** The flow of this name as its file stands now. */
export function runnableFlow(core: Core, project: Project, name: string): RunnableFlow {
  const entry = findFlow(catalogOf(core, project), name);
  return { name, scope: entry.scope, source: entry.source, flow: validFlow(entry) };
}

export type StartRequest = {
  flow: string;
  args?: unknown;
  project?: number | string;
  /** The branch, tag or commit that its worktree starts from. */
  base?: string;
  title?: string;
  /** It stays in the backlog until it is released. */
  hold?: boolean;
  /** The flow runs that it waits for, and whose work it starts from. */
  after?: number[];
  issue?: Issue;
  attachments?: Started["attachments"];
  /** A second start with the same key returns the first one's flow run. */
  key?: string;
  /** What the card calls an outside agent that asks. Nothing then runs until a person allows it. */
  asker?: string;
  /** In place of `key`, which is hashed: one that the caller can find the flow run by. */
  storedKey?: string;
};

/** Starts that arrive together share one read of their project, as they go on to share one commit. */
const shareLookup = sharedCalls<Project>();

const flowsRead = new WeakMap<Project, Map<string, RunnableFlow>>();

/** Starts that share the read of their project also share that of their flow's file. */
function flowToStart(core: Core, project: Project, name: string): RunnableFlow {
  const read = flowsRead.get(project) ?? new Map<string, RunnableFlow>();
  const runnable = read.get(name) ?? runnableFlow(core, project, name);
  flowsRead.set(project, read.set(name, runnable));
  return runnable;
}

export async function startFlowRun(core: Core, request: StartRequest, actor: Actor): Promise<FlowRun> {
  const project = await shareLookup(request.project, () => findProject(core, request.project), core);
  if (request.key === undefined) return startAnew(core, project, request, actor);
  const storedKey = hashKey(actor, request.key);
  // A repeat is compared with the first one's copy of the flow, since the file may have changed or gone.
  const flowRun =
    (await startedWith(core, storedKey)) ??
    (await startAnew(core, project, { ...request, storedKey }, actor));
  const { args, problems } = inspectArguments(flowRun.flow, request.args);
  const source = await core.flowRuns.copies.source(flowRun.flowHash);
  if (
    flowRun.name !== request.flow ||
    flowRun.projectId !== project.id ||
    flowRun.state.base !== request.base ||
    !isDeepStrictEqual(flowRun.state.attachments, request.attachments) ||
    problems.length > 0 ||
    !isDeepStrictEqual(flowRun.state.args, maskArguments(await maskOf(core, project.id), args, source))
  ) {
    throw new Refusal(
      "invalid",
      `This idempotency key already started flow run ${flowRun.id}, with another flow or other arguments.`,
    );
  }
  return flowRun;
}

async function startAnew(
  core: Core,
  project: Project,
  request: StartRequest,
  actor: Actor,
): Promise<FlowRun> {
  const runnable = flowToStart(core, project, request.flow);
  const { name, scope } = runnable;
  const args = checkArguments(runnable.flow, request.args);
  const { base } = request;
  if (base !== undefined) await checkBase(core, project, runnable.flow.workspace, base);
  const approval: Started["approval"] = request.asker
    ? {
        question: `${request.asker} asks to start ${name}.`,
        detail: { type: "start", flow: name, scope, args },
      }
    : undefined;
  const { title, issue, hold } = request;
  const after = request.after?.length ? await checkAfter(core, request.after, actor) : undefined;
  const backlog = hold ? { held: true as const } : after ? {} : turnIn(project, runnable.flow);
  const beginning = {
    projectId: project.id,
    runnable,
    input: { args, approval, base, title, issue, after, backlog, attachments: request.attachments },
    key: request.storedKey,
  };
  const flowRun = await beginFlowRun(core, beginning, actor);
  return backlog && !hold ? readAfterAdvancing(core, flowRun.id) : flowRun;
}

async function startedWith(core: Core, startKey: string): Promise<FlowRun | undefined> {
  const row = await core.db.prisma.flowRun.findUnique({ where: { startKey }, select: { id: true } });
  return row ? core.flowRuns.read(row.id) : undefined;
}

/** The project for a fork or a follow-up of this flow run. */
export async function projectToContinueIn(core: Core, head: FlowRunHead): Promise<Project> {
  const project = await projectOf(core, head);
  if (!project.removedAt) return project;
  throw new Refusal("not_found", `The project ${project.name} has been removed. Add it again first.`);
}

/** What a fork or a follow-up keeps. If the first never left the backlog, the new one waits there in its place. */
export function inheritedFrom({ state: { base, title, issue, after, attachments, backlog } }: FlowRunHead) {
  return { base, title, issue, after, attachments, backlog: backlog && {} };
}

/** In a project with a limit, a start takes its turn in the backlog, unless its flow only asks questions. */
export function turnIn({ atOnce }: Project, { steps }: Flow): Started["backlog"] {
  return atOnce === null || steps.every(({ kind }) => kind === "ask" || kind === "set") ? undefined : {};
}

export type Beginning = {
  projectId: number;
  runnable: Omit<RunnableFlow, "scope">;
  input: Omit<Started, "type">;
  key?: string;
  /** Default: an ordinary start. */
  origin?: Origin;
  /** Where a child stands below its parent. */
  below?: Pick<FlowRunIdentity, "parentId" | "parentRunId" | "ancestors" | "isolated" | "startedBy">;
};

/** Starts a flow run on its own copy of the flow, with arguments that the caller has checked. */
export async function beginFlowRun(core: Core, beginning: Beginning, actor: Actor): Promise<FlowRun> {
  const { key } = beginning;
  const flowRun = (await beginOnce(core, beginning, actor)) ?? (await startedWith(core, key ?? ""));
  if (!flowRun) throw new Error(`No flow run has the start key ${key}`);
  return flowRun;
}

function masked(mask: Mask, input: Beginning["input"], source: string): Beginning["input"] {
  const { title, approval } = input;
  const args = maskArguments(mask, input.args, source);
  const asked =
    approval?.detail.type === "start" ? { ...approval, detail: { ...approval.detail, args } } : approval;
  return { ...input, args, ...(title && { title: mask.text(title) }), ...(asked && { approval: asked }) };
}

/** The same, but returns undefined if a flow run already has the key. */
export async function beginOnce(
  core: Core,
  { projectId, runnable, input: given, key, below, origin = { type: "start" } }: Beginning,
  actor: Actor,
): Promise<FlowRun | undefined> {
  // A child's arguments come from its parent's, and from results, which are masked already.
  const input = below ? given : masked(await maskOf(core, projectId), given, runnable.source);
  const { hash: flowHash, flow } = await core.flowRuns.copies.save(
    runnable.source,
    bindArguments(runnable.flow, input.args),
  );
  const startedBy = actor.kind === "person" ? actor.id : null;
  const top = { parentId: null, parentRunId: null, ancestors: [], isolated: false, startedBy };
  const identity = { projectId, name: runnable.name, origin, flow, flowHash, ...(below ?? top) };
  const commit = await core.flowRuns.start({
    identity,
    input: { type: "started", ...input },
    actor,
    key: key ?? null,
  });
  return commit?.flowRun;
}
