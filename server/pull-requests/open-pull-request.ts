import { Refusal } from "../errors.ts";
import { type Forge, findForge } from "../forges/find-forge.ts";
import { createPull, defaultBranch, findOpenPull, type PullText, updatePull } from "../forges/forge-api.ts";
import type { Store } from "../store/store.ts";
import { shorten } from "../text/shorten.ts";
import { changedFiles } from "../workspace/changes.ts";
import { mergeCommand } from "../workspace/describe-workspace.ts";
import { git } from "../workspace/git.ts";
import { inTurn } from "../workspace/in-turn.ts";
import { findNestedWork } from "../workspace/nested-work.ts";
import { saveWork } from "../workspace/save-work.ts";
import { findWorkspace, isWorktree, updateWorkspace, type Worktree } from "../workspace/workspace.ts";
import { type Remote, withRemote } from "./remote.ts";
import { checkUnpushed } from "./unpushed-commits.ts";

export type PullRequestInput = {
  flowRunId: number;
  title: string;
  /** Default: what does not fit into the title. */
  body?: string;
  /** Default: the branch that the checkout was on if the forge has it, else the repository's default. */
  base?: string;
  draft?: boolean;
  /** A fixed branch on the forge, whose contents this replaces. */
  branch?: string;
  /** Sees the very commit that would be pushed, and throws to keep it back. */
  vet?(commit: string): Promise<void>;
};

export type PullRequestResult = {
  /** `no_forge` and `no_changes` have no pull request. */
  status: "opened" | "updated" | "closed" | "no_forge" | "no_changes";
  url: string | null;
  number: number | null;
  branch: string;
  /** The outcome in a sentence or two. */
  message: string;
};

// GitHub's limits, which are the tighter ones.
const MAX_TITLE = 250;
const MAX_BODY = 65_000;

/** Commits the flow run's work, pushes it, and opens its pull request or updates the one that is open. */
export function openPullRequest(store: Store, input: PullRequestInput): Promise<PullRequestResult> {
  return inTurn(`pull request ${input.branch || input.flowRunId}`, async () => {
    const workspace = await findWorkspace(store, input.flowRunId);
    const [headline = "", ...rest] = input.title.trim().split(/\r?\n/);
    const title = shorten(headline, MAX_TITLE);
    if (!title) throw new Refusal("invalid", "A pull request needs a title.");
    if (!isWorktree(workspace)) {
      throw new Refusal(
        "invalid",
        "A pull request needs a branch of its own. Run this flow in a git repository, without `workspace: project`.",
      );
    }
    for (const name of [input.branch, input.base]) if (name) await checkBranchName(store, workspace, name);
    const commit = await saveWork(store, workspace, title);
    await input.vet?.(commit);

    const body = input.body ?? (title === headline ? rest.join("\n") : input.title).trim();
    const result = await propose(store, workspace, commit, { ...input, title, body });
    const nested = await findNestedWork(store, workspace);
    if (nested.length > 0)
      result.message += ` The work in ${nested.join(", ")} belongs to another repository, and is only in ${workspace.root}.`;
    return result;
  });
}

async function propose(
  store: Store,
  workspace: Worktree,
  commit: string,
  input: PullRequestInput,
): Promise<PullRequestResult> {
  const { branch, origin, gitDir, base } = workspace;
  const none = { url: null, number: null, branch };
  if (!workspace.pullUrl && (await changedFiles(store, gitDir, base, commit)).length === 0)
    return {
      ...none,
      status: "no_changes",
      message: "Nothing changed, so there is no pull request to open.",
    };
  const forge = origin ? findForge(origin, store.settings().forges) : null;
  if (forge) return publish(store, forge, workspace, commit, input);
  const why = origin ? `No forge is set up for ${origin}` : "The repository has no origin";
  const message = `${why}, so the work stays on its branch. To take it, run \`${mergeCommand(workspace)}\` in the project.`;
  return { ...none, status: "no_forge", message };
}

async function publish(
  store: Store,
  forge: Forge,
  workspace: Worktree,
  commit: string,
  input: PullRequestInput,
): Promise<PullRequestResult> {
  const { flowRunId, baseBranch, pullUrl, pullNumber } = workspace;
  const main = await defaultBranch(forge);
  return withRemote(store, workspace, forge, async (remote) => {
    const base = input.base || (baseBranch && (await remote.tip(baseBranch)) ? baseBranch : main);
    const branch = input.branch || (await ownRemoteBranch(remote, workspace, commit));
    if (branch === base || branch === main) {
      throw new Refusal("invalid", `A pull request's branch cannot be ${branch}: that would overwrite it.`);
    }
    const open = await findOpenPull(forge, branch);
    if (!open && pullUrl && workspace.pushedBranch === branch && workspace.pushedCommit === commit) {
      const message = `This work already had a pull request, which was merged or closed: ${pullUrl}`;
      return { status: "closed", url: pullUrl, number: pullNumber, branch, message };
    }

    const unpushed = await checkUnpushed(store, remote, workspace, { commit, base });
    await updateWorkspace(store, flowRunId, { pushedBranch: branch });
    const tip = await remote.tip(branch);
    if (input.branch && open && tip && tip !== commit && !(await wasPushedHere(store, tip))) {
      throw new Refusal(
        "conflict",
        `Someone else has pushed to ${branch}, and that work would be lost. Merge or close ${open.html_url} first.`,
      );
    }
    // On the flow run's own branch, a commit that someone else pushed is never overwritten.
    if (tip !== commit)
      await remote.push(commit, branch, input.branch || tip === workspace.pushedCommit ? tip : null);

    const body = shorten(input.body ?? "", MAX_BODY, "\n\n(cut: the rest did not fit)");
    const text = { title: input.title, body, base, draft: input.draft ?? false };
    await updateWorkspace(store, flowRunId, {
      pushedCommit: commit,
      ...(!open && { pullUrl: null, pullNumber: null }),
    });
    const { number, html_url: url } = await (open
      ? updatePull(forge, open.number, text)
      : createOnce(forge, branch, text));
    await updateWorkspace(store, flowRunId, { pullNumber: number, pullUrl: url });
    return {
      status: open ? "updated" : "opened",
      url,
      number,
      branch,
      message: `${open ? "Updated" : "Opened"} ${url}${unpushed}`,
    };
  });
}

async function wasPushedHere({ db }: Store, pushedCommit: string): Promise<boolean> {
  return (await db.prisma.workspace.count({ where: { pushedCommit } })) > 0;
}

/** Another server's flow run of the same number may have taken the name on the forge. */
async function ownRemoteBranch(
  remote: Remote,
  { branch, pushedBranch }: Worktree,
  commit: string,
): Promise<string> {
  if (pushedBranch?.startsWith(branch)) return pushedBranch;
  const tip = await remote.tip(branch);
  return tip === null || tip === commit ? branch : `${branch}-${commit.slice(0, 7)}`;
}

/** The forge refuses a second pull request for a branch, so whoever loses a race updates the winner's. */
async function createOnce(forge: Forge, branch: string, text: PullText) {
  try {
    return await createPull(forge, branch, text);
  } catch (error) {
    const open = await findOpenPull(forge, branch);
    if (!open) throw error;
    return updatePull(forge, open.number, text);
  }
}

async function checkBranchName(store: Store, { gitDir }: Worktree, name: string): Promise<void> {
  await git({ store, cwd: gitDir }, "check-ref-format", `refs/heads/${name}`).catch(() => {
    throw new Refusal("invalid", `"${name}" is not a name that git allows for a branch.`);
  });
}
