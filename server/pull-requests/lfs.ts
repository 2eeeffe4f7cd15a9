import { messageOf, Refusal } from "../errors.ts";
import { counted } from "../text/counted.ts";
import type { Remote } from "./remote.ts";

// A pointer is a file of under 1,024 bytes that starts with this line.
const countPointers = `
git rev-list --objects --no-object-names --filter=combine:blob:limit=1024+object:type=blob --filter-provided-objects \\
  $1 --not --remotes > small-files
git cat-file --batch < small-files | grep -acx 'version https://git-lfs.github.com/spec/v1' || [ $? = 1 ]`;

const otherServer = `git config --blob $1:.lfsconfig --get-regexp '^(lfs[.](push)?url|remote[.].*[.]lfs(push)?url)$' || true`;

/** Uploads the Git LFS objects that the new commits point to, as the hook of Git LFS does before a push. */
export async function pushLfsObjects(
  remote: Remote,
  commit: string,
  record: (message: string) => Promise<void>,
): Promise<void> {
  const count = Number(await remote.run(countPointers, commit));
  if (count === 0) return;
  const files = counted(count, "Git LFS file");
  const refuse = (why: string) =>
    new Refusal("conflict", `The branch was not pushed. It adds ${files}, ${why}`);

  const addresses = (await remote.run(otherServer, commit)).split("\n").filter(Boolean);
  if (addresses.some((line) => line.split(" ")[1]?.replace(/\/$/, "") !== remote.lfsUrl))
    throw refuse(
      "and .lfsconfig names another server than the forge, for which there is no token. Push the branch yourself.",
    );
  await remote.run("git lfs version").catch(() => {
    throw refuse("and git-lfs is not installed on the server. Install it, and retry.");
  });
  await record(`began to upload ${files}`);
  await remote
    .run("git update-ref refs/heads/work $1; git lfs push forge work >&2", commit)
    .catch((error) => {
      throw refuse(`and the upload failed. ${messageOf(error)}`);
    });
}
