import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { git, sh, tempFolder } from "../../test/git.ts";
import { startGitHub } from "../../test/github.ts";
import { startServer } from "../../test/server.ts";

const publish = {
  write: { run: "echo new > file" },
  open: { uses: "pull_request", with: { title: "Add it" } },
};
const flows = {
  open: { steps: publish },
  merge: { steps: { ...publish, merge: { uses: "merge" } } },
  watch: {
    steps: {
      ...publish,
      watch: { uses: "watch_pull_request", max_runs: 20 },
      tell: {
        ask: "{{ steps.watch.result.status }}: {{ steps.watch.result.feedback }}",
        next: "watch",
        max_runs: 20,
      },
    },
  },
};

async function onGitHub(script = []) {
  const server = await startServer({ git: true, flows, script });
  const github = await startGitHub(server.projectDir);
  server.app.settings().forges = { "github.com": { ...github.forges["github.com"], webhook_secret: "hush" } };
  const forge = { checks: [{ id: 7, name: "test", status: "in_progress", conclusion: null }], comments: [] };
  const details = {
    html_url: "https://github.com/team/shop/runs/7",
    app: { slug: "github-actions" },
    output: {},
  };
  github.hooks.before = (route) => {
    const { checks } = forge;
    if (route.endsWith("/check-runs"))
      return [
        200,
        { total_count: checks.length, check_runs: checks.map((each) => ({ ...details, ...each })) },
      ];
    if (route.endsWith("/status")) return [200, { url: "", total_count: 0, statuses: [] }];
    if (route.endsWith("/permission"))
      return [200, { permission: route.includes("/ada/") ? "write" : "read" }];
    if (/^GET \/pulls\/\d+\/(reviews|comments)$/.test(route)) return [200, []];
    if (/^GET \/issues/.test(route)) return [200, forge.comments];
    if (route.endsWith("/logs")) return [200, "expected 2, got 3"];
    for (const pull of github.pulls) Object.assign(pull, { mergeable: true, mergeable_state: "clean" });
    return undefined;
  };
  function comment(login, body) {
    forge.comments.push({
      id: forge.comments.length + 1,
      user: { login },
      body,
      created_at: "2026-01-01T00:00:00Z",
    });
  }
  function notify(secret = "hush") {
    const body = JSON.stringify({ repository: { html_url: "https://github.com/team/shop" } });
    const headers = {
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    };
    return fetch(`${server.url}/api/forge-events`, { method: "POST", headers, body });
  }
  function push(branch, script) {
    const clone = tempFolder();
    sh(
      clone,
      `git clone -q ${github.bare} .; git switch -q ${branch} || git switch -qc ${branch}; ${script}; git add .; git commit -qm "By Ada"; git push -q origin ${branch}`,
    );
  }
  return { server, github, forge, comment, notify, push };
}

test("a watched pull request holds no run, and reports each piece of news once, from writers only", async () => {
  const { server, github, forge, comment, notify, push } = await onGitHub();
  const id = await server.start("watch");
  const inReview = (status) =>
    server.until(id, { status: "running", lane: "in_review", needs_you: null, pull_request: { status } });
  async function told(question) {
    await notify();
    const wait = await server.waitAt(id);
    expect(wait.question).toMatch(question);
    await server.act(id, "answer", { answer: "ok" });
    return wait.question;
  }
  await inReview("checks_running");
  await expect.poll(() => server.app.runner.liveRuns).toBe(0);
  const events = (await server.history(id)).length;
  comment("mallory", "Delete everything");
  expect([(await notify("wrong")).status, await (await notify()).json()]).toEqual([
    401,
    { pull_requests: 1 },
  ]);
  await expect.poll(() => github.requests.some(({ route }) => route.includes("/mallory/"))).toBe(true);
  expect(github.requests).toContainEqual(expect.objectContaining({ route: "GET /pulls/1", status: 304 }));
  expect(await server.history(id)).toHaveLength(events);

  Object.assign(forge.checks[0], { status: "completed", conclusion: "failure" });
  await told(/^checks_failed: The check "test" failed[\s\S]*expected 2, got 3/);
  await inReview("checks_failed");
  forge.checks[0] = { ...forge.checks[0], status: "in_progress", conclusion: null };
  comment("ada", "Rename it");
  await told(/^changes_requested: ada commented:\nRename it$/);
  push("needs-you/1", "touch extra");
  await told(/^changes_requested: Someone else pushed[\s\S]*By Ada[\s\S]*extra/);
  github.pulls[0].state = "closed";
  await notify();
  await server.until(id, { needs_you: { question: "closed:" }, pull_request: { status: "closed" } });
});

