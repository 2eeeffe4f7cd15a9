import {
  existsSync,
  globSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { tempFolder } from "../../test/git.ts";
import { openTerminal } from "../../test/pseudo-terminal.ts";
import { program } from "../../test/serve.ts";
import { restClient, startServer } from "../../test/server.ts";
import { markName } from "../processes/process-tree.ts";
import { codex } from "./agents/codex.ts";

const own = '// Mine\n{\n\t"env": { "KEY": "hunter2" } // keep\n}\n';
const session = { id: "s", agent: "claude", folder: "/shop", machine: "laptop" };

async function machine() {
  const server = await startServer();
  const home = tempFolder();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    NEEDS_YOU_URL: server.url,
    NEEDS_YOU_TOKEN: server.token,
  };
  const connections = () => globSync(join(home, ".local/state/needs-you/*/connection.json"));
  return {
    ...{ server, home, env, connections },
    run: (args, more = {}) =>
      execa(process.execPath, [program, ...args], {
        env: { ...env, ...more },
        extendEnv: false,
        reject: false,
        all: true,
      }),
    token: () => JSON.parse(readFileSync(connections()[0], "utf8")).token,
    works: async (token) =>
      (await restClient(server.url, token).send("/terminal/end", { session })).status === 200,
    put(path, text) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
      return join(home, path);
    },
  };
}

test("connect asks first, edits a linked file in place, stores only a narrow token, and disconnect undoes it", async () => {
  const { server, home, env, run, put, connections, token, works } = await machine();
  const real = put("dotfiles/claude.json", own);
  mkdirSync(join(home, "work"));
  symlinkSync(real, join(home, "work/settings.json"));
  const more = { CLAUDE_CONFIG_DIR: join(home, "work") };

  const unasked = await run(["connect", "claude"], more);
  expect(unasked).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("add --yes") });
  expect(unasked.stdout).toMatch(/^\+.*"PermissionRequest"/m);
  expect([readFileSync(real, "utf8"), connections()]).toEqual([own, []]);

  const terminal = openTerminal([process.execPath, program, "connect", "claude"], home, { ...env, ...more });
  await terminal.shows("Go on?");
  terminal.press("y\r");
  expect(await terminal.exited).toBe(0);
  const [connected, first] = [readFileSync(real, "utf8"), token()];
  expect(connected).toContain("PermissionRequest");
  expect(lstatSync(join(home, "work/settings.json")).isSymbolicLink()).toBe(true);
  expect([connections()[0], dirname(connections()[0])].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o600, 0o700,
  ]);
  expect((await execa("grep", ["-rlF", "-e", server.token, home], { reject: false })).stdout).toBe("");
  expect((await restClient(server.url, first).send("/flow-runs")).status).toBe(403);

  expect((await run(["connect", "claude", "--yes"], more)).stdout).toContain("needs no change");
  const second = token();
  expect([readFileSync(real, "utf8"), await works(first), await works(second)]).toEqual([
    connected,
    false,
    true,
  ]);

  expect(
    (await run(["disconnect", "claude"], { ...more, NEEDS_YOU_TOKEN: "", NEEDS_YOU_URL: "" })).exitCode,
  ).toBe(0);
  expect([readFileSync(real, "utf8"), connections(), await works(second)]).toEqual([own, [], false]);
  expect((await run(["disconnect", "claude"], more)).stdout).toContain("Claude is not connected");
});

test("each agent's variable for its folder is honoured, and a file that connect made is removed", async () => {
  const { home, run } = await machine();
  const cases = [
    ["codex", "CODEX_HOME", "hooks.json"],
    ["gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"],
    ["opencode", "XDG_CONFIG_HOME", "opencode/plugins/needs-you.js"],
  ];
  for (const [agent, variable, file] of cases) {
    const more = { [variable]: join(home, agent) };
    // Only `connect` is told where the token goes.
    const state = join(home, `a 'b" $c`);
    await run(["connect", agent, "--yes"], { ...more, XDG_STATE_HOME: state });
    expect(existsSync(join(home, agent, file))).toBe(true);
    await run(["disconnect", agent], more);
    expect([existsSync(join(home, agent, file)), readdirSync(join(state, "needs-you"))]).toEqual([false, []]);
  }
});

