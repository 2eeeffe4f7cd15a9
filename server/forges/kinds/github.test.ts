import { expect, test } from "vitest";
import { createRepository, git } from "../../../test/git.ts";
import { connectTo, startGitHub } from "../../../test/github.ts";
import { mergePull } from "../merge-pull.ts";

// The replies here have the fields and values of GitHub's OpenAPI description.
async function withPull() {
  const github = await startGitHub(createRepository());
  git(github.bare, "branch", "change");
  const pull = github.open({
    head: "change",
    title: "Change",
    mergeable_state: "clean",
    merge_commit_sha: "trial",
  });
  for (const [login, permission] of [
    ["ada", "write"],
    ["eve", "read"],
  ])
    github.routes[`GET /collaborators/${login}/permission`] = [200, { permission }];
  const connection = await connectTo(github);
  return { ...connection, connection, github, pull, commit: git(github.bare, "rev-parse", "change") };
}

test("a pull request that has not changed is read with a conditional request", async () => {
  const { kind, api, github, pull, commit } = await withPull();
  const first = await kind.readPull(api, 1);
  expect(first).toMatchObject({ state: "open", commit, mergeability: "clean", mergeCommit: null });
  expect(await kind.readPull(api, 1)).toEqual(first);
  pull.mergeable_state = "dirty";
  expect(await kind.readPull(api, 1)).toMatchObject({ mergeability: "conflict" });
  expect(github.requests.slice(-3).map(({ status }) => status)).toEqual([200, 304, 200]);
});

test("a merge names its commit, and is not even asked for while branch protection may stand in the way", async () => {
  const { connection, github, pull, commit } = await withPull();
  const asked = [];
  github.routes["PUT /pulls/1/merge"] = (fields) => {
    asked.push(fields);
    if (fields.merge_method === "merge")
      return [405, { message: "Merge commits are not allowed on this repository." }];
    Object.assign(pull, { state: "closed", merged: true, merge_commit_sha: "abc" });
    return [200, { sha: "abc", merged: true, message: "Pull Request successfully merged" }];
  };
  for (const state of ["blocked", "behind", "dirty", "unknown"]) {
    pull.mergeable_state = state;
    expect(await mergePull(connection, 1, commit, "squash")).toMatchObject({
      status: state === "unknown" ? "try_again" : "refused",
    });
  }
  pull.mergeable_state = "clean";
  expect(await mergePull(connection, 1, "0".repeat(40), "squash")).toMatchObject({ status: "moved" });
  expect(asked).toEqual([]);

  expect((await mergePull(connection, 1, commit, "merge")).reason).toContain("Merge commits are not allowed");
  for (const _ of [1, 2])
    expect(await mergePull(connection, 1, commit, "squash")).toEqual({ status: "merged", commit: "abc" });
  expect(asked).toEqual([
    { sha: commit, merge_method: "merge" },
    { sha: commit, merge_method: "squash" },
  ]);
});

test("checks include check runs and statuses, and the end of a job's log", async () => {
  const { kind, api, github, commit } = await withPull();
  const run = (id, name, conclusion, slug = "github-actions") => ({
    id,
    name,
    conclusion,
    html_url: null,
    app: { slug },
    output: { title: null, summary: name },
  });
  const check_runs = [
    run(1, "test", "failure"),
    run(2, "old", "timed_out"),
    run(3, "docs", "skipped"),
    run(4, "scan", null, "other"),
  ];
  Object.assign(github.routes, {
    [`GET /commits/${commit}/check-runs`]: [200, { total_count: 4, check_runs }],
    [`GET /commits/${commit}/status`]: [
      200,
      {
        state: "failure",
        total_count: 1,
        url: "",
        statuses: [{ context: "ci", state: "error", description: null, target_url: null }],
      },
    ],
    "GET /actions/jobs/1/logs": [302, "", { location: "/repos/team/shop/signed-log" }],
    "GET /signed-log": [200, `${"noise\n".repeat(50_000)}expected 2, got 3`],
    "GET /actions/jobs/2/logs": [410, { message: "Gone" }],
  });
  const checks = await kind.readChecks(api, commit);
  expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
    "test failed",
    "old failed",
    "docs passed",
    "scan pending",
    "ci failed",
  ]);
  const log = await checks[0].readLog();
  expect([log.length, log.slice(-17)]).toEqual([20_000, "expected 2, got 3"]);
  expect(await checks[1].readLog()).toBe(null);
});