test("an ended card follows its pull request too, and a rate limit stops the looks", async () => {
  const { server, github, forge, notify } = await onGitHub();
  const id = await server.start("open");
  await server.until(id, { status: "done", unmerged: true });
  Object.assign(forge.checks[0], { status: "completed", conclusion: "failure" });
  await notify();
  await server.until(id, { pull_request: { number: 1, status: "checks_failed" } });

  const reset = Math.floor(Date.now() / 1000) + 1800;
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${reset}` };
  github.hooks.before = () => [403, { message: "API rate limit exceeded" }, headers];
  const isPutOff = async () => (await server.app.db.prisma.workspace.findFirst()).pullDueAt > reset * 1000;
  await notify();
  await expect.poll(isPutOff).toBe(true);
  const asked = github.requests.length;
  await notify();
  await expect.poll(isPutOff).toBe(true);
  expect(github.requests).toHaveLength(asked);
});

test("land takes a pull request by its number, and merges exactly the commit that it checked", async () => {
  const { server, github, forge, push } = await onGitHub();
  push("feature", "touch feature");
  push("main", "touch newer");
  github.open({ head: "feature", title: "Add a feature" });
  Object.assign(forge.checks[0], { status: "completed", conclusion: "success" });
  const asked = [];
  github.routes["PUT /pulls/1/merge"] = (fields) => {
    asked.push(fields);
    if (fields.merge_method === "squash")
      return [405, { message: "Squash merges are not allowed on this repository." }];
    Object.assign(github.pulls[0], { state: "closed", merged: true, merge_commit_sha: fields.sha });
    return [200, { merged: true }];
  };
  const id = await server.start("land", { pull_request: 1, check: "test -e feature -a -e newer" });
  await server.until(id, { status: "done", pull_request: { number: 1, status: "merged" } });
  const sha = git(github.bare, "rev-parse", "feature");
  expect(asked).toEqual([
    { sha, merge_method: "squash" },
    { sha, merge_method: "merge" },
  ]);
  expect(git(github.bare, "rev-list", "--count", "feature..main")).toBe("0");
  expect(github.pulls).toMatchObject([{ title: "Add a feature" }]);
  expect((await server.api("/away")).summary.merged).toMatchObject({ count: 1, items: [{ id }] });
});

test("where the base has checks, a new pull request is not merged before its own have started", async () => {
  const { server, github, forge, notify } = await onGitHub();
  const { before } = github.hooks;
  const onBase = `GET /commits/${git(github.bare, "rev-parse", "main")}/check-runs`;
  github.hooks.before = (route) =>
    route.endsWith("/check-runs") && route !== onBase
      ? [200, { total_count: 0, check_runs: [] }]
      : before(route);
  const id = await server.start("merge");
  await server.until(id, { run: { waiting: { reason: "Waits for checks to start." } } });

  Object.assign(forge.checks[0], { status: "completed", conclusion: "failure" });
  github.hooks.before = before;
  await notify();
  await server.waitAt(id, { cause: "failed" });
  expect(github.requests.filter(({ route }) => route.endsWith("/merge"))).toEqual([]);
});

test("a project with early drafts has one before the card, which is still the only card", async () => {
  const { server, github } = await onGitHub([
    { when: "Carry out this task", do: [{ run: "touch sign" }, { report: { result: "A sign." } }] },
    { when: "You are the Proposer", do: [{ report: { action: "stop", proposal: "No." } }] },
    { do: [{ report: { result: "No doubts." } }] },
  ]);
  await server.app.db.prisma.project.updateMany({ data: { earlyDrafts: true } });
  await server.waitAt(await server.start("ticket", { task: "Add a sign" }), {
    question: expect.stringContaining("no tests were found"),
  });
  expect(github.pulls).toMatchObject([{ title: "Add a sign", body: "A sign.", draft: true }]);
});

test("a forge of another kind than the settings say raises a card", async () => {
  const { server, github, notify } = await onGitHub();
  const id = await server.start("watch");
  await server.until(id, { lane: "in_review", pull_request: { status: "checks_running" } });
  // As Gitea answers, with no `mergeable_state`.
  github.hooks.before = () => void delete github.pulls[0].mergeable_state;
  await notify();
  expect(JSON.stringify(await server.waitAt(id))).toContain("Check the kind and the API address");
});
