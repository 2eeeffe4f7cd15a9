import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { processesOf } from "./agent-processes.ts";
import { openTerminal } from "./pseudo-terminal.ts";
import { realAgent } from "./real-agents.ts";
import { agentsInstalled, isOffline, notInstalled, runOffline } from "./real-agents-offline.ts";
import { program } from "./serve.ts";
import { spawnServer } from "./server.ts";

const ENTER = "\r";
const colours = ["red", "blue"].map((label) => ({ label, description: `Paint it ${label}` }));
const question = { question: "Which colour?", header: "Colour", options: colours };

const helper = { description: "Help", subagent_type: "general-purpose", run_in_background: true };

function mergeInto(file, fields) {
  const before = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  writeFileSync(file, JSON.stringify({ ...before, ...fields }, null, 2));
}

/** Each program as a person has it who has used it before, and what its screen says. */
const programs = {
  claude: {
    command: ["claude-agent-acp", "--cli", "--permission-mode", "default"],
    prepare: (home, cwd) =>
      mergeInto(join(home, ".claude.json"), {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ["dummy-key"] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      }),
    ready: /for shortcuts/,
    prompt: /Do you want to proceed/,
    ask: { ask: question.question, options: ["red", "blue"] },
  },
  codex: {
    command: ["codex"],
    prepare(home, cwd) {
      const file = join(home, ".codex/config.toml");
      writeFileSync(
        file,
        `approval_policy = "on-request"\n${readFileSync(file, "utf8").replace("gpt-5.5", "gpt-6-sol")}`,
      );
      appendFileSync(file, `[features]\ndefault_mode_request_user_input = true\n`);
      appendFileSync(file, `[projects.${JSON.stringify(cwd)}]\ntrust_level = "trusted"\n`);
    },
    async start(terminal) {
      await terminal.shows("Trust all and continue");
      await pressUntil(terminal, "2", () => !terminal.screen().includes("› 1. Review"));
      await pressUntil(terminal, ENTER, () => !terminal.screen().includes("Trust all"));
    },
    ready: /for shortcuts/,
    prompt: /Would you like to run/,
    ask: { ask: question.question, options: ["red", "blue"] },
  },
  opencode: {
    command: ["opencode"],
    // Before it loads any plugin it tries to install a package.
    env: { NPM_CONFIG_FETCH_RETRIES: "0" },
    prepare: (home) =>
      mergeInto(join(home, ".config/opencode/opencode.json"), { permission: { bash: "ask", edit: "ask" } }),
    ready: /Ask anything/,
    prompt: /Permission required/,
    ask: { tool: "question", input: { questions: [question] } },
  },
  gemini: {
    command: ["gemini"],
    prepare: (home) =>
      mergeInto(join(home, ".gemini/settings.json"), {
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
      }),
    ready: /Type your message/,
    prompt: /Allow execution of/,
    ask: { tool: "ask_user", input: { questions: [{ ...question, type: "choice" }] } },
  },
};

