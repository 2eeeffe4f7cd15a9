import type { Connection } from "./connect.ts";
import { ForgeError } from "./forge-error.ts";
import type { MergeMethod, MergeOutcome, PullState } from "./replies.ts";

/** Merges exactly `commit`, and never past branch protection. Calling it again after a crash gives the same outcome. */
export async function mergePull(
  { kind, api }: Connection,
  number: number,
  commit: string,
  method: MergeMethod,
): Promise<MergeOutcome> {
  const before = await kind.readPull(api, number);
  const known = outcomeOf(before, commit);
  if (known) return known;
  if (before.draft) return { status: "refused", reason: "The pull request is a draft." };
  // GitHub would let an admin's token through.
  if (before.mergeability === "blocked" || before.mergeability === "behind") {
    const lacks =
      before.mergeability === "behind" ? "an update from its base" : "required approvals or passing checks";
    return { status: "refused", reason: `Branch protection requires ${lacks}.` };
  }
  if (before.mergeability === "unknown")
    return { status: "try_again", reason: "The forge has not yet confirmed that it can be merged." };
  if (before.mergeability === "conflict") return { status: "refused", reason: "It conflicts with its base." };

  let reason = "The forge has not merged it yet. Try again.";
  try {
    await kind.requestMerge(api, number, commit, method);
  } catch (error) {
    if (!(error instanceof ForgeError) || ![405, 409, 422].includes(error.status)) throw error;
    reason = error.message;
  }
  const status = /try (the merge )?again/i.test(reason) ? "try_again" : "refused";
  return outcomeOf(await kind.readPull(api, number), commit) ?? { status, reason };
}

function outcomeOf(pull: PullState, commit: string): MergeOutcome | undefined {
  if (pull.commit !== commit)
    return { status: "moved", reason: `${pull.branch} is now at ${pull.commit.slice(0, 7)}.` };
  if (pull.state === "merged") return { status: "merged", commit: pull.mergeCommit ?? commit };
  return pull.state === "closed" ? { status: "refused", reason: "The pull request is closed." } : undefined;
}
