import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { git } from "../../test/git.ts";
import { startGitHub } from "../../test/github.ts";
import { httpClient } from "../../test/http-client.ts";
import { startServer } from "../../test/server.ts";

async function publishing(step = {}) {
  const steps = {
    write: { run: "echo new > file" },
    open: { uses: "pull_request", with: { title: "Add it" }, ...step },
  };
  const server = await startServer({ git: true, flows: { open: { description: "Opens", steps } } });
  const github = await startGitHub(server.projectDir);
  server.app.settings().forges = github.forges;
  const progress = async (id) => (await server.history(id, "progress")).map(({ message }) => message);
  return { server, github, progress };
}

/** Leaves a route unanswered. `dropped` resolves once the server has given up on that request. */
function hang(github, slow) {
  github.hooks.before = (route) => (route === slow ? new Promise(() => {}) : undefined);
  const request = () => github.requests.find(({ route }) => route === slow);
  return {
    reached: () => vi.waitUntil(request, { timeout: 20_000 }),
    dropped: () => vi.waitUntil(() => request().closed, { timeout: 20_000 }),
  };
}

const pushing = "began to push needs-you/1 to github.com";

test.each([
  ["GET /pulls", []],
  ["git-receive-pack", [pushing]],
  [
    "POST /pulls",
    [
      pushing,
      expect.stringMatching(/^pushed \w{7} to needs-you\/1$/),
      "asked github.com to open a pull request",
    ],
  ],
])("a stop during %s ends the step, and history says how far it got", async (route, history) => {
  const { server, github, progress } = await publishing();
  const slow = hang(github, route);
  const id = await server.start("open");
  await slow.reached();
  await server.api(`/flow-runs/${id}/stop`, {});
  await slow.dropped();
  expect(await progress(id)).toEqual(history);
  expect(github.requests.at(-1).route).toBe(route);
  expect(git(github.bare, "branch", "--list", "needs-you/*") !== "").toBe(route === "POST /pulls");
});

test("a timeout ends the step with nothing pushed", async () => {
  const { server, github, progress } = await publishing({ timeout: "3s" });
  const slow = hang(github, "GET ");
  const id = await server.start("open");
  await server.waitAt(id, { cause: "failed", question: expect.stringContaining("timed out") });
  if (github.requests.length > 0) await slow.dropped();
  expect(await progress(id)).toEqual([]);
  expect(git(github.bare, "branch", "--list", "needs-you/*")).toBe("");
});

test("a rate limit pauses the step, which then opens one pull request", async () => {
  const { server, github, progress } = await publishing();
  const replies = [[403, { message: "Slow down" }, { "retry-after": "1" }]];
  github.hooks.before = (route) => (route === "POST /pulls" ? replies.shift() : undefined);
  const id = await server.start("open");
  await server.until(id, { status: "done", result: { status: "opened" } });
  expect(await server.history(id, "run_paused")).toMatchObject([
    { reason: expect.stringContaining("limited the rate") },
  ]);
  expect(await server.history(id, "wait")).toEqual([]);
  expect(github.pulls).toHaveLength(1);
  expect((await progress(id)).at(-1)).toBe("opened https://github.com/team/shop/pull/1");
});

test("work that holds a secret waits for a person, and the pull request's text is masked", async () => {
  const value = randomUUID();
  const steps = {
    write: {
      run: 'echo "$SHOP_TOKEN" > file; git add file; git -c user.name=A -c user.email=a@b.test commit -qm Add; echo none > file',
    },
    open: { uses: "pull_request", with: { title: "Add it", body: "{{ args.text }}" } },
  };
  const { server, github } = await publishing();
  server.writeFlow("leak", { args: { text: {} }, steps });
  await httpClient(server.url, { authorization: `Bearer ${server.token}` }).send(
    "PUT",
    "/api/projects/1/secrets/SHOP_TOKEN",
    { value },
  );
  const id = await server.start("leak", { text: `Use ${value}` });
  const card = {
    cause: "permission",
    detail: { request: { input: expect.stringMatching(/^file:1 in commit \w+: a secret$/) } },
  };
  await server.waitAt(id, card);
  await server.act(id, "deny");
  await server.waitAt(id, { cause: "failed", question: expect.stringContaining("Nothing was published") });
  expect(git(github.bare, "branch", "--list", "needs-you/*")).toBe("");
  await server.act(id, "retry");
  await server.waitAt(id, card);
  await server.act(id, "allow");
  await server.until(id, { status: "done", result: { status: "opened" } });
  expect(github.pulls).toMatchObject([{ body: "Use [hidden]" }]);
});