test("a broken file or a refused token changes nothing", async () => {
  const { run, put, connections } = await machine();
  const file = put(".gemini/settings.json", '{\n  "theme": dark\n}');
  expect((await run(["connect", "gemini", "--yes"])).stderr).toContain(
    `Cannot edit ${file}: line 2: invalid symbol`,
  );
  writeFileSync(file, own);
  expect((await run(["connect", "gemini", "--yes"], { NEEDS_YOU_TOKEN: "wrong" })).exitCode).toBe(1);
  expect([readFileSync(file, "utf8"), connections()]).toEqual([own, []]);
});

test("a hook does nothing in a process of the server's, in `claude -p`, or where its folder is missing", async () => {
  const { server, home, env, run } = await machine();
  await run(["connect", "claude", "--yes"]);
  const { command } = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8")).hooks
    .PermissionRequest[0].hooks[0];
  const input = {
    session_id: "s",
    cwd: home,
    hook_event_name: "PermissionRequest",
    tool_name: "Bash",
    tool_input: { command: "ls" },
  };
  const script = 'echo "$INPUT" | sh -c "$HOOK"; echo "ended with $?"; read line';
  const fire = (more) =>
    openTerminal(["sh", "-c", script], home, {
      ...env,
      INPUT: JSON.stringify(input),
      HOOK: command,
      ...more,
    });
  const list = async () => (await server.api("/flow-runs")).items;

  await fire({ [markName]: "1." }).shows(/^ended with 0$/);
  await fire({ CLAUDE_CODE_ENTRYPOINT: "sdk-cli" }).shows(/^ended with 0$/);
  expect(await list()).toEqual([]);

  // Without those it does ask, and disconnect lets it go with no answer.
  const asking = fire({});
  await expect.poll(list).toMatchObject([{ status: "waiting" }]);
  await run(["disconnect", "claude"]);
  await asking.shows(/^ended with 0$/);
  expect(await list()).toMatchObject([{ status: "done" }]);
  await fire({}).shows(/^ended with 0$/);
});

test("a command that is allowed for the session gets a new card after a `cd`, which names the folder", async () => {
  const { server, home, env, run } = await machine();
  await run(["connect", "claude", "--yes"], { XDG_STATE_HOME: join(home, `a 'b" $c`) });
  const { command } = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8")).hooks
    .PermissionRequest[0].hooks[0];
  const removeIn = (cwd) =>
    JSON.stringify({
      session_id: "s",
      cwd,
      hook_event_name: "PermissionRequest",
      tool_name: "Bash",
      tool_input: { command: "rm -r out" },
    });
  const folder = join(home, "docs");
  const script = 'for input in "$HERE" "$THERE"; do echo "$input" | sh -c "$HOOK"; done; read line';
  const more = { HERE: removeIn(home), THERE: removeIn(folder), HOOK: command };
  const terminal = openTerminal(["sh", "-c", script], home, { ...env, ...more });

  await expect
    .poll(async () => (await server.api("/flow-runs")).items)
    .toMatchObject([{ status: "waiting" }]);
  await server.act(1, "allow", { for_flow_run: true });
  await terminal.shows('"allow"');
  await server.until(1, { needs_you: { detail: { request: { input: expect.stringContaining(folder) } } } });
  await run(["disconnect", "claude"]);
});

test("Codex's background server gets the terminal of an open Codex, and an editor's server or `codex exec` gets none", async () => {
  const cwd = tempFolder();
  symlinkSync(which.sync("sh"), join(cwd, "codex"));
  const open = openTerminal([join(cwd, "codex"), "-c", "echo ready; read line"], cwd, {});
  await open.shows("ready");
  function terminalOf(...args) {
    const child = execa("sh", ["-c", "read line", ...args], { detached: true, reject: false });
    onTestFinished(() => void child.kill());
    return codex.findTerminal({ pid: child.pid, input: { cwd } })?.device;
  }
  expect(terminalOf("app-server", "--listen", "unix://", "--managed-daemon")).toBe(open.device);
  expect([terminalOf("app-server"), terminalOf("exec")]).toEqual([undefined, undefined]);
});
