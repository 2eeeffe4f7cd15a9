import { z } from "zod";
import { Refusal } from "../../errors.ts";
import type { Json } from "../../flows/json.ts";
import { parseFlow } from "../../flows/parse-flow.ts";
import { promptsFrom } from "../../flows/prompt-files.ts";
import { formatProblem } from "../../flows/yaml/problem.ts";
import { changedFiles } from "../../workspace/changes.ts";
import type { Evidence } from "../evidence.ts";
import { fileIn, restoreFile, snapshotOf, worktreeOf } from "../flow-in-git.ts";
import type { Improvement } from "../improvement.ts";
import { applyProposal, proposalSchema } from "../proposal.ts";
import { checkedSource } from "../replay/replay-flow-runs.ts";
import { matchProblems } from "./check-match.ts";
import { proposalProblems } from "./check-proposal.ts";
import { replayEdit } from "./check-replay.ts";
import { safetyProblems } from "./check-safety.ts";

/** A gate that passes a document seals it. */
type Verdict = { problems: string[]; seal?: string };

const flowIn = ({ flow, prompts }: Evidence, source: string) =>
  checkedSource(flow, source, promptsFrom(prompts));

/** The sealed documents, with the flow as it was, as proposed and as edited. */
async function unsealAll(improvement: Improvement) {
  const evidence = await improvement.unseal("evidence");
  const proposal = await improvement.unseal("proposal");
  const edit = await improvement.unseal("edit");
  const [original, edited] = [flowIn(evidence, evidence.source), flowIn(evidence, edit.source)];
  const proposed = applyProposal(evidence, proposal).flow ?? original;
  return { evidence, proposal, edit, original, proposed, edited };
}

async function checkProposal(improvement: Improvement, given: Json | undefined): Promise<Verdict> {
  const evidence = await improvement.unseal("evidence");
  const { data: proposal, error } = proposalSchema.safeParse(given);
  if (!proposal) return { problems: [z.prettifyError(error)] };
  const problems = proposalProblems(evidence, flowIn(evidence, evidence.source), proposal);
  if (problems.length > 0) return { problems };
  // Each proposal is applied to the file as it was, and not on top of an earlier one.
  const { core, flowRunId } = improvement;
  await restoreFile(core, await worktreeOf(core, flowRunId), evidence.start, evidence.git_path);
  return { problems, seal: await improvement.seal("proposal", proposal) };
}

async function checkFiles(improvement: Improvement): Promise<Verdict> {
  const { core, flowRunId } = improvement;
  const { start, path, git_path, prompts } = await improvement.unseal("evidence");
  const worktree = await worktreeOf(core, flowRunId);
  const commit = await snapshotOf(core, worktree);
  const changed = await changedFiles(core, worktree.snapshotDir, start, commit);
  const problems = changed
    .filter((file) => file.path !== git_path || file.old_path !== null)
    .map((file) => `${file.old_path ?? file.path} was ${file.status}. Undo that: only ${path} may change.`);
  const source = await fileIn(core, worktree, commit, git_path);
  if (source === null) return { problems: [...problems, `${path} is gone, or is no plain file.`] };
  if (!changed.some((file) => file.path === git_path)) problems.push(`${path} has not changed.`);
  problems.push(
    ...parseFlow(source, promptsFrom(prompts)).errors.map((problem) => formatProblem(path, problem)),
  );
  return problems.length > 0
    ? { problems }
    : { problems, seal: await improvement.seal("edit", { source, commit }) };
}

export const gates = {
  proposal: checkProposal,
  files: checkFiles,
  async match(improvement) {
    const { original, proposed, edited } = await unsealAll(improvement);
    return { problems: matchProblems(original, proposed, edited) };
  },
  async safety(improvement) {
    const { original, edited } = await unsealAll(improvement);
    return { problems: safetyProblems(original, edited) };
  },
  async replay(improvement) {
    const { evidence, original, edited } = await unsealAll(improvement);
    return replayEdit(improvement, evidence, original, edited);
  },
} satisfies Record<string, (improvement: Improvement, proposal: Json | undefined) => Promise<Verdict>>;

export type Passed = Awaited<ReturnType<typeof passedImprovement>>;

/** For whatever shows, tries or publishes an edit: the gates hold even if a route or a person went past them. */
export async function passedImprovement(improvement: Improvement) {
  const documents = await unsealAll(improvement);
  const { evidence, original, proposed, edited } = documents;
  const { replays, problems } = await replayEdit(improvement, evidence, original, edited);
  problems.push(...matchProblems(original, proposed, edited), ...safetyProblems(original, edited));
  if (problems.length > 0)
    throw new Refusal("invalid", `the edit has not passed its gates\n${problems.join("\n")}`);
  return { ...documents, replays };
}
