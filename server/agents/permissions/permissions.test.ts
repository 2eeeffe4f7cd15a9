import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { done, reportedDone, scriptedBench, temporaryFolder } from "../../../test/agent-bench.ts";
import { isEditablePath } from "./editable-path.ts";
import { permissionRequest } from "./permission-request.ts";

const edit = { path: "a.txt", text: "new" };
const outsideEdit = { path: "../a.txt", text: "new" };
const command = { command: "rm -r build" };
const read = { kind: "read", title: "Read b.txt" };

/** The titles of the cards, and the agent's view of what it was allowed. The person denies everything. */
async function ask(requests, fields, settings = {}) {
  const { agent, run } = await scriptedBench({ ...settings, rules: [{ do: [{ ask: requests }, done] }] });
  const { cards, outcome } = await run({ allow: () => false, ...fields });
  expect(outcome).toEqual(reportedDone);
  const allowed = agent.seen("permission").filter((each) => each.allowed);
  return { cards: cards.map(({ title }) => title), allowed: allowed.map(({ title }) => title) };
}

test.each([
  [{ permissions: "ask" }, ["Write a.txt", "Write ../a.txt", "rm -r build", "Read b.txt"], []],
  [{ permissions: "edits" }, ["Write ../a.txt", "rm -r build", "Read b.txt"], ["Write a.txt"]],
  [
    { permissions: "auto", inWorktree: true },
    [],
    ["Write a.txt", "Write ../a.txt", "rm -r build", "Read b.txt"],
  ],
  [{ permissions: "auto" }, ["Write a.txt", "Write ../a.txt", "rm -r build", "Read b.txt"], []],
  [{ permissions: "all" }, [], ["Write a.txt", "Write ../a.txt", "rm -r build", "Read b.txt"]],
  [{ permissions: "read_only" }, [], ["rm -r build", "Read b.txt"]],
  [{ permissions: "all", adviser: true }, [], ["Read b.txt"]],
])("with %j, the cards are %j and %j is allowed unasked", async (fields, cards, allowed) => {
  expect(await ask([edit, outsideEdit, command, read], fields)).toEqual({ cards, allowed });
});

test("auto asks about other kinds of tool, and about everything when the sandbox is off", async () => {
  const auto = { permissions: "auto", inWorktree: true };
  const tools = [
    { title: "Drop the table", kind: "other", rawInput: { command: "drop" } },
    { title: "Send mail", kind: "execute", rawInput: { server: "mail", tool: "send" } },
    { title: "Deploy", kind: "execute", _meta: { is_mcp_tool_call: true } },
    { title: "Leave plan mode", kind: "switch_mode" },
  ];
  expect(await ask([...tools, { title: "Fetch", kind: "fetch" }], auto)).toEqual({
    cards: tools.map(({ title }) => title),
    allowed: ["Fetch"],
  });
  const { store, run } = await scriptedBench([{ do: [{ ask: command }, done] }]);
  const settings = store.settings();
  store.settings = () => ({ ...settings, sandbox: "off" });
  expect((await run(auto)).cards).toMatchObject([command]);
});

test.each([
  [{ permissions: "read_only" }, 0],
  [{ adviser: true }, 1],
])(
  "with %j, a command that writes exits with %i, and the workspace stays as it was",
  async (fields, code) => {
    const { agent, run, cwd } = await scriptedBench([{ do: [{ run: "touch a.txt" }, done] }]);
    await run(fields);
    expect(agent.seen("run")[0].code).toBe(code);
    expect(existsSync(join(cwd, "a.txt"))).toBe(false);
  },
);

test("requests that come together each get their own answer, once and never always", async () => {
  const { agent, start } = await scriptedBench([{ do: [{ ask: [edit, command] }, done] }]);
  const answers = [];
  const run = start({ allow: () => new Promise((answer) => answers.push(answer)) });
  await expect
    .poll(() => run.cards)
    .toMatchObject([
      { diffs: [{ path: "a.txt", old_text: null, new_text: "new" }] },
      { command: "rm -r build" },
    ]);
  answers[1](false);
  answers[0](true);
  await run.ended;
  expect(agent.seen("permission")).toMatchObject([
    { title: "rm -r build", choice: "reject_once" },
    { title: "Write a.txt", choice: "allow_once" },
  ]);
});

test("a stop ends a run whose card is open", async () => {
  const { start } = await scriptedBench([{ do: [{ ask: command }, done] }]);
  const run = start({ allow: () => new Promise(() => {}) });
  await expect.poll(() => run.cards).toHaveLength(1);
  run.stop();
  expect(await run.ended).toMatchObject({ type: "failed" });
});

