import { basename } from "node:path";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { shorten } from "../../text/shorten.ts";
import { untilAborted } from "../../until-aborted.ts";
import { gitScript } from "../git/git.ts";
import { named, readStatus, statusCommand } from "../git/status.ts";
import { inSharedTurn } from "../in-turn.ts";
import { ignoredOutput } from "../work/ignored-files.ts";
import { findWorkspace, inFiles, isInGit, isPresent } from "../workspace.ts";
import type { WorkspaceRequest } from "../workspace-request.ts";

const listFiles = `
git --no-optional-locks status --porcelain --ignored=matching --untracked-files=normal --ignore-submodules=dirty -- . :!.needs-you
[ ! -f "$(git rev-parse --show-cdup).gitmodules" ] || echo '!! submodules'`;

/** Of all that git ignores, what tests tend to need. */
const needed = /^(node_modules|\.?venv|vendor|\.env|submodules)$/;

/** What a project's folder has that no commit does. */
export async function findUncommitted(store: DataFolder, path: string, signal?: AbortSignal) {
  const lines = (await gitScript({ store, cwd: path, signal }, listFiles)).split("\n").filter(Boolean);
  const paths = (ignored: boolean) =>
    lines.flatMap((line) => (line.startsWith("!!") === ignored ? line.slice(3) : []));
  return { changed: paths(false), ignored: paths(true) };
}

/** Says in the log what a new worktree lacks, which is why tests that pass elsewhere may fail here. */
export async function noteLeftBehind(store: Store, request: WorkspaceRequest): Promise<void> {
  const { project, from, signal, log } = request;
  const note = (text: string) => log({ type: "note", text: `${text}\n` });
  if (from) return from.commit && !from.ownChangesOnly ? noteIgnored(store, from.flowRunId, note) : undefined;

  const { changed, ignored } = await untilAborted(signal, () =>
    inSharedTurn(`left behind ${project.path}`, "", () => findUncommitted(store, project.path)),
  );
  const listed = (paths: string[]) => shorten(paths.join(", "), 300);
  if (changed.length > 0)
    note(`The worktree starts from the last commit, without your changes to ${listed(changed)}.`);
  const lacking = ignored.filter((path) => needed.test(basename(path)));
  if (lacking.length > 0 && !project.setup?.trim())
    note(`The worktree has no ${listed(lacking)}. If steps need that, give the project a set-up command.`);
}

async function noteIgnored(store: Store, flowRunId: number, note: (text: string) => void): Promise<void> {
  const source = await findWorkspace(store, flowRunId);
  const lacks = `The worktree lacks the files of flow run ${flowRunId} that git ignores`;
  if (!isInGit(source) || !isPresent(source) || source.kind !== "worktree") return note(`${lacks}.`);
  const status = await readStatus(
    inFiles(store, source, { env: { GIT_OPTIONAL_LOCKS: "0" } }),
    statusCommand,
  );
  const paths = status.ignored.filter(
    (path) => ignoredOutput(source, { ...status, ignored: [path] }).length > 0,
  );
  if (paths.length > 0)
    note(`${lacks}: ${named(paths)}. To get them, run again from the step that made them.`);
}
