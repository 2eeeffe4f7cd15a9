import { join } from "node:path";
import { messageOf, Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { sharedCalls } from "../../shared-calls.ts";
import { oneLine } from "../../text/shorten.ts";
import { cacheByFiles } from "../git/file-stamps.ts";
import type { Repository } from "../git/find-repository.ts";
import { gitScript, isAncestor } from "../git/git.ts";
import type { ProjectRefs } from "../git/mirror.ts";
import { inProject } from "../workspace.ts";

/** The commit that a flow run starts from, and the branch that its work is meant for. */
export type Base = { commit: string; branch: string | null };

const FETCH_LIMIT_MS = 15_000;

/** A branch comes before a tag of the same name. One that only a remote has is found as `git switch` finds it. */
const lookUp = `
for name in "refs/heads/$1" "refs/tags/$1" "refs/remotes/$1" "$1" "refs/remotes/origin/$1"; do
  commit=$(git rev-parse --quiet --verify --end-of-options "$name^{commit}") || continue
  echo $commit $(git rev-parse --verify --symbolic-full-name --end-of-options "$name")
  break
done`;

/** Finds the branch, tag or commit that a start names. */
export async function findBase(store: DataFolder, { root }: Repository, name: string): Promise<Base> {
  const found = /^[^\s^:]/.test(name) ? await gitScript({ store, cwd: root }, lookUp, name) : "";
  const [commit, ref = ""] = found.split(" ");
  if (!commit)
    throw new Refusal("invalid", `There is no branch, tag or commit "${oneLine(name, 100)}" in ${root}.`);
  return { commit, branch: /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1] ?? null };
}

/** The checkout's commit, or its branch's upstream where that is simply ahead. */
export async function defaultBase(
  store: DataFolder,
  repository: Pick<Repository, "gitDir" | "branch"> & { head: string },
  note: (text: string) => void,
): Promise<Base> {
  const { head, branch } = repository;
  if (!branch) return { commit: head, branch };
  const { commit, name, problem } = await fetchUpstream(store, repository, branch);
  if (problem) note(`Could not fetch ${name}, so the work starts from what the project has. ${problem}`);
  if (!commit || commit === head || !(await isAncestor(inProject(store, repository), head, commit)))
    return { commit: head, branch };
  note(`The work starts from ${name}, which is ahead of your ${branch}.`);
  return { commit, branch };
}

/** What `defaultBase` returns unless the remote has new commits. It fetches nothing. */
export async function likelyBase(
  store: DataFolder,
  repository: Repository & { head: string },
  refs: ProjectRefs,
) {
  const { head, branch } = repository;
  const upstream = refs.get(`refs/heads/${branch}`)?.upstream;
  const commit = upstream?.startsWith("refs/remotes/") && refs.get(upstream)?.commit;
  return commit && (await isAncestor(inProject(store, repository), head, commit)) ? commit : head;
}

type Upstream = { name?: string; commit?: string; problem?: string };

const shareFetch = sharedCalls<Upstream>();
const upstreams = cacheByFiles<string>(10 * 60_000);

/** Updates a branch's remote-tracking branch, and nothing else. Callers that come together share one fetch. */
export function fetchUpstream(
  store: DataFolder,
  project: { gitDir: string },
  branch: string,
): Promise<Upstream> {
  return shareFetch(`${project.gitDir} ${branch}`, () => fetchNow(store, project, branch));
}

async function fetchNow(store: DataFolder, project: { gitDir: string }, branch: string): Promise<Upstream> {
  const place = inProject(store, project);
  const list = `git for-each-ref --format='%(upstream) %(upstream:short) %(upstream:remotename) %(upstream:remoteref)' "refs/heads/$1"`;
  const files = () => [join(project.gitDir, "config"), join(project.gitDir, "refs/heads", branch)];
  const upstream = await upstreams(
    `${project.gitDir} ${branch}`,
    () => gitScript(place, list, branch),
    files,
  );
  const [ref = "", name, remote = "", remoteRef = ""] = upstream.split(" ");
  if (!ref.startsWith("refs/remotes/")) return {};
  const fetch = `git fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules -- "$1" "+$2:$3"`;
  const signal = AbortSignal.timeout(FETCH_LIMIT_MS);
  const problem = await gitScript({ ...place, signal }, fetch, remote, remoteRef, ref).then(
    () => undefined,
    (error) => (signal.aborted ? "The remote did not answer." : oneLine(messageOf(error), 300)),
  );
  return { name, problem, commit: await gitScript(place, 'git rev-parse --quiet --verify "$1" || :', ref) };
}

/** Where the base branch stands now, in the project and on its remote. */
export function baseTips(refs: ProjectRefs | undefined, branch: string | null): string[] {
  if (!refs || !branch) return [];
  const local = refs.get(`refs/heads/${branch}`);
  const tips = [local, refs.get(local?.upstream || `refs/remotes/origin/${branch}`)];
  return [...new Set(tips.flatMap((tip) => tip?.commit ?? []))];
}

const fetchMissing = `
remote=$(git config --get-regexp '^remote[.].*[.]promisor$' true | sed -n '1s/^remote[.]\\(.*\\)[.]promisor .*/\\1/p')
if [ -n "$remote" ] && [ "$(git config --bool core.sparseCheckout)" != true ]; then
  missing=$(git rev-list --objects --no-walk --missing=print $1 | sed -n 's/^?//p')
  [ -z "$missing" ] || echo "$missing" | git -c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags \\
    --no-write-fetch-head --recurse-submodules=no --filter=blob:none --stdin -- "$remote"
fi
# If this fails, the checkout names the file that is missing.
if git grep --quiet filter=lfs $1 -- ':(glob)**/.gitattributes'; then
  git lfs fetch "$(git remote | grep -x origin || git remote | head -n 1)" $1 || :
fi`;

/** A partial clone, and Git LFS, have only the files that were checked out. The sandbox has no way to get others. */
export async function fetchFiles(
  store: DataFolder,
  project: { gitDir: string },
  commit: string,
): Promise<void> {
  await gitScript(inProject(store, project), fetchMissing, commit);
}
