import { Refusal } from "../errors.ts";
import type { Connection } from "../forges/connect.ts";
import { ForgeError } from "../forges/forge-error.ts";
import type { Pull, PullFields, PullState } from "../forges/replies.ts";
import type { Store } from "../store/store.ts";
import { shorten } from "../text/shorten.ts";
import { updateWorkspace } from "../workspace/workspace.ts";
import { checkReviewed } from "./check-reviewed.ts";
import { pushLfsObjects } from "./lfs.ts";
import { type Remote, type SavedWorktree, withRemote } from "./remote.ts";

/** A field that is left out keeps its value on an open pull request. */
export type PublishRequest = Partial<PullFields> & {
  /** The number of the issue that merging it closes. */
  closes?: number;
  title: string;
  /** A fixed branch on the forge, whose contents this replaces. */
  branch?: string;
  signal: AbortSignal;
  /** Adds to the flow run's history, and throws if the run has been stopped. */
  record(message: string): Promise<void>;
  /** Sees the commits that would leave the server, and throws to keep them back. */
  checkForSecrets(commits: { gitDir: string; commit: string; published: string[] }): Promise<void>;
};

export type PullRequestResult = {
  /** `no_forge`, `no_changes` and `changed` have no pull request. */
  status: "opened" | "updated" | "closed" | "no_forge" | "no_changes" | "changed";
  url: string | null;
  number: number | null;
  branch: string;
  /** The outcome in a sentence or two. */
  message: string;
  /** The same without the merge command, where `message` has one. */
  summary?: string;
};

const FIRST_LOOK_MS = 5000;

type Publishing = {
  store: Store;
  connection: Connection;
  remote: Remote;
  work: SavedWorktree;
  request: PublishRequest;
};

/** The only place where a flow run's work leaves the server. */
export function publish(
  store: Store,
  connection: Connection,
  work: SavedWorktree,
  request: PublishRequest,
): Promise<PullRequestResult> {
  const { kind, api, defaultBranch } = connection;
  const { baseBranch, pullUrl, pullNumber } = work;
  return withRemote(store, work, connection, request.signal, async (remote) => {
    const branch = request.branch || (await ownRemoteBranch(remote, work));
    const open = await kind.findOpenPull(api, branch);
    if (!open && pullUrl && work.pushedBranch === branch && work.pushedCommit === work.commit) {
      const message = `This work already had a pull request, which was merged or closed: ${pullUrl}`;
      return { status: "closed", url: pullUrl, number: pullNumber, branch, message };
    }

    const given = fieldsOf(connection, request);
    const fields = open?.number === pullNumber ? changedSince(work.pullFields, given) : given;
    const base =
      fields.base ??
      open?.base ??
      (baseBranch && (await remote.tip(baseBranch)) ? baseBranch : defaultBranch);
    if (branch === base || branch === defaultBranch)
      throw new Refusal("invalid", `A pull request's branch cannot be ${branch}: that would overwrite it.`);

    const publishing = { store, connection, remote, work, request };
    await push(publishing, { branch, base, open });
    const { number, url } = open
      ? await update(publishing, open, fields)
      : await create(publishing, branch, base, fields);
    const pullFields = JSON.stringify({
      ...(number === pullNumber && JSON.parse(work.pullFields ?? "{}")),
      ...given,
    });
    await updateWorkspace(store, work.flowRunId, {
      pullNumber: number,
      pullUrl: url,
      pullFields,
      pullStatus: (fields.draft ?? open?.draft) ? "draft" : "open",
      pullNewsAt: new Date(),
      pullDueAt: new Date(Date.now() + FIRST_LOOK_MS),
    });
    await request.record(`${open ? "updated" : "opened"} ${url}`);
    return {
      status: open ? "updated" : "opened",
      url,
      number,
      branch,
      message: `${open ? "Updated" : "Opened"} ${url}`,
    };
  });
}

/** Pushes the work to its open pull request, and never opens another. */
export function pushToPull(
  store: Store,
  connection: Connection,
  work: SavedWorktree,
  request: PublishRequest,
  open: PullState,
) {
  return withRemote(store, work, connection, request.signal, (remote) =>
    push({ store, connection, remote, work, request }, { branch: open.branch, base: open.base, open }),
  );
}

/** "Closes #N" goes first in the body, so that truncation or an unclosed code block cannot hide it. */
const closing = ({ closes }: PublishRequest) => (closes ? `Closes #${closes}\n\n` : "");

