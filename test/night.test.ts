import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { git, sh, tempFolder } from "./git.ts";
import { hasGitea, startGitea } from "./gitea.ts";
import { spawnServer } from "./server.ts";

const files = {
  "check.sh": "! grep -q '^<<<<<<<' README.md || exit 1\n[ ! -e cats ] || [ ! -e dogs ] || [ -e fence ]\n",
};
const tickets = [
  { task: "Add prices", run: "printf 'price\\n1\\n2\\n3\\n4\\n' > prices" },
  { task: "Add a cart", run: "grep -q price prices && echo cart >> prices", after: "Add prices" },
  { task: "Add a till", run: "grep cart prices > till", after: "Add a cart" },
  { task: "Say hello", run: "echo Hello > README.md" },
  { task: "Say welcome", run: "echo Welcome > README.md" },
  { task: "Sell cats", run: "touch cats" },
  { task: "Sell dogs", run: "touch dogs" },
  { task: "Add a sign", run: "touch sign untidy" },
];
const does = (when, run) => ({ when, do: [{ run }, { report: { result: "Done as asked." } }] });
const script = [
  {
    when: "You are the Proposer",
    do: [{ report: { action: "answer", answer: "merge", proposal: "It passes." } }],
  },
  { when: "Another agent made this change", do: [{ report: { result: "No doubts." } }] },
  ...tickets.map(({ task, run }) => does(["Carry out this task", task], run)),
  does("gave conflicts in README.md", "echo 'Hello, welcome' > README.md"),
  does("The check fails on the work together with main", "touch fence"),
  does('> The check "lint" failed. Remove untidy', "rm -f untidy"),
  does("> team commented on prices:1:\n> Make it plural", "sed -i '1s/.*/prices/' prices"),
];
const patience = { timeout: 400_000, interval: 300 };

/** Plays the night and the morning, and returns the cards that came after the first eight. */
async function playNight(server, beforeTaps = async () => {}) {
  const ids = new Map();
  for (const { task, after } of tickets) {
    const start = { flow: "ticket", args: { task, check: "sh check.sh" }, after: after && [ids.get(after)] };
    ids.set(task, (await server.api("/flow-runs", start)).id);
  }
  const all = async () => (await server.api("/flow-runs")).items;
  const cards = async () => (await all()).filter(({ needs_you }) => needs_you);
  async function crash() {
    await server.kill();
    await server.restart();
  }
  await vi.waitUntil(async () => (await cards()).length >= 2, patience);
  await crash();
  await vi.waitUntil(async () => (await cards()).length === 8, patience);
  for (const { needs_you } of await cards())
    expect(needs_you).toMatchObject({
      options: ["merge", "rework"],
      question: expect.stringMatching(/^Ready to merge · \+\d −\d · tests pass on this code[\s\S]*No doubts/),
    });
  await beforeTaps();

  // The dependents are approved first.
  for (const id of [...ids.values()].reverse()) await server.act(id, "answer", { answer: "merge" });
  await vi.waitUntil(async () => (await all()).some(({ status }) => status === "done"), patience);
  await crash();
  const further = [];
  await vi.waitUntil(async () => {
    for (const { id, needs_you } of await cards()) {
      expect(needs_you.question, JSON.stringify(needs_you.detail)).toMatch(
        /^The code has changed since it was approved/,
      );
      further.push(needs_you.question);
      await server.act(id, "answer", { answer: "merge" });
    }
    return (await all()).every(({ lane }) => lane === "ended");
  }, patience);
  expect((await all()).map(({ status, summary }) => `${status} ${summary}`)).toEqual(
    Array(8).fill(expect.stringMatching(/^done Merged as/)),
  );
  return further;
}

function expectGreenHistory(repository) {
  const clone = tempFolder();
  git(clone, "clone", "--quiet", repository, ".");
  const subjects = git(clone, "log", "--reverse", "--format=%s")
    .replace(/ \(#\d+\)/g, "")
    .split("\n");
  expect(subjects.toSorted()).toEqual(["Start", ...tickets.map(({ task }) => task)].sort());
  expect(subjects.filter((each) => /prices|cart|till/.test(each))).toEqual([
    "Add prices",
    "Add a cart",
    "Add a till",
  ]);
  sh(
    clone,
    "for commit in $(git rev-list --reverse main); do git checkout --quiet $commit; sh check.sh; done",
  );
  return clone;
}

const showing = (...texts) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));

describe("eight tickets in the evening are eight cards in the morning, and all end merged", {
  timeout: 900_000,
}, () => {
  test("with no forge", async () => {
    const server = await spawnServer({ git: true, files, script });
    const further = await playNight(server, async () => {
      expect(git(server.projectDir, "rev-list", "--count", "main")).toBe("1");
    });
    expect(further).toEqual(showing("+Hello, welcome", "b/fence"));
    expect(further).toHaveLength(2);
    expectGreenHistory(server.projectDir);
    expect(git(server.projectDir, "status", "--short")).toBe("");
  });

  test.skipIf(!hasGitea)("on Gitea", async () => {
    const gitea = await startGitea();
    onTestFinished(gitea.stop);
    const server = await spawnServer({ git: true, files, script, settings: { forges: gitea.forges } });
    const { path, pushUrl, pulls } = await gitea.host(server.projectDir);
    const protection = { rule_name: "main", enable_status_check: true, status_check_contexts: ["lint"] };
    await gitea.api(`${path}/branch_protections`, protection);

    let isOver = false;
    const seen = new Set();
    const isNew = (key) => !seen.has(key) && seen.add(key);
    async function playChecksAndReviewer() {
      for (; !isOver; await sleep(300))
        for (const { number, title, head } of await gitea.api(`${path}/pulls?state=open`)) {
          if (!isNew(head.sha)) continue;
          const comments = [{ path: "prices", new_position: 1, body: "Make it plural" }];
          if (title === "Add prices" && isNew(title))
            await gitea.api(`${path}/pulls/${number}/reviews`, { event: "COMMENT", comments });
          const isRed = (await gitea.api(`${path}/contents?ref=${head.sha}`)).some(
            ({ name }) => name === "untidy",
          );
          const status = isRed ? { state: "failure", description: "Remove untidy" } : { state: "success" };
          await gitea.api(`${path}/statuses/${head.sha}`, { context: "lint", ...status });
        }
    }
    let playing = Promise.resolve();
    const further = await playNight(server, async () => {
      expect([await pulls(), await gitea.api(`${path}/branches`)]).toMatchObject([[], [{ name: "main" }]]);
      playing = playChecksAndReviewer();
    }).finally(() => {
      isOver = true;
      return playing;
    });

    expect(further).toEqual(showing("+Hello, welcome", "b/fence", "a/untidy", "+prices"));
    expect(further).toHaveLength(4);
    expect((await pulls()).map(({ merged }) => merged)).toEqual(Array(8).fill(true));
    expect(sh(expectGreenHistory(pushUrl), "head -n 1 prices; cat till; ls untidy || :")).toBe(
      "prices\ncart",
    );
  });
});
