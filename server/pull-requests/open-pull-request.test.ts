import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import which from "which";
import {
  addProject,
  createRepository,
  createStore,
  git,
  open,
  projectWith,
  save,
  sh,
  tempFolder,
  writeFiles,
} from "../../test/git.ts";
import { hasGitea, startGitea } from "../../test/gitea.ts";
import { startGitHub } from "../../test/github.ts";
import { describeWorkspace } from "../workspace/describe-workspace.ts";
import { openPullRequest } from "./open-pull-request.ts";

const running = {
  signal: new AbortController().signal,
  record: async () => {},
  checkForSecrets: async () => {},
};
const hasLfs = Boolean(which.sync("git-lfs", { nothrow: true }));

async function flowRunsIn(folder, forges) {
  const store = await createStore({ forges });
  const project = await addProject(store, folder);
  const work = async (flowRunId, files) => {
    const { path } = await open(store, project, flowRunId);
    writeFiles(path, files);
    return path;
  };
  return {
    store,
    work,
    publish: (flowRunId, more?) =>
      openPullRequest(store, { flowRunId, title: "Add it", ...running, ...more }),
  };
}

describe.runIf(hasGitea)("on Gitea", () => {
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  beforeAll(async () => {
    gitea = await startGitea();
    return gitea.stop;
  });

  test("a branch gets one pull request, however often and however many at once ask for it", async () => {
    const folder = createRepository();
    const hosted = await gitea.host(folder);
    const { store, work, publish } = await flowRunsIn(folder, gitea.forges);
    await work(1, { "a.txt": "one\n" });
    const results = await Promise.all([publish(1, { draft: true }), publish(1, { draft: true })]);
    expect(results.map((result) => result.status)).toEqual(["opened", "updated"]);
    expect(await hosted.pulls()).toMatchObject([{ draft: true }]);

    await work(1, { "a.txt": "two\n" });
    const { url } = await publish(1, { title: "Add it again", body: "Why", draft: false });
    expect(await hosted.pulls()).toMatchObject([
      {
        html_url: url,
        title: "Add it again",
        body: "Why",
        head: { ref: "needs-you/1" },
        base: { ref: "main" },
      },
    ]);
    expect(atob((await gitea.api(`${hosted.path}/contents/a.txt?ref=needs-you/1`)).content)).toBe("two\n");
    expect((await describeWorkspace(store, 1)).pull_request).toEqual({ number: 1, url });

    await gitea.api(`${hosted.path}/pulls/1`, { state: "closed" }, "PATCH");
    expect(await publish(1)).toMatchObject({ status: "closed", url });
    expect(await hosted.pulls()).toHaveLength(1);
  });

  test("a second publish keeps what a person changed, also after the repository is renamed", async () => {
    const folder = createRepository();
    const hosted = await gitea.host(folder);
    git(folder, "push", hosted.pushUrl, "main:release");
    const { work, publish } = await flowRunsIn(folder, gitea.forges);
    await work(1, { "a.txt": "one\n" });
    await publish(1, { body: "Why", draft: true });
    const theirs = { title: "Better", body: "Mine", base: "release" };
    await gitea.api(`${hosted.path}/pulls/1`, theirs, "PATCH");
    await gitea.api(hosted.path, { name: "renamed" }, "PATCH");
    const pulls = () => gitea.api("/repos/team/renamed/pulls?state=all");

    await work(1, { "a.txt": "two\n" });
    expect(await publish(1, { body: "Why", draft: true })).toMatchObject({ status: "updated" });
    expect(await pulls()).toMatchObject([{ ...theirs, base: { ref: "release" }, draft: false }]);
    await gitea.api("/repos/team/renamed/pulls/1", { title: "WIP: Better" }, "PATCH");
    await publish(1, { title: "New" });
    expect(await pulls()).toMatchObject([{ title: "WIP: New", body: "Mine" }]);
    await publish(1, { title: "New", draft: false });
    expect(await pulls()).toMatchObject([{ title: "New", draft: false }]);
  });

  test.runIf(hasLfs)("Git LFS objects are pushed, and a branch that lacks one is not", async () => {
    const folder = createRepository({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" });
    const hosted = await gitea.host(folder);
    git(folder, "lfs", "install", "--local", "--skip-repo");
    const { work, publish } = await flowRunsIn(folder, gitea.forges);
    await work(1, { "model.bin": "123456" });
    await publish(1);
    expect(await gitea.api(`${hosted.path}/media/model.bin?ref=needs-you/1`)).toBe(123456);

    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    await work(2, { "lost.bin": pointer });
    await expect(publish(2)).rejects.toThrow(/It adds 1 Git LFS file, and the upload failed.*aaaaaaaa/s);
    await work(3, { "other.bin": "1", ".lfsconfig": "[lfs]\nurl = https://lfs.invalid/shop\n" });
    await expect(publish(3)).rejects.toThrow(".lfsconfig names another server");
    expect(git(folder, "ls-remote", hosted.pushUrl, "needs-you/2", "needs-you/3")).toBe("");
  });

  test("a later pass on a fixed branch replaces the earlier one", async () => {
    const folder = createRepository();
    const hosted = await gitea.host(folder);
    const { work, publish } = await flowRunsIn(folder, gitea.forges);
    await work(1, { "first.txt": "" });
    await work(2, { "second.txt": "" });
    await Promise.all([1, 2].map((id) => publish(id, { branch: "self-improve/ship" })));
    expect(await hosted.pulls()).toMatchObject([{ head: { ref: "self-improve/ship" } }]);
    git(folder, "fetch", hosted.pushUrl, "self-improve/ship");
    expect(git(folder, "diff", "--name-only", "main", "FETCH_HEAD")).toBe("second.txt");
  });
});

describe("on a stand-in for GitHub", () => {
  async function onGitHub() {
    const folder = createRepository();
    const github = await startGitHub(folder);
    return { folder, github, ...(await flowRunsIn(folder, github.forges)) };
  }

  test("the work goes to the origin that the flow run began with, whatever its config says since", async () => {
    const { folder, github, store, work, publish } = await onGitHub();
    const path = await work(1, { "a.txt": "" });
    const elsewhere = tempFolder();
    git(elsewhere, "init", "--bare");
    git(path, "remote", "set-url", "origin", elsewhere);
    git(path, "config", `url.${elsewhere}.insteadOf`, `${github.forges["github.com"].api_url}/team/shop.git`);

    expect(await publish(1, { draft: true })).toMatchObject({ url: "https://github.com/team/shop/pull/1" });
    expect(github.pulls).toMatchObject([{ title: "Add it", base: "main", draft: true }]);
    expect(git(github.bare, "log", "--format=%s", "needs-you/1")).toBe("Add it\nStart");
    expect(git(elsewhere, "for-each-ref")).toBe("");
    expect(git(folder, "config", "--local", "--list")).not.toMatch(/ghp_|authorization/i);
    expect(readdirSync(store.dataDir).filter((name) => name.includes("push"))).toEqual([]);
  });

  test("a private commit on the base is not published, even if another remote has it", async () => {
    const { folder, github, work, publish } = await onGitHub();
    writeFiles(folder, { "private.txt": "" });
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Mine");
    git(folder, "update-ref", "refs/remotes/backup/main", "main");
    git(folder, "remote", "rename", "origin", "github");
    await work(1, { "a.txt": "" });
    await expect(publish(1)).rejects.toThrow(
      /1 commit that main on the forge does not have.* Mine\. Push main/,
    );
    expect(git(github.bare, "branch", "--list", "needs-you/*")).toBe("");

    git(folder, "push", github.bare, "main");
    const later = git(github.bare, "commit-tree", "-p", "main", "-m", "Later", "main^{tree}");
    git(github.bare, "update-ref", "refs/heads/main", later);
    await publish(1);
    expect(git(github.bare, "diff", "--name-only", "main...needs-you/1")).toBe("a.txt");
  });

  test("the command in the refusal leaves a private commit out", async () => {
    const { folder, github, work, publish } = await onGitHub();
    git(folder, "update-ref", "refs/remotes/origin/main", "main");
    writeFiles(folder, { "private.txt": "" });
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Mine");
    const path = await work(1, { "a.txt": "" });
    const { message } = await publish(1).catch((error) => error);
    git(path, ...message.match(/`git (.*)`/)[1].split(" "));
    await publish(1);
    expect(git(github.bare, "log", "--format=%s", "needs-you/1")).toBe("Add it\nStart");
    expect(git(github.bare, "ls-tree", "--name-only", "needs-you/1")).toBe("README.md\na.txt");
  });

  test("commits are published as they are, unless one holds a file that the diff does not show", async () => {
    const { folder, github, work, publish } = await onGitHub();
    const path = await work(1, {});
    const step = (...scripts) =>
      sh(path, scripts.map((script) => `${script}; git add -A; git commit -m Step`).join("\n"));
    const subjects = () => git(github.bare, "log", "--format=%s", "main..needs-you/1");
    step("echo one > a", "echo two >> a", "mv a b");
    await publish(1);
    expect(subjects()).toBe("Step\nStep\nStep");

    step("echo private > notes", "echo three >> b", "rm notes");
    await publish(1);
    step("echo private >> README.md", "git checkout main -- README.md; echo four >> b");
    await publish(1);
    expect(subjects()).toBe("Add it\nAdd it\nStep\nStep\nStep");
    expect(git(github.bare, "log", "--all", "--patch")).not.toContain("private");
    expect(git(github.bare, "show", "needs-you/1:b")).toBe("one\ntwo\nthree\nfour");
    expect(git(folder, "rev-parse", "needs-you/1")).toBe(git(github.bare, "rev-parse", "needs-you/1"));
  });

  test("where a person's commit deletes a file, they choose whether their commit is replaced", async () => {
    const { folder, github, store, work, publish } = await onGitHub();
    const path = await work(1, { "a.txt": "", notes: "private" });
    await save(store, 1);
    sh(folder, "git switch needs-you/1; git rm notes; git commit -m Mine; git switch main");
    const { message } = await publish(1).catch((error) => error);
    expect(message).toContain("earlier commits hold notes, which the diff does not show");
    sh(path, message.match(/`(git .*)`/)[1]);
    await publish(1);
    expect(git(github.bare, "log", "--format=%s", "--name-only", "main..needs-you/1")).toBe(
      "Add it\n\na.txt",
    );
  });

  test("a partial clone is pushed, also where the forge has moved on", async () => {
    const { folder, github } = await onGitHub();
    const commit = (text) => {
      writeFiles(folder, { "README.md": text });
      git(folder, "commit", "--all", "--message=More");
      git(folder, "push", github.bare, "main");
    };
    commit("Second");
    const clone = tempFolder();
    git(clone, "clone", "--filter=blob:none", `file://${github.bare}`, ".");
    git(clone, "remote", "set-url", "origin", "ssh://git@ssh.github.com:443/team/shop.git");
    const { work, publish } = await flowRunsIn(clone, github.forges);
    await work(1, { "a.txt": "" });
    commit("Third");
    expect(await publish(1)).toMatchObject({ status: "opened" });
    expect(git(github.bare, "diff", "--name-only", "main...needs-you/1")).toBe("a.txt");
  });

  test("work in a submodule keeps the pull request back until that work is pushed", async () => {
    const { folder, github, work, publish } = await onGitHub();
    const library = createRepository();
    const withFiles = ["-c", "protocol.file.allow=always", "submodule"];
    git(folder, ...withFiles, "add", library, "lib");
    git(folder, "commit", "--message=Add lib");
    git(folder, "push", github.bare, "main");
    const path = await work(1, {});
    git(path, ...withFiles, "update", "--init");
    writeFiles(path, { "lib/README.md": "Changed" });
    await expect(publish(1)).rejects.toThrow(/\blib\b/);
    git(join(path, "lib"), "commit", "--all", "--message=Change");
    await expect(publish(1)).rejects.toThrow(/\blib\b/);
    expect(git(github.bare, "branch", "--list", "needs-you/*")).toBe("");
    git(join(path, "lib"), "push", "origin", "HEAD:refs/heads/change");
    expect(await publish(1)).toMatchObject({ status: "opened" });
  });

  test("a repository that has moved gets the pull request, and only what the flow changes is sent again", async () => {
    const { github, work, publish } = await onGitHub();
    github.repository.full_name = "company/store";
    await work(1, { "a.txt": "" });
    expect(await publish(1, { draft: true })).toMatchObject({
      url: "https://github.com/company/store/pull/1",
    });
    Object.assign(github.pulls[0], { title: "Better", body: "Mine" });
    await publish(1, { draft: false });
    expect(github.pulls).toMatchObject([{ title: "Better", body: "Mine", draft: false }]);
  });

  test("a push that needs the workflow scope names it", async () => {
    const { github, work, publish } = await onGitHub();
    const said =
      "refusing to allow a Personal Access Token to create or update workflow `.github/workflows/ci.yml` without `workflow` scope";
    const hook = join(github.bare, "hooks/pre-receive");
    writeFileSync(hook, `#!/bin/sh\necho '${said}'\nexit 1`, { mode: 0o755 });
    await work(1, { ".github/workflows/ci.yml": "" });
    await expect(publish(1)).rejects.toThrow(
      "may not change .github/workflows/ci.yml. Give it the `workflow` scope",
    );
    rmSync(hook);
    expect(await publish(1)).toMatchObject({ status: "opened" });
  });

  test("commits of a branch that was never pushed are not published until it is", async () => {
    const { folder, github, work, publish } = await onGitHub();
    git(folder, "switch", "--create", "private");
    git(folder, "commit", "--allow-empty", "--message=Mine");
    await work(1, { "a.txt": "" });
    await expect(publish(1)).rejects.toThrow("Mine. Push private and retry");
    expect(git(github.bare, "branch", "--list", "needs-you/*")).toBe("");
    git(folder, "push", github.bare, "private");
    await expect(publish(1, { base: "main" })).rejects.toThrow("its diff does not show");
    await publish(1, { title: "Add it\n\nWith care" });
    expect(github.pulls).toMatchObject([{ base: "private", title: "Add it", body: "With care" }]);
  });

  test("losing a race with another server updates the winner's pull request", async () => {
    const { github, work, publish } = await onGitHub();
    await work(1, { "a.txt": "" });
    github.hooks.before = (route) => {
      if (route === "POST /pulls") github.open({ head: "needs-you/1", title: "Rival" });
    };
    await publish(1);
    expect(github.pulls).toMatchObject([{ title: "Add it" }]);
  });

  test("other people's commits on the forge are never overwritten", async () => {
    const { github, work, publish } = await onGitHub();
    git(github.bare, "branch", "needs-you/1");
    const path = await work(1, { "a.txt": "" });
    const { branch } = await publish(1);
    expect(branch).toMatch(/^needs-you\/1-\w{7}$/);
    git(path, "commit", "--amend", "--message=Amended");
    await publish(1);

    const review = git(github.bare, "commit-tree", "-p", branch, "-m", "Review", `${branch}^{tree}`);
    git(github.bare, "branch", "--force", branch, review);
    expect(await publish(1)).toMatchObject({ status: "updated" });
    await work(1, { "b.txt": "" });
    await expect(publish(1)).rejects.toThrow("Someone else has pushed");
    await expect(publish(1, { branch: "main" })).rejects.toThrow("cannot be main");
    expect(git(github.bare, "log", "--format=%s", branch)).toBe("Review\nAmended\nStart");
    expect(github.pulls).toHaveLength(1);
  });

  test("a refused token and a bad branch name are clear errors", async () => {
    const { store, work, publish } = await onGitHub();
    await work(1, { "a.txt": "" });
    await expect(publish(1, { branch: "a:b" })).rejects.toMatchObject({ code: "invalid" });
    store.settings().forges["github.com"].token = "expired";
    await expect(publish(1)).rejects.toThrow(/answered 401.*Check that the token/);
  });
});

test("with no forge the work stays on its branch, and with no work nothing is opened", async () => {
  const { store, project } = await projectWith();
  const { path } = await open(store, project, 1);
  const input = { flowRunId: 1, title: "Add it", ...running };
  expect(await openPullRequest(store, input)).toMatchObject({ status: "no_changes" });
  writeFiles(path, { "a.txt": "text" });
  expect(await openPullRequest(store, input)).toMatchObject({
    status: "no_forge",
    url: null,
    message: expect.stringContaining("git merge needs-you/1"),
    summary: "The repository has no origin, so the work stays on its branch.",
  });
  expect(git(project.path, "show", "needs-you/1:a.txt")).toBe("text");
});
