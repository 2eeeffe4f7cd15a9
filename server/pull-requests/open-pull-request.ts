import { Refusal } from "../errors.ts";
import { connect } from "../forges/connect.ts";
import type { Store } from "../store/store.ts";
import { shorten } from "../text/shorten.ts";
import { untilAborted } from "../until-aborted.ts";
import { changedFiles } from "../workspace/changes.ts";
import { mergeCommand } from "../workspace/describe-workspace.ts";
import { git } from "../workspace/git/git.ts";
import { inTurn } from "../workspace/in-turn.ts";
import { saveWork } from "../workspace/work/save-work.ts";
import { findWorkspace, isWorktree, type Worktree } from "../workspace/workspace.ts";
import { type PublishRequest, type PullRequestResult, publish } from "./publish.ts";
import { forgeOf } from "./workspace-forge.ts";

export type PullRequestInput = PublishRequest & {
  flowRunId: number;
  /** Nothing is published unless the work is exactly the tree that this step left. */
  unchangedSince?: { step: string; tree: string | null };
  /** Sees the very commit that would be pushed, and throws to keep it back. */
  vet?(commit: string): Promise<void>;
};

const MAX_TITLE = 250;

/** Commits the flow run's work, pushes it, and opens its pull request or updates the one that is open. */
export function openPullRequest(store: Store, input: PullRequestInput): Promise<PullRequestResult> {
  // The turn may be another flow run's, on a slow forge.
  return untilAborted(input.signal, () =>
    inTurn(`pull request ${input.branch || input.flowRunId}`, () => saveAndPublish(store, input)),
  );
}

async function saveAndPublish(store: Store, input: PullRequestInput): Promise<PullRequestResult> {
  const workspace = await findWorkspace(store, input.flowRunId);
  const text = splitTitle(input);
  if (!isWorktree(workspace)) {
    throw new Refusal(
      "invalid",
      "A pull request needs a branch of its own. Run this flow in a git repository, without `workspace: project`.",
    );
  }
  for (const name of [input.branch, input.base]) if (name) await checkBranchName(store, workspace, name);
  const { origin: address, gitDir } = workspace;
  const forge = await forgeOf(store, workspace);
  input.signal.throwIfAborted();
  const work = await saveWork(store, input.flowRunId, {
    message: text.title,
    publishing: Boolean(forge),
    signal: input.signal,
  });
  const { commit, base, branch } = work;
  await input.vet?.(commit);

  const none = { url: null, number: null, branch };
  if (input.unchangedSince && input.unchangedSince.tree !== work.tree) {
    const message = `Nothing was published, because the files have changed since ${input.unchangedSince.step} ran.`;
    return { ...none, status: "changed", message };
  }
  if (!workspace.pullUrl && (await changedFiles(store, gitDir, base, commit)).length === 0)
    return {
      ...none,
      status: "no_changes",
      message: "Nothing changed, so there is no pull request to open.",
    };
  if (forge)
    return publish(
      store,
      await connect(forge, input.signal),
      { ...workspace, ...work },
      { ...input, ...text },
    );
  const why = address ? `No forge is set up for ${address}` : "The repository has no origin";
  const summary = `${why}, so the work stays on its branch.`;
  const message = `${summary} To take it, run \`${mergeCommand({ ...workspace, branch })}\` in the project.`;
  return { ...none, status: "no_forge", message, summary };
}

/** Without a body, what does not fit into the title becomes the body. */
function splitTitle({ title: given, body }: PullRequestInput): { title: string; body?: string } {
  const [headline = "", ...rest] = given.trim().split(/\r?\n/);
  const title = shorten(headline, MAX_TITLE);
  if (!title) throw new Refusal("invalid", "A pull request needs a title.");
  return { title, body: body ?? ((title === headline ? rest.join("\n") : given).trim() || undefined) };
}

async function checkBranchName(store: Store, { gitDir }: Worktree, name: string): Promise<void> {
  await git({ store, cwd: gitDir }, "check-ref-format", `refs/heads/${name}`).catch(() => {
    throw new Refusal("invalid", `"${name}" is not a name that git allows for a branch.`);
  });
}
