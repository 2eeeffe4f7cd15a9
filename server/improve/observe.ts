import { basename, join, relative } from "node:path";
import { Refusal } from "../errors.ts";
import type { OperationContext } from "../flow-runs/operation.ts";
import { filesNamed, folderOf, validFlow } from "../flows/catalog.ts";
import { parseFlow } from "../flows/parse-flow.ts";
import { promptsFrom, promptsOf } from "../flows/prompt-files.ts";
import { saveFlow } from "../flows/save-flow.ts";
import type { Core } from "../store/core.ts";
import type { Digest } from "./digest.ts";
import { describeFlowRuns, type Evidence } from "./evidence.ts";
import { flowChanges } from "./flow-changes.ts";
import { fileIn, snapshotOf, worktreeOf } from "./flow-in-git.ts";
import { claimFlow, sealOf } from "./improvement.ts";
import { type FlowQuery, observeFlow } from "./insights.ts";
import { SET_UP } from "./signals.ts";

type Observed = { evidence: Evidence | null; seal: string | null; message: string };

const nothingToDo = (message: string): Observed => ({ evidence: null, seal: null, message });

/** Collects and seals the evidence on a flow. Without evidence, `message` says why there is nothing to do. */
export async function observe(
  core: Core,
  flowRunId: number,
  query: FlowQuery,
  { workspace: openWorkspace, live: { signal } }: Pick<OperationContext, "workspace" | "live">,
): Promise<Observed> {
  const { name } = query;
  const { project, entry, digests, message, ...observed } = await observeFlow(core, query);
  // No edit to a flow can change the project's set-up.
  const ranking = observed.ranking.filter(({ step }) => step !== SET_UP);
  const flow = validFlow(entry);
  const prompts = promptsOf(flow);
  const [first] = ranking;
  if (!first) return nothingToDo(String(message));
  if (!flow.steps.some((step) => step.kind === "prompt" && !step.prompt_file))
    return nothingToDo(
      `${name} has no prompt step with its prompt in the flow file, and an improvement edits a prompt.`,
    );
  // A nightly schedule would pay for the same analysis, and bring the same card, every night.
  const isAutomatic = (await core.flowRuns.head(flowRunId)).startedBy === null;
  const earlier = isAutomatic && (await earlierPass(core, flowRunId, project.id, name, digests));
  if (earlier) return nothingToDo(`No flow run of ${name} has ended since flow run ${earlier} read them.`);

  signal.throwIfAborted();
  await claimFlow(core, flowRunId, project.id, name);
  await openWorkspace();
  const worktree = await worktreeOf(core, flowRunId);
  signal.throwIfAborted();
  const inWorktree = { projectDir: worktree.path, dataDir: core.dataDir };
  const folder = folderOf(inWorktree, "project");
  const copied_from = entry.scope === "project" ? null : entry.scope;
  if (copied_from && filesNamed(folder, name).length === 0)
    saveFlow(inWorktree, { name, scope: "project", source: entry.source, replaces: null });

  const file = join(folder.path, copied_from ? `${name}.yaml` : basename(entry.path));
  const [path, git_path] = [relative(worktree.path, file), relative(worktree.root, file)];
  const start = await snapshotOf(core, worktree);
  const source = await fileIn(core, worktree, start, git_path);
  const committed = source === null ? null : parseFlow(source, promptsFrom(prompts)).flow;
  if (source === null || !committed || flowChanges(flow, committed).length > 0) {
    throw new Refusal(
      "invalid",
      `${path} is not committed as it runs now, or git ignores it. Commit it, so that a pull request can change it.`,
    );
  }

  const flow_runs = await describeFlowRuns(core, digests);
  const evidence: Evidence = {
    flow: name,
    path,
    git_path,
    source,
    prompts,
    copied_from,
    start,
    ranking,
    flow_runs,
  };
  signal.throwIfAborted();
  const text = JSON.stringify(evidence);
  await core.db.prisma.improvement.update({ where: { flowRunId }, data: { evidence: text } });
  return {
    evidence,
    seal: sealOf(text),
    message: `${first.step} ranks first: ${first.signal}, ${first.leverage}.`,
  };
}

/** The last pass, if it has read the newest of these flow runs. */
async function earlierPass({ db }: Core, self: number, projectId: number, flow: string, [newest]: Digest[]) {
  const last = await db.prisma.improvement.findFirst({
    where: { projectId, flow, flowRunId: { not: self }, evidence: { not: "" } },
    orderBy: { flowRunId: "desc" },
  });
  const evidence: Evidence | undefined = last && JSON.parse(last.evidence);
  return evidence?.flow_runs.some(({ id }) => id === newest?.head.id) ? last?.flowRunId : undefined;
}
