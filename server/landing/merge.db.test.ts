import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository, git, sh, tempFolder, writeFiles } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";

const write = { run: 'eval "$DO"', env: { DO: "{{ args.do }}" } };
const args = { do: {}, check: {}, method: {} };
const merge = { uses: "merge", with: { check: "{{ args.check }}", method: "{{ args.method }}" } };
const flows = {
  write: { args, steps: { write } },
  merge: { args, steps: { write, go: { ask: "Merge?", ready: true }, merge } },
  resolve: {
    args,
    steps: {
      write,
      go: { ask: "Update?" },
      update: { uses: "update_branch", on_fail: "resolve", next: "end" },
      resolve: { run: "grep -c '^<<<<<<<' README.md; echo both > README.md", next: "update" },
    },
  },
};

async function shop() {
  const server = await startServer({ git: true, flows, files: { "notes.md": "Notes\n" } });
  const main = (...args) => git(server.projectDir, ...args);
  async function ready(args, more = {}, flow = "merge") {
    const { id } = await server.api("/flow-runs", { flow, args, ...more });
    await server.waitAt(id, { step: "go" });
    return id;
  }
  const go = (id) => server.act(id, "answer", { answer: "yes" });
  return { server, main, ready, go };
}

test("merges go one at a time, and two changes that fail only together do not both land", async () => {
  const { server, main, ready, go } = await shop();
  const gate = join(tempFolder(), "open");
  const check = `until [ -e ${gate} ]; do sleep 0.05; done; date +%N > report.txt; [ ! -e a ] || [ ! -e b ]`;
  const [a, b, c] = [
    await ready({ do: "touch a", check }),
    await ready({ do: "touch b", check }),
    await ready({ do: "touch c", check, method: "merge" }),
  ];
  await go(a);
  await expect.poll(() => server.app.db.prisma.mergeTurn.count({ where: { holds: { not: null } } })).toBe(1);
  for (const id of [b, c]) {
    await go(id);
    await server.until(id, { status: "running", needs_you: null, run: { waiting: { for: "turn" } } });
  }
  expect(server.app.runner.liveRuns).toBe(1);
  writeFiles(join(gate, ".."), { open: "" });

  await server.waitAt(b, { cause: "failed", question: expect.stringContaining("together with main") });
  const { result } = await server.until(c, { status: "done", unmerged: false, result: { status: "merged" } });
  expect(main("rev-parse", "main")).toBe(result.commit);
  expect(
    main("ls-files")
      .split("\n")
      .filter((name) => !name.startsWith(".")),
  ).toEqual(["README.md", "a", "c", "notes.md"]);
  expect(main("status", "--short")).toBe("");
  expect(main("rev-list", "--first-parent", "--count", "main")).toBe("3");
  expect(main("rev-list", "--merges", "--count", "--first-parent", "main")).toBe("1");
});

test("a local merge leaves uncommitted work alone, and a card names what is in the way", async () => {
  const { server, main, ready, go } = await shop();
  const id = await ready({ do: "echo new > README.md" });
  writeFiles(server.projectDir, { "README.md": "Mine\n", "notes.md": "Also mine\n" });
  main("config", "merge.autoStash", "true");
  const before = main("rev-parse", "main");
  await go(id);
  await server.waitAt(id, {
    cause: "failed",
    question: expect.stringContaining("changes to README.md are in the way"),
  });
  expect([main("rev-parse", "main"), main("stash", "list")]).toEqual([before, ""]);
  expect(readFileSync(join(server.projectDir, "README.md"), "utf8")).toBe("Mine\n");

  main("checkout", "README.md");
  await server.act(id, "retry");
  await server.until(id, { status: "done" });
  expect([main("show", "main:README.md"), main("status", "--short")]).toEqual(["new", " M notes.md"]);
});

test("a conflict stays in the workspace for on_fail, and the next update finishes the merge", async () => {
  const { server, main, ready, go } = await shop();
  const id = await ready({ do: "echo ours > README.md" }, {}, "resolve");
  sh(server.projectDir, "echo theirs > README.md; git commit -qam Theirs");
  await go(id);
  await server.until(id, { status: "done", unmerged: true, steps: { resolve: { result: "1" } } });
  expect(main("rev-list", "--count", `needs-you/${id}..main`)).toBe("0");
  expect(main("show", `needs-you/${id}:README.md`)).toBe("both");
});