/** A server, and the real program connected to it in a terminal. A prompt such as "please touch a" scripts the model. */
async function connected(name, args = [], own = programs[name]) {
  const server = await spawnServer();
  const agent = await realAgent(name, (prompt) => {
    const [, verb, word] = [...prompt.matchAll(/please (\w+) (\w+)/g)].at(-1) ?? [];
    if (!word) return undefined;
    const moves = {
      both: [{ run: "touch allowed" }, { run: `touch ${word}` }],
      touch: [{ run: `touch ${word}` }],
      twice: [cwd, home].map((workdir) => ({
        tool: "exec_command",
        input: {
          cmd: `touch ${word}`,
          workdir,
          sandbox_permissions: "require_escalated",
          justification: "It writes.",
        },
      })),
      // It runs until the test lets it end.
      hold: [{ run: `touch ${word}; until [ -e ${word}.end ]; do sleep 0.1; done` }],
      write: [{ write: join(cwd, word), text: "new line\n" }],
      ask: [programs[name].ask],
      background: [{ tool: "Agent", input: { ...helper, prompt: `please touch ${word}` } }],
    }[verb];
    return moves && [...moves, { say: `Finished ${word}.` }];
  });
  const home = agent.settings.env.HOME;
  const cwd = join(home, "shop");
  const env = { PATH: process.env.PATH, ...agent.settings.env, ...own.env };
  onTestFinished(async () => {
    // Codex leaves its background server running.
    for (const pid of processesOf(agent)) await execa("kill", ["-KILL", pid], { reject: false });
    await agent.close();
  });
  mkdirSync(cwd);
  execFileSync("git", ["init", "-q", "-b", "coupons"], { cwd });
  programs[name].prepare(home, cwd);
  await execa(process.execPath, [program, "connect", name, "--yes"], {
    env: { PATH: env.PATH, HOME: home, NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token },
    extendEnv: false,
  });
  const terminal = openTerminal([...own.command, ...args], cwd, env);
  onTestFailed(() => console.error(terminal.screen()));
  await own.start?.(terminal);
  await terminal.shows(own.ready);

  const list = async () => (await server.api("/flow-runs")).items;
  let id = 0;
  async function session(fields) {
    if (!id) await expect.poll(list).toHaveLength(1);
    id ||= (await list())[0].id;
    return server.until(id, fields);
  }
  return {
    ...{ server, agent, terminal, cwd, env, list, session },
    /** As if no key had been pressed for ten minutes. */
    leave: () => utimesSync(terminal.device, Date.now() / 1000 - 600, new Date()),
    exists: (file) => existsSync(join(cwd, file)),
    modelSaw: (text) => expect.poll(() => agent.calls.at(-1)?.conversation).toContain(text),
    card: async (fields) => (await session({ status: "waiting", needs_you: fields })).needs_you,
    act: (action, fields) => server.act(id, action, fields),
    message: (text) => server.api(`/flow-runs/${id}/message`, { text }),
    finished: (word) => session({ terminal: { idle: true, last_words: `Finished ${word}.` } }),
    async type(text) {
      // As a paste, since these programs take an Enter that follows fast keys for a new line.
      terminal.press(`\x1b[200~${text}\x1b[201~`);
      await terminal.shows(text);
      await pressUntil(terminal, ENTER, () => agent.calls.some((call) => call.conversation.includes(text)));
    },
    /** Chooses the first option of the terminal's own prompt. */
    async allowHere(file) {
      await terminal.shows(own.prompt);
      await pressUntil(terminal, ENTER, () => existsSync(join(cwd, file)));
    },
  };
}

/** A program ignores a key that comes just as a prompt appears. */
async function pressUntil(terminal, key, isDone) {
  let last = 0;
  const attempt = () => {
    if (isDone()) return true;
    if (Date.now() - last < 1000) return false;
    last = Date.now();
    terminal.press(key);
    return false;
  };
  await expect.poll(attempt).toBe(true);
}

const permission = (file) => ({
  cause: "permission",
  detail: { request: { command: expect.stringContaining(`touch ${file}`) } },
});
const notice = (text) => ({ question: expect.stringMatching(new RegExp(`in the terminal: .*${text}`)) });

async function answersFromTheBoard(it, name) {
  await it.type("please touch allowed");
  await it.card(permission("allowed"));
  await it.terminal.shows(programs[name].prompt);
  expect(it.exists("allowed")).toBe(false);
  await it.act("allow");
  await it.finished("allowed");
  expect(it.exists("allowed")).toBe(true);
  await expect.poll(it.terminal.screen).not.toMatch(programs[name].prompt);
  await it.session({
    title: "please touch allowed",
    terminal: { agent: name, folder: it.cwd, branch: "coupons" },
  });

  await it.message("please touch denied");
  await it.card(permission("denied"));
  await it.act("deny", { reason: "Not in this folder" });
  await it.modelSaw("Not in this folder");
  await it.finished("denied");
  expect(it.exists("denied")).toBe(false);

  await it.message("please ask colour");
  await it.card({ cause: "question", options: ["red", "blue"] });
  await it.act("answer", { answer: "turquoise" });
  await it.modelSaw("turquoise");
  await it.finished("colour");

  if (name === "codex") return;
  await it.message("please write file");
  await it.card({ detail: { request: { diffs: [{ path: join(it.cwd, "file"), new_text: "new line\n" }] } } });
  await it.act("allow");
  await it.finished("file");
  expect(it.exists("file")).toBe(true);
}

