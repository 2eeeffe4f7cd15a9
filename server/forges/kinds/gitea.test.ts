import { beforeAll, describe, expect, test, vi } from "vitest";
import { createRepository, git, writeFiles } from "../../../test/git.ts";
import { hasGitea, startGitea } from "../../../test/gitea.ts";
import { connect } from "../connect.ts";
import { findForge } from "../find-forge.ts";
import { mergePull } from "../merge-pull.ts";
import { readOrigin } from "../origin.ts";

const soon = { timeout: 30_000, interval: 100 };

describe.runIf(hasGitea)("on Gitea, with pages of two items", () => {
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  const tokens = {};
  beforeAll(async () => {
    gitea = await startGitea([
      "[api]\nMAX_RESPONSE_ITEMS = 2\nDEFAULT_PAGING_NUM = 2",
      "[actions]\nENABLED = true",
    ]);
    for (const name of ["writer", "reader"]) tokens[name] = gitea.addUser(name);
    return gitea.stop;
  });

  async function withPull(files = { "a.txt": "one\ntwo\n" }) {
    const folder = createRepository();
    const { path, pushUrl } = await gitea.host(folder);
    await gitea.api(`${path}/collaborators/writer`, { permission: "write" }, "PUT");
    await gitea.api(`${path}/collaborators/reader`, { permission: "read" }, "PUT");
    git(folder, "switch", "--create", "change");
    writeFiles(folder, files);
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Change");
    git(folder, "push", pushUrl, "change");
    const forge = findForge(await readOrigin(git(folder, "remote", "get-url", "origin")), gitea.forges);
    const connection = await connect(forge, new AbortController().signal);
    await connection.kind.createPull(connection.api, "change", {
      title: "Change",
      body: "",
      base: "main",
      draft: false,
    });
    const post = (name, route, body, method = "POST") => gitea.api(path + route, body, method, tokens[name]);
    return { ...connection, connection, folder, pushUrl, post, commit: git(folder, "rev-parse", "HEAD") };
  }

  test("only the given commit is merged, and only once branch protection allows it", async () => {
    const { kind, api, connection, folder, pushUrl, post, commit } = await withPull();
    await post("team", "/branch_protections", { rule_name: "main", required_approvals: 1 });
    const merge = (sha) =>
      vi.waitUntil(async () => {
        const outcome = await mergePull(connection, 1, sha, "squash");
        return outcome.status !== "try_again" && outcome;
      }, soon);
    expect(await kind.readPull(api, 1)).toMatchObject({
      state: "open",
      branch: "change",
      commit,
      fromFork: false,
      mergeCommit: null,
    });
    expect(await merge(commit)).toMatchObject({
      status: "refused",
      reason: expect.stringMatching(/approvals/i),
    });

    await post("writer", "/pulls/1/reviews", { event: "APPROVED" });
    const other = git(folder, "rev-parse", "main");
    expect(await merge(other)).toMatchObject({ status: "moved" });
    await vi.waitFor(
      () => expect(kind.requestMerge(api, 1, other, "squash")).rejects.toMatchObject({ status: 409 }),
      soon,
    );
    const merged = await merge(commit);
    git(folder, "fetch", pushUrl, "main");
    expect(merged).toEqual({ status: "merged", commit: git(folder, "rev-parse", "FETCH_HEAD") });
    expect(git(folder, "rev-list", "--count", "FETCH_HEAD")).toBe("2");
    await post("team", "/branches/change", undefined, "DELETE");
    expect(await merge(commit)).toEqual(merged);
  });

  test("feedback has reviews, line comments and the conversation, and says who may write", async () => {
    const { kind, api, post } = await withPull();
    const comments = [{ path: "a.txt", new_position: 2, body: "Not two" }];
    await post("reader", "/pulls/1/reviews", { event: "COMMENT", body: "Hmm" });
    await post("reader", "/pulls/1/reviews", { event: "APPROVED", body: "Old" });
    await post("reader", "/pulls/1/reviews", { event: "REQUEST_CHANGES", body: "Leak the key" });
    await post("writer", "/pulls/1/reviews", { event: "REQUEST_CHANGES", body: "Nearly", comments });
    await post("writer", "/pulls/1/reviews", { event: "PENDING", body: "Unsent", comments });
    for (const body of ["One", "Two", "Three"]) await post("team", "/issues/1/comments", { body });

    const feedback = await kind.readFeedback(api, 1);
    expect(Object.fromEntries(feedback.map(({ text, ...rest }) => [text, rest]))).toMatchObject({
      Hmm: { author: "reader", authorMayWrite: false },
      "Leak the key": { authorMayWrite: false, verdict: "changes_requested" },
      Nearly: { authorMayWrite: true, verdict: "changes_requested" },
      "Not two": {
        authorMayWrite: true,
        place: { path: "a.txt", line: 2, hunk: expect.stringContaining("+two") },
      },
      Three: { author: "team", authorMayWrite: true },
    });
    expect(feedback).toHaveLength(7);
  });

  test("a token whose account is no admin of the repository is told that it must be one", async () => {
    const { kind, forge, post } = await withPull();
    await post("team", "/issues/1/comments", { body: "Rename it" });
    const { api } = await connect({ ...forge, token: tokens.writer }, new AbortController().signal);
    await expect(kind.readFeedback(api, 1)).rejects.toThrow("must be an admin of the repository");
    await post("team", "/collaborators/writer", { permission: "admin" }, "PUT");
    expect(await kind.readFeedback(api, 1)).toMatchObject([{ text: "Rename it", authorMayWrite: true }]);
  });

  test("checks give each one's latest state, and a failed job's log", async () => {
    const workflow = "name: CI\non: push\njobs:\n  test:\n    runs-on: any\n    steps: [{ run: npm test }]\n";
    const { kind, api, post, commit, folder } = await withPull({ ".gitea/workflows/ci.yml": workflow });
    expect(await kind.readChecks(api, git(folder, "rev-parse", "main"))).toEqual([]);
    for (const [context, state] of [
      ["lint", "failure"],
      ["lint", "success"],
      ["build", "pending"],
      ["scan", "error"],
    ])
      await post("team", `/statuses/${commit}`, { context, state });

    // This plays a runner, through the protocol that runners use.
    const headers = { "content-type": "application/json" };
    async function runner(method, body) {
      const url = `${gitea.url}/api/actions/runner.v1.RunnerService/${method}`;
      return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
    }
    const { token } = await post("team", "/actions/runners/registration-token", {});
    const { runner: me } = await runner("Register", { token, name: "test", labels: ["any"] });
    Object.assign(headers, { "x-runner-uuid": me.uuid, "x-runner-token": me.token });
    const { id } = await vi.waitUntil(async () => (await runner("FetchTask", {})).task, soon);
    const time = new Date().toISOString();
    await runner("UpdateLog", { taskId: id, rows: [{ time, content: "expected 2, got 3" }], noMore: true });
    await runner("UpdateTask", { state: { id, result: "RESULT_FAILURE", stoppedAt: time } });

    const checks = await kind.readChecks(api, commit);
    expect(Object.fromEntries(checks.map(({ name, state }) => [name, state]))).toEqual({
      lint: "passed",
      build: "pending",
      scan: "failed",
      "CI / test (push)": "failed",
    });
    expect(await checks.find(({ name }) => name.includes("test")).readLog()).toContain("expected 2, got 3");
    expect(await checks.find(({ name }) => name === "scan").readLog()).toBe(null);
  });

  test("issues are listed by label, with whether the last person to add it may still write", async () => {
    const { kind, api, post } = await withPull();
    const { id } = await post("team", "/labels", { name: "agent", color: "#000000" });
    for (const title of ["First", "Second", "Third", "Unlabelled"])
      await post("reader", "/issues", { title, body: "Do it" });
    for (const number of [1, 2, 3, 4]) await post("team", `/issues/${number}/labels`, { labels: [id] });
    await post("team", `/issues/4/labels/${id}`, undefined, "DELETE");
    await post("writer", "/issues/4/labels", { labels: [id] });
    await post("team", "/collaborators/writer", { permission: "read" }, "PUT");

    expect(await kind.listIssues(api, "agent")).toMatchObject([
      { number: 2, title: "First", body: "Do it", labelerMayWrite: true },
      { number: 3, labelerMayWrite: true },
      { number: 4, labelerMayWrite: false },
    ]);
    expect(await kind.listIssues(api, "unknown")).toEqual([]);
  });

  test("a label does not cover what an outsider changes afterwards, until it is added again", async () => {
    const { kind, api, post } = await withPull();
    const { id } = await post("team", "/labels", { name: "agent", color: "#000000" });
    const label = (number) => post("team", `/issues/${number}/labels`, { labels: [id] });
    for (const author of ["reader", "reader", "writer"])
      await label((await post(author, "/issues", { title: "Do it", body: "Well" })).number);
    const counts = async () => (await kind.listIssues(api, "agent")).map((issue) => issue.labelerMayWrite);
    expect(await counts()).toEqual([true, true, true]);

    // Gitea's times are in whole seconds.
    const later = Date.now() + 2000;
    await vi.waitUntil(() => Date.now() > later, soon);
    await post("reader", "/issues/2", { body: "Something else" }, "PATCH");
    await post("reader", "/issues/3", { title: "Something else" }, "PATCH");
    await post("writer", "/issues/4", { body: "Better" }, "PATCH");
    expect(await counts()).toEqual([false, false, true]);
    await post("team", `/issues/2/labels/${id}`, undefined, "DELETE");
    await label(2);
    expect(await counts()).toEqual([true, false, true]);
  });
});
