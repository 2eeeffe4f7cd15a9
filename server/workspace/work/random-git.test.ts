import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addProject, createRepository, createStore, open, sh, testIdentity } from "../../../test/git.ts";
import { readDiff } from "../read-diff.ts";
import { refreshWorktree } from "../worktrees/refresh-worktree.ts";
import { snapshot } from "./find-work.ts";
import { saveWork, UnclearWork } from "./save-work.ts";

// Steps write only `shared` and files named `step-…`. The only other change open to them is to bring in a commit of
// `release` or `topic`, and then it is theirs.
const commands = [
  "echo $N > step-$N",
  "echo $N > shared",
  "echo $N > shared; git commit -am $N",
  "echo $N > step-$N; git add step-$N; git commit -m $N",
  ...["v1", "release", "topic", "main", "-b side-$N", "--detach", "$BRANCH"].map(
    (to) => `git checkout ${to}`,
  ),
  ...["HEAD~", "v1", "main"].map((to) => `git reset --hard ${to}`),
  "git stash -u",
  "git stash pop",
  "git stash clear",
  ...["merge", "rebase", "cherry-pick"].flatMap((verb) => [
    `git ${verb} release`,
    `git ${verb} topic`,
    `git ${verb} --abort`,
  ]),
  "git rebase main",
  "git bisect start HEAD v1",
  "git bisect reset",
  "git branch -f main v1; git branch -D topic; git tag -d v1",
  "git reflog expire --expire=now --all; git gc --prune=now",
  // Killed while it holds the index's lock, and half-way through a rebase.
  "echo $N > shared; GIT_EDITOR='kill -9 $PPID #' git commit -a",
  "GIT_SEQUENCE_EDITOR=: git rebase -i --exec 'kill -9 $PPID' v1",
];

const events = fc.array(
  fc.oneof({ arbitrary: fc.constantFrom(...commands), weight: 5 }, fc.constant("wait")),
  { minLength: 4, maxLength: 7 },
);

test("whatever git commands steps run, the user's repository keeps its state and gets only their changes", {
  timeout: 300_000,
}, async () => {
  const store = await createStore();
  const project = await addProject(store, createRepository({ shared: "start\n", old: "" }));
  const user = (script) => sh(project.path, script);
  user(`git tag v1; git switch -c release; echo release > shared; git commit -am Release; git switch main
    git rm old; touch newer; git add newer; git commit -m Newer
    git switch -c topic; touch topic; git add topic; git commit -m Topic; git switch main
    echo stashed > newer; git stash; echo typing > shared; touch staged; git add staged`);
  const usersState = () =>
    user(`git --no-optional-locks status --porcelain --branch; cat shared .git/config; git stash list --format=%H
      git for-each-ref | grep -v refs/heads/needs-you/`);
  const before = usersState();
  const outcomes = new Set();
  let id = 0;

  const property = fc.asyncProperty(events, async (script) => {
    const flowRunId = ++id;
    const { path, branch } = await open(store, project, flowRunId);
    async function saveAndCheck(provisional) {
      const work = await saveWork(store, flowRunId, { message: "Left over", provisional }).catch((error) => {
        if (!(error instanceof UnclearWork)) throw error;
      });
      outcomes.add(work ? "saved" : "asked");
      expect(usersState()).toBe(before);
      const ranOn = (name) =>
        script.some((command) => new RegExp(`(merge|rebase|cherry-pick) ${name}`).test(command));
      const changes = user(
        `git log --format= --name-status --no-renames --cc ${branch} --not main release topic`,
      );
      for (const line of changes.split("\n").filter(Boolean)) {
        // A rebase copies the user's own commit, and a cherry-pick that of `topic`.
        const copied = ranOn("(release|topic)") || script.some((command) => command.includes("rebase -i"));
        expect(line).toMatch(
          copied ? /\t(shared|step-\d+)$|^A\t(topic|newer)$|^D\told$/ : /\t(shared|step-\d+)$/,
        );
      }
      if (!ranOn("topic")) expect(user(`git ls-tree --name-only ${branch}`)).not.toContain("topic");
      expect(user(`git show ${branch}:shared`)).not.toContain("<<<<<<<");
      const shown = (await readDiff(store, flowRunId)).files.map((file) => file.path);
      if (work) expect(shown.join("\n")).toBe(user(`git diff --name-only main...${branch}`));
      if (work) expect(user(`git show ${branch}:shared`)).toBe(sh(path, "cat shared"));
    }

    for (const [index, command] of script.entries()) {
      if (command === "wait") await saveAndCheck(true);
      else {
        await refreshWorktree(store, flowRunId, { alone: true });
        const env = { ...process.env, ...testIdentity, GIT_EDITOR: ":", N: String(index), BRANCH: branch };
        spawnSync("sh", ["-c", command], { cwd: path, env });
        await snapshot(store, flowRunId, { alone: true });
      }
    }
    await saveAndCheck(false);
  });
  const { GIT_RUNS = 15, GIT_SEED = 15 } = process.env;
  await fc.assert(property, { seed: Number(GIT_SEED), numRuns: Number(GIT_RUNS), endOnFailure: true });
  expect(outcomes).toEqual(new Set(["saved", "asked"]));
});