function fieldsOf({ kind }: Connection, request: PublishRequest): Partial<PullFields> {
  const { title, base, draft } = request;
  const body = request.body === undefined ? undefined : closing(request) + request.body;
  return {
    title,
    ...(body !== undefined && { body: shorten(body, kind.maxBody, "\n\n(cut: the rest did not fit)") }),
    ...(base && { base }),
    ...(draft !== undefined && { draft }),
  };
}

/** Sending a field again with the same value could only undo what a person has changed since. */
function changedSince(sent: string | null, fields: Partial<PullFields>): Partial<PullFields> {
  const last = JSON.parse(sent ?? "{}");
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value !== last[name]));
}

/** Every check comes before the first byte is sent. */
async function push(
  { store, connection, remote, work, request }: Publishing,
  { branch, base, open }: { branch: string; base: string; open?: Pull },
): Promise<void> {
  const { flowRunId, commit } = work;
  const baseTip = await remote.fetch(base);
  if (!baseTip)
    throw new Refusal(
      "conflict",
      `${connection.forge.repository} has no branch ${base}. Push it, and retry.`,
    );
  const tip = await remote.fetch(branch);
  await checkReviewed(remote, work, base, open && tip ? [baseTip, tip] : [baseTip]);

  const pushed = {
    pushedBranch: branch,
    pushedCommit: commit,
    ...(!open && { pullUrl: null, pullNumber: null }),
  };
  if (tip === commit) return void (await updateWorkspace(store, flowRunId, pushed));
  // There is nothing new to push, and a reviewer has added commits.
  if (tip && commit === work.pushedCommit && (await remote.contains(tip, commit))) return;
  const mayReplace = request.branch ? !open || (await wasPushedHere(store, tip)) : tip === work.pushedCommit;
  if (tip && !mayReplace && !(await remote.contains(commit, tip))) {
    const advice = request.branch
      ? `Merge or close ${open?.url} first.`
      : `Pull that branch into ${work.root}, and retry.`;
    throw new Refusal(
      "conflict",
      `Someone else has pushed to ${branch}, and that work would be lost. ${advice}`,
    );
  }

  const published = work.pushedCommit ? [work.base, work.pushedCommit] : [work.base];
  await request.checkForSecrets({ gitDir: work.gitDir, commit, published });
  await updateWorkspace(store, flowRunId, { pushedBranch: branch });
  await pushLfsObjects(remote, commit, request.record);
  await request.record(`began to push ${branch} to ${connection.forge.host}`);
  await remote.push(commit, branch, tip);
  await updateWorkspace(store, flowRunId, pushed);
  await request.record(`pushed ${commit.slice(0, 7)} to ${branch}`);
}

/** The forge refuses a second pull request for a branch, so whoever loses a race updates the winner's. */
async function create(
  publishing: Publishing,
  branch: string,
  base: string,
  fields: Partial<PullFields>,
): Promise<Pull> {
  const { connection, request } = publishing;
  const { kind, api, forge } = connection;
  await request.record(`asked ${forge.host} to open a pull request`);
  try {
    return await kind.createPull(api, branch, {
      title: request.title,
      body: closing(request).trim(),
      draft: false,
      ...fields,
      base,
    });
  } catch (error) {
    const open = error instanceof ForgeError && (await kind.findOpenPull(api, branch));
    if (!open) throw error;
    return update(publishing, open, fields);
  }
}

async function update(
  { connection, request }: Publishing,
  pull: Pull,
  fields: Partial<PullFields>,
): Promise<Pull> {
  const names = Object.keys(fields);
  if (names.length === 0) return pull;
  await request.record(`asked ${connection.forge.host} to set the ${names.join(", ")} of ${pull.url}`);
  await connection.kind.updatePull(connection.api, pull, fields);
  return pull;
}

async function wasPushedHere({ db }: Store, pushedCommit: string | null): Promise<boolean> {
  return (await db.prisma.workspace.count({ where: { pushedCommit } })) > 0;
}

/** Another server's flow run of the same number may have taken the name on the forge. */
async function ownRemoteBranch(
  remote: Remote,
  { branch, pushedBranch, pullNumber, commit }: SavedWorktree,
): Promise<string> {
  if (pushedBranch && (pullNumber !== null || pushedBranch.startsWith(branch))) return pushedBranch;
  const tip = await remote.tip(branch);
  return tip === null || tip === commit ? branch : `${branch}-${commit.slice(0, 7)}`;
}

/** The step's result in a live trial, which continues as if the repository had no forge. */
export function notPushed({ branch }: { branch?: string | null }): PullRequestResult {
  const message = "This is a live trial, so nothing was pushed.";
  return { status: "no_forge", url: null, number: null, branch: branch ?? "", message };
}