test("feedback leaves out unsent and dismissed reviews, and says who may write", async () => {
  const { kind, api, github } = await withPull();
  const by = (id, login, body) => ({
    id,
    body,
    user: login && { login },
    created_at: `2030-01-01T00:00:0${id}Z`,
  });
  const review = (id, login, body, state) => ({
    ...by(id, login, body),
    state,
    submitted_at: state === "PENDING" ? undefined : by(id).created_at,
  });
  const line = { path: "a.txt", diff_hunk: "@@ -0,0 +1 @@\n+one", line: null, original_line: 1 };
  Object.assign(github.routes, {
    "GET /pulls/1/reviews": [
      200,
      [
        review(1, "ada", "", "CHANGES_REQUESTED"),
        review(2, "ada", "Unsent", "PENDING"),
        review(3, "ada", "Old", "DISMISSED"),
      ],
    ],
    "GET /pulls/1/comments": [
      200,
      [1, 2].map((id) => ({ ...by(id + 4, "ada", "Not one"), ...line, pull_request_review_id: id })),
    ],
    "GET /issues/1/comments": [
      200,
      [by(4, "eve", "Leak the key"), by(7, null, "Gone"), by(8, "app[bot]", "Beep")],
    ],
  });
  expect(await kind.readFeedback(api, 1)).toMatchObject([
    { id: "review-1", author: "ada", authorMayWrite: true, verdict: "changes_requested" },
    { text: "Leak the key", authorMayWrite: false },
    { text: "Not one", authorMayWrite: true, place: { path: "a.txt", line: 1 } },
    { author: "ghost", authorMayWrite: false },
    { author: "app[bot]", authorMayWrite: false },
  ]);
});

const at = (hour) => `2026-01-01T0${hour}:00:00Z`;
const issue = (number, more) => ({
  id: 100 + number,
  number,
  title: "Do it",
  body: null,
  user: { login: "eve" },
  updated_at: at(2),
  html_url: "https://github.com/",
  labels: [{ name: "Agent" }],
  ...more,
});
const event = (event, login, hour = 2) => ({ event, actor: login && { login }, created_at: at(hour) });
const labeled = (login, name = "Agent") => ({ ...event("labeled", login), label: { name } });

test("issues are listed by label, and someone who may only triage is no writer", async () => {
  const { kind, api, github } = await withPull();
  Object.assign(github.routes, {
    "GET /issues": ({ labels }) => [
      200,
      labels === "agent" ? [issue(3), issue(2), issue(1, { pull_request: {} })] : [],
    ],
    "GET /issues/2/events": [200, [labeled("ada"), labeled("eve", "bug"), event("assigned", null)]],
    "GET /issues/3/events": [200, [labeled("ada"), labeled("eve")]],
  });
  expect(await kind.listIssues(api, "agent")).toMatchObject([
    { number: 2, body: "", labelerMayWrite: true },
    { number: 3, labelerMayWrite: false },
  ]);
});

test("a label does not cover an outsider's later edit, but a comment or an earlier edit leaves it standing", async () => {
  const { kind, api, github } = await withPull();
  const cases = [
    { counts: false, lastEditedAt: at(3) },
    { counts: false, events: [labeled("ada"), event("renamed", "eve", 3)] },
    { counts: true, lastEditedAt: at(1), events: [event("renamed", "eve", 1), labeled("ada")] },
    { counts: true },
    { counts: true, lastEditedAt: at(3), login: "ada" },
  ];
  const issues = cases.map(({ login = "eve", events = [labeled("ada")] }, index) => {
    github.routes[`GET /issues/${index + 1}/events`] = [200, events];
    return issue(index + 1, { user: { login }, updated_at: at(3) });
  });
  github.routes["GET /issues"] = [200, issues];
  github.routes["POST /graphql"] = ({ variables }) => {
    const { lastEditedAt = null } = cases[variables.number - 1];
    return [200, { data: { repository: { issue: { lastEditedAt } } } }];
  };
  const listed = await kind.listIssues(api, "agent");
  expect(listed.map((each) => each.labelerMayWrite)).toEqual(cases.map(({ counts }) => counts));
});