test("a dependent merges after its prerequisite, without the work that was reworked since", async () => {
  const { server, main, ready, go } = await shop();
  const first = await ready({ do: "echo old > a; touch dropped" });
  const second = await ready({ do: "cat a > b", check: "grep -q new a" }, { after: [first] });
  await go(second);
  await server.until(second, {
    run: { waiting: { for: "prerequisite", reason: `Waits for #${first} to be merged.` } },
  });
  sh((await server.api(`/flow-runs/${first}/workspace`)).path, "echo new > a; rm dropped");
  await go(first);
  await server.until(second, { status: "done", result: { status: "merged" } });
  expect(main("log", "--format=", "--name-only", "-2").split("\n")).toEqual(["b", "a"]);
  expect(main("show", "main:a")).toBe("new");
  expect(main("rev-list", "--count", `main~..needs-you/${second}`)).toBe("1");
});

test("a prerequisite in another project counts as merged once its own base has its work", async () => {
  const { server, ready, go } = await shop();
  const path = createRepository();
  writeFiles(path, {
    ".needs-you/flows/write.yaml": JSON.stringify({ description: "Writes", ...flows.write }),
  });
  const { id: project } = await server.api("/projects", { path });
  const first = await server.api("/flow-runs", { flow: "write", args: { do: "touch a" }, project });
  const second = await ready({ do: "touch b" }, { after: [first.id] });
  await go(second);
  await server.until(second, { run: { waiting: { for: "prerequisite" } } });
  git(path, "merge", `needs-you/${first.id}`);
  await server.api(`/flow-runs/${second}/try-now`, {});
  await server.until(second, { status: "done", result: { status: "merged" } });
});

test("a follow-up that was allowed to go on without a prerequisite also merges without it", async () => {
  const server = await startServer({
    git: true,
    flows: { ...flows, build: { steps: { build: { prompt: "Build it" }, merge: { uses: "merge" } } } },
    script: [{ do: [{ write: "b" }, { report: { result: "Built" } }] }],
  });
  const first = await server.start("merge", { do: "touch a" });
  await server.waitAt(first);
  const held = await server.api("/flow-runs", { flow: "build", after: [first], hold: true });
  await server.api(`/flow-runs/${held.id}/stop`, {});
  await server.act(first, "stop");
  await server.until(first, { unmerged: true });
  const { id } = await server.api(`/flow-runs/${held.id}/message`, { text: "Do it after all" });
  await server.act(id, "allow");
  await server.until(id, { status: "done", result: { status: "merged" } });
  expect(git(server.projectDir, "diff", "--name-only", "main~", "main")).toBe("b");
});

test("a commit that was taken off the base does not come back with work that began at it", async () => {
  const { server, main, ready, go } = await shop();
  sh(server.projectDir, "touch mistake; git add mistake; git commit -qm Mistake");
  const id = await ready({ do: "touch a" });
  main("reset", "--hard", "HEAD~");
  await go(id);
  await server.until(id, { status: "done" });
  expect(main("diff", "--name-only", "main~", "main")).toBe("a");
});

test("work that holds a secret waits for a person before it takes a turn", async () => {
  const { server, ready, go } = await shop();
  await server.app.db.prisma.projectSecret.create({
    data: { projectId: 1, name: "SHOP_TOKEN", value: "a-long-secret-value", setBy: "Ada", setAt: new Date() },
  });
  const id = await ready({ do: 'echo "$SHOP_TOKEN" > key' });
  await go(id);
  await server.waitAt(id, { cause: "permission" });
  expect(await server.app.db.prisma.mergeTurn.count()).toBe(0);
  await server.act(id, "allow");
  await server.until(id, { status: "done", result: { status: "merged" } });
});

test("an ended flow run's work is landed once, by a follow-up", async () => {
  const { server, main } = await shop();
  const id = await server.start("write", { do: "touch a" });
  await server.until(id, { status: "done", unmerged: true });
  expect((await server.send(`/flow-runs/${id}/land`, { merge: false })).body.message).toContain("no forge");
  const landing = await server.api(`/flow-runs/${id}/land`, { check: "test -e a" });
  expect(landing).toMatchObject({ flow: "land", follows: id, title: "touch a" });
  await server.until(landing.id, {
    status: "done",
    unmerged: false,
    summary: expect.stringMatching(/^Merged as/),
  });
  expect(main("log", "-1", "--format=%s", "--name-only")).toBe("touch a\n\na");
  for (const each of [id, landing.id])
    expect((await server.send(`/flow-runs/${each}/land`, {})).status).toBe(409);
});
