import { basename, join, relative } from "node:path";
import { Refusal } from "../errors.ts";
import type { Core } from "../flow-runs/core.ts";
import { filesNamed, folderOf, validFlow } from "../flows/catalog.ts";
import { parseFlow } from "../flows/parse-flow.ts";
import { saveFlow } from "../flows/save-flow.ts";
import { lastState } from "../workspace/snapshot.ts";
import { describeFlowRuns, type Evidence } from "./evidence.ts";
import { flowChanges } from "./flow-changes.ts";
import { fileIn, worktreeOf } from "./flow-in-git.ts";
import { claimFlow, sealOf } from "./improvement.ts";
import { type FlowQuery, observeFlow } from "./insights.ts";

type Observed = { evidence: Evidence | null; seal: string | null; message: string };

/** Collects and seals the evidence on a flow. Without evidence, `message` says why there is nothing to do. */
export async function observe(
  core: Core,
  flowRunId: number,
  query: FlowQuery,
  openWorkspace: () => Promise<unknown>,
): Promise<Observed> {
  const { name } = query;
  const { project, entry, digests, ranking, message } = await observeFlow(core, query);
  const flow = validFlow(entry);
  const [first] = ranking;
  if (!first) return { evidence: null, seal: null, message: String(message) };
  if (!flow.steps.some(({ kind }) => kind === "prompt"))
    return {
      evidence: null,
      seal: null,
      message: `${name} has no prompt step, and an improvement edits a prompt.`,
    };

  await claimFlow(core, flowRunId, project.id, name);
  await openWorkspace();
  const worktree = await worktreeOf(core, flowRunId);
  const inWorktree = { projectDir: worktree.path, dataDir: core.dataDir };
  const folder = folderOf(inWorktree, "project");
  const copied_from = entry.scope === "project" ? null : entry.scope;
  if (copied_from && filesNamed(folder, name).length === 0)
    saveFlow(inWorktree, { name, scope: "project", source: entry.source, replaces: null });

  const file = join(folder.path, copied_from ? `${name}.yaml` : basename(entry.path));
  const [path, git_path] = [relative(worktree.path, file), relative(worktree.root, file)];
  const start = await lastState(core, worktree);
  const source = await fileIn(core, worktree, start, git_path);
  const committed = source === null ? null : parseFlow(source).flow;
  if (source === null || !committed || flowChanges(flow, committed).length > 0) {
    throw new Refusal(
      "invalid",
      `${path} is not committed as it runs now, or git ignores it. Commit it, so that a pull request can change it.`,
    );
  }

  const flow_runs = await describeFlowRuns(core, digests);
  const evidence: Evidence = { flow: name, path, git_path, source, copied_from, start, ranking, flow_runs };
  const text = JSON.stringify(evidence);
  await core.db.prisma.improvement.update({ where: { flowRunId }, data: { evidence: text } });
  return {
    evidence,
    seal: sealOf(text),
    message: `${first.step} ranks first: ${first.signal}, ${first.leverage}.`,
  };
}