/** Claude shows no prompt for it while a hook waits. */
async function answersABackgroundSubagent(it) {
  it.leave();
  await it.message("please background sub");
  await it.card(permission("sub"));
  await it.act("allow");
  await expect.poll(() => it.exists("sub")).toBe(true);
  await it.terminal.shows(/Agent "Help" \w+/);
  await it.session({ status: "running", terminal: { idle: true } });
}

async function notifies(it) {
  await it.type("please ask colour");
  await it.card(notice("has a question"));
  await it.terminal.shows("Paint it blue");
  await pressUntil(it.terminal, ENTER, () => it.terminal.screen().includes("Finished colour"));
  await it.finished("colour");
}

async function goesThroughASession(name) {
  const it = await connected(name);
  const asks = name === "gemini" ? (file) => notice(`touch ${file}`) : permission;
  await (name === "gemini" ? notifies(it) : answersFromTheBoard(it, name));
  if (name === "claude") await answersABackgroundSubagent(it);

  // Answered in the terminal first. The card goes while the command still runs.
  await it.type("please hold here");
  await it.card(asks("here"));
  await it.allowHere("here");
  await it.session({ status: "running", terminal: { idle: false } });
  writeFileSync(join(it.cwd, "here.end"), "");
  await it.finished("here");

  // The server hangs, and then is down.
  process.kill(it.server.pid(), "SIGSTOP");
  try {
    await it.type("please touch slow");
    await it.allowHere("slow");
    await it.terminal.shows("Finished slow");
  } finally {
    await it.server.kill();
  }
  await it.type("please touch down");
  await it.terminal.shows(programs[name].prompt);
  await it.server.restart();
  await it.card(asks("down"));
  expect(it.exists("down")).toBe(false);
  expect(it.terminal.screen()).not.toMatch(/hook.*(error|failed)/i);

  it.terminal.close();
  await it.session({ status: "done", needs_you: null });
  expect(await it.list()).toHaveLength(1);
  expect(it.exists("down")).toBe(false);
}

async function codexWithoutItsServer() {
  const it = await connected("codex", ["--no-daemon"]);

  // At the keyboard, the prompt is not held back.
  await it.type("please touch here");
  await it.card(notice("touch here"));
  await it.allowHere("here");
  await it.finished("here");
  await notifies(it);

  // A command that is allowed for the session gets a new card in another folder.
  it.leave();
  await it.message("please twice again");
  await it.card(permission("again"));
  await it.act("allow", { for_flow_run: true });
  await it.card({ detail: { request: { input: expect.stringContaining(`"folder": "${it.env.HOME}"`) } } });
  await it.act("deny");
  await it.finished("again");

  await it.message("please both back");
  await it.card(permission("allowed"));
  await it.act("allow");
  await it.card(permission("back"));
  expect(it.exists("allowed")).toBe(true);
  await it.terminal.shows("press any key");
  it.terminal.press(" ");
  await it.terminal.shows(programs.codex.prompt);
  await it.card(notice("touch back"));
  expect(it.exists("back")).toBe(false);
}

if (isOffline) {
  test(
    "codex without its background server waits only while nobody types",
    { timeout: 300_000 },
    codexWithoutItsServer,
  );
  test.for(Object.keys(programs))("%s goes through a session", { timeout: 300_000 }, goesThroughASession);
} else {
  test("the real terminal programs reach the board", { timeout: 900_000 }, async ({ skip }) => {
    skip(!agentsInstalled, notInstalled);
    expect(await runOffline(["vitest", "run", import.meta.filename])).toMatch(/Tests +\d+ passed/);
  });
}
