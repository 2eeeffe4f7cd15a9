import { readdirSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import {
  addProject,
  createRepository,
  createStore,
  git,
  open,
  projectWith,
  tempFolder,
  writeFiles,
} from "../../test/git.ts";
import { hasGitea, startGitea } from "../../test/gitea.ts";
import { startGitHub } from "../../test/github.ts";
import { findForge } from "../forges/find-forge.ts";
import { describeWorkspace } from "../workspace/describe-workspace.ts";
import { openPullRequest } from "./open-pull-request.ts";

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
    publish: (flowRunId, more?) => openPullRequest(store, { flowRunId, title: "Add it", ...more }),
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
    const { url } = await publish(1, { title: "Add it again", body: "Why" });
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

  test("the only remote serves under any name, and commits that were never pushed are mentioned", async () => {
    const { folder, work, publish } = await onGitHub();
    git(folder, "remote", "rename", "origin", "github");
    git(folder, "commit", "--allow-empty", "--message=Mine");
    await work(1, { "a.txt": "" });
    expect((await publish(1)).message).toMatch(/^Opened \S+ It also holds 1 commit that/);
  });

  test("commits of a branch that was never pushed are not published until it is", async () => {
    const { folder, github, work, publish } = await onGitHub();
    git(folder, "switch", "--create", "private");
    git(folder, "commit", "--allow-empty", "--message=Mine");
    await work(1, { "a.txt": "" });
    await expect(publish(1)).rejects.toThrow("had not pushed: Mine. Push private and retry");
    expect(git(github.bare, "branch", "--list", "needs-you/*")).toBe("");
    git(folder, "push", github.bare, "private");
    await publish(1, { title: "Add it\n\nWith care" });
    expect(github.pulls).toMatchObject([{ base: "private", title: "Add it", body: "With care" }]);
  });

  test("losing a race with another server updates the winner's pull request", async () => {
    const { github, work, publish } = await onGitHub();
    await work(1, { "a.txt": "" });
    github.hooks.afterList = () =>
      github.pulls.length === 0 && github.open({ head: "needs-you/1", title: "Rival" });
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
    await work(1, { "b.txt": "" });
    await expect(publish(1)).rejects.toThrow("rejected");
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
  const input = { flowRunId: 1, title: "Add it" };
  expect(await openPullRequest(store, input)).toMatchObject({ status: "no_changes" });
  writeFiles(path, { "a.txt": "text" });
  expect(await openPullRequest(store, input)).toMatchObject({
    status: "no_forge",
    url: null,
    message: expect.stringContaining("git merge needs-you/1"),
  });
  expect(git(project.path, "show", "needs-you/1:a.txt")).toBe("text");
});

test.each([
  ["git@github.com:a/b.git", "https://api.github.com/repos/a/b", "https://github.com/a/b.git"],
  ["http://GitHub.com/a/b.js/", "https://api.github.com/repos/a/b.js", "https://github.com/a/b.js.git"],
  ["ssh://git@git.example:2222/a/b", "https://git.example/api/v1/repos/a/b", "https://git.example/a/b.git"],
  ["http://git.example:8080/a/b", "https://git.example/api/v1/repos/a/b", "https://git.example/a/b.git"],
  ["https://corp.example/a/b", "https://corp.example/api/v3/repos/a/b", "https://corp.example/a/b.git"],
  ["git@lan:a/b.git", "https://lan:3000/api/v1/repos/a/b", "https://lan:3000/a/b.git"],
  ["https://lan/a/b", undefined, undefined],
  ["https://github.com.example/a/b", undefined, undefined],
  ["/srv/git/a/b", undefined, undefined],
])("the token for %s goes only to the address in the settings", (origin, apiUrl, pushUrl) => {
  const forges = {
    "git.example": { kind: "gitea", token: "t" },
    "lan:3000": { kind: "gitea", token: "t" },
    "corp.example": { kind: "github", token: "t" },
  };
  const forge = findForge(origin, forges, { GH_TOKEN: "t" });
  expect([forge?.apiUrl, forge?.pushUrl]).toEqual([apiUrl, pushUrl]);
});
