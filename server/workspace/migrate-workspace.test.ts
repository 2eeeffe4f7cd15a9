import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository, open, projectWith, save, sh } from "../../test/git.ts";
import { adoptWorkspaces } from "./adopt-workspaces.ts";
import { readDiff } from "./read-diff.ts";
import { removeWorktree } from "./worktrees/remove-worktree.ts";

/** What the first release ran to take a snapshot. */
const oldSnapshot = `
cp "$(git rev-parse --git-path index)" "$(git rev-parse --git-path scratch)"
export GIT_INDEX_FILE=$(git rev-parse --git-path scratch)
git add --all -- . :!.env
commit=$(git commit-tree -m "Needs You snapshot" -p HEAD $(git write-tree))
git update-ref refs/needs-you/snapshots/$commit $commit
rm $GIT_INDEX_FILE
echo $commit`;

test("a linked worktree of the first release goes on in place, and a removed one keeps its diff", async () => {
  const { store, project } = await projectWith({ a: "1\n" });
  const user = (script) => sh(project.path, script);
  const submodule = "git -c protocol.file.allow=always submodule --quiet";
  const base = user(`${submodule} add ${createRepository()} lib; git commit -qm Lib; git rev-parse HEAD`);
  user("echo mine > a; git stash");
  async function oldWorktree(flowRunId, stage, script) {
    const [root, branch] = [join(store.dataDir, `worktrees/shop-${flowRunId}`), `needs-you/${flowRunId}`];
    user(`git worktree add -b ${branch} ${root}`);
    const latest = sh(root, `(${script}) >/dev/null; ${oldSnapshot}`);
    const gitDir = join(project.path, ".git");
    const data = {
      kind: "worktree",
      path: root,
      root,
      gitDir,
      branch,
      baseBranch: "main",
      base,
      start: base,
    };
    await store.db.prisma.workspace.create({ data: { ...data, flowRunId, stage, latest } });
    return root;
  }
  const root = await oldWorktree(
    1,
    "ready",
    `${submodule} update --init; echo hush > .env
    GIT_INDEX_FILE=$(git rev-parse --git-path needs-you-set-up) git update-index --add .env
    touch committed; git add committed; git commit -m Step; echo stashed > a; git stash
    touch staged untracked; git add staged`,
  );
  user(`git worktree remove ${await oldWorktree(2, "removed", "touch old; git add old; git commit -m Old")}`);

  await adoptWorkspaces(store);
  user("git gc --prune=now");
  const changed = async (id) => (await readDiff(store, id)).files.map((file) => file.path);
  expect([await changed(1), await changed(2)]).toEqual([["committed", "staged", "untracked"], ["old"]]);
  expect(user("git worktree list | wc -l; git for-each-ref refs/needs-you").trim()).toBe("1");

  expect(await open(store, project, 1)).toMatchObject({ path: root });
  expect(
    sh(root, "git status --porcelain; git stash list | wc -l | tr -d ' '; git -C lib log --format=%s"),
  ).toBe("A  staged\n?? untracked\n1\nStart");
  sh(root, "git stash pop; git add -A");
  await save(store, 1);
  expect(user("git switch -q needs-you/1; git diff --name-only main")).toBe(
    "a\ncommitted\nstaged\nuntracked",
  );
  expect(await removeWorktree(store, 1)).toBe(true);
});