test("an agent that ends its turn at each denial is told to go on, which is not its nudge", async () => {
  const { run } = await scriptedBench([
    { times: 2, do: [{ ask: command, denied: [{ stop: "cancelled" }] }] },
    { times: 1, do: [{ say: "Well." }] },
    { do: [done] },
  ]);
  expect((await run({ allow: () => false })).outcome).toEqual(reportedDone);
});

describe("the report tool", () => {
  const name = "mcp__flow__submit_result";

  test("is allowed unasked, and nothing passes as it", async () => {
    const others = [
      { title: name, command: "rm -r build" },
      { title: name, kind: "other", rawInput: { command: "rm -r build" } },
      { title: name, ...edit },
      { title: name, name: "Bash" },
      { title: "mcp__other__submit_result" },
      { title: "mcp__workflow__submit_result" },
      { title: `${name}_and_delete` },
    ];
    const { cards, allowed } = await ask([{ title: name }, ...others], {});
    expect(allowed).toEqual([name]);
    expect(cards).toHaveLength(others.length);
  });

  test("is known by a known agent's own marks, not by a title that its model may write", async () => {
    const gemini = { name: "gemini-cli", options: { mode: ["default"] } };
    const _meta = { "gemini-cli": { mcp: { server_name: "flow", tool_name: "submit_result" } } };
    expect(await ask([{ title: "Real", _meta }, { title: name }], {}, gemini)).toEqual({
      cards: [name],
      allowed: ["Real"],
    });
  });
});

test("a known agent that will not switch to its asking mode gets no prompt", async () => {
  const name = "@agentclientprotocol/claude-agent-acp";
  const { agent, run } = await scriptedBench({
    name,
    options: { mode: ["auto", "default"] },
    refuses: ["default"],
  });
  expect((await run()).outcome.error).toContain('would not switch to its mode "default"');
  expect(agent.prompts()).toEqual([]);
});

test("only a path that really leads to an ordinary file of the workspace is editable", () => {
  const [workspace, outside] = [temporaryFolder(), temporaryFolder()];
  mkdirSync(join(workspace, "src/deep"), { recursive: true });
  symlinkSync(outside, join(workspace, "out"));
  symlinkSync(join(outside, "new.txt"), join(workspace, "dangling"));
  symlinkSync("src/deep", join(workspace, "in"));
  symlinkSync(workspace, join(outside, "back"));
  const inside = [
    "a.txt",
    "new/b.txt",
    "src/../a.txt",
    "in/a.txt",
    "..a",
    ".github/a",
    join(outside, "back/a.txt"),
  ];
  const others = [
    ...["../a.txt", "out/a.txt", "out/../a.txt", "in/../../a.txt", "new/../out/a.txt", "dangling", "~/a.txt"],
    ...[`${workspace}-2/a.txt`, ".", ".git/hooks/pre-commit", ".claude/settings.json", "opencode.json"],
  ];
  expect([...inside, ...others].filter((path) => isEditablePath(workspace, path))).toEqual(inside);
});

test("a scope covers no more than its label says", () => {
  const cwd = temporaryFolder();
  const of = (call) => permissionRequest({ toolCallId: String(Math.random()), title: "Tool", ...call }, cwd);
  const run = (rawInput) => of({ kind: "execute", rawInput });
  const fetches = (url) => of({ kind: "fetch", rawInput: { url } });
  const write = (path) => of({ kind: "edit", content: [{ type: "diff", path, newText: "" }] });

  expect(run({ command: "npm test", description: "Test" })).toEqual(run({ command: "npm test" }));
  expect(run({ command: ["sh", "-c", "a b"] }).command).toBe("sh -c 'a b'");
  expect(write("a").scope).toBe(write("b").scope);
  expect(write("a").key).not.toBe(write("b").key);
  expect(fetches("https://a.test/1").scope).toBe(fetches("https://a.test/2").scope);

  const scopes = [
    run({ command: "npm test" }),
    run({ command: "npm test; rm -r ~" }),
    run({ command: "npm test", cwd: "/" }),
    write("a"),
    write("../a"),
    write("../b"),
    of({ kind: "edit" }),
    of({ kind: "move", locations: [{ path: "a" }], rawInput: { destination: "/a" } }),
    fetches("https://a.test/1"),
    fetches("https://b.test/1"),
    of({ rawInput: { table: "users" } }),
    of({ rawInput: { table: "orders" } }),
  ].map(({ scope }) => scope);
  expect(new Set(scopes).size).toBe(scopes.length);
});

test("a move into the workspace names the file outside that it removes", () => {
  const content = [{ type: "diff", path: "a", newText: "" }];
  const call = { toolCallId: "1", kind: "edit", title: "Edit files", content, locations: [{ path: "/b" }] };
  expect(permissionRequest(call, temporaryFolder())).toMatchObject({
    title: "Edit files (also /b)",
    scope_label: "this exact request",
  });
});
