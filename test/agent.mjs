// A real ACP agent that follows a script: `node agent.mjs FOLDER`. See agent-script.ts for the easy way in.
// It reads FOLDER/script.json afresh for each prompt, and appends all that it sees to FOLDER/seen.jsonl.
// It speaks the protocol by hand, so that it starts fast and shares no code with the client under test.
//
// script.json: { rules: [{ when?, times?, do: [action…] }], …the settings below }
//   The first rule whose `when` (a text, or a list of texts) is all in the prompt is followed, at most
//   `times` times over all processes. A nudge or a repair request is a prompt like any other. A prompt
//   that no rule matches gets an error.
//
// Actions, done in order:
//   { say: text }  { think: text }  { stderr: text }  { plan: [text…] }  { update: any session update }
//   { report: value }            says it in a fenced json block
//   { submit: value }            calls submit_result on the MCP server `flow`
//   { write: path, text }        writes a file, without asking
//   { run: command }             runs a shell command as a tool call, without asking
//   { call: command, failed?: [action…] }   runs one unseen, as when it calls its model
//   { ask: request or [request…], allowed?: [action…], denied?: [action…] }
//                                asks permission, for all of a list at once. A request is { command },
//                                { path, text }, or the fields of an ACP tool call
//   { form: { message, requestedSchema } }   asks with a form, as a question tool does
//   { usage: { tokens?, usd? } } spends that much more
//   { late: [action…] }          does these just after the turn has ended
//   { waitFor: path }            goes on once the file exists
//   { hang: true }               waits until it is cancelled; { hang: "deaf" } ignores that, and SIGTERM
//   { exit: code }  { stop: stopReason }  { error: { code?, message, data? } }
//   { limit: true or a time in ms since 1970 }   a usage limit, without or with a reset time
//
// Settings:
//   continues: "resume" (default), "load" or "no"     forgets: true, to fail at either
//   options: { id: [value…] }    config options, at their first value in each new process. The ids
//                                `model` and `mode` have those categories
//   offers: { model: [id…] }     the only other options that such a model has
//   savesOptions: true           a continued session has the values that were last set in it
//   refuses: [value…]            listed values that it refuses with an error
//   older: true                  offers the model and mode through session/set_model and set_mode
//   costRestarts: true           its running total belongs to the process, not to the session
//   crashesOnContinue: true      it exits when asked to continue a session
//   usage: object                the `usage` of each reply whose turn has spent no tokens
//   steers: true                 offers the steering extension. A message is matched like a prompt, and its rule
//                                takes the place of what is left of the turn
//   banner: text                 printed before the protocol       silent: true, to answer nothing
//   name: text                   what it calls itself              sessionError: as `error`, for any session
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const folder = process.argv[2];
const script = () => JSON.parse(readFileSync(join(folder, "script.json"), "utf8"));
const record = (event) => appendFileSync(join(folder, "seen.jsonl"), `${JSON.stringify(event)}\n`);
const seen = () => readFileSync(join(folder, "seen.jsonl"), "utf8").split("\n").slice(0, -1).map(JSON.parse);

/** JSON-RPC over lines, for ACP and MCP alike. */
function connect(input, output, methods) {
  const waiting = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input }).on("line", async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) return waiting.get(id)(result ?? error);
    try {
      const reply = await methods[method](params);
      if (id !== undefined) send({ id, result: reply ?? {} });
    } catch (thrown) {
      send({
        id,
        error: { code: -32603, message: thrown.message, ...(thrown instanceof Error ? {} : thrown) },
      });
    }
  });
  return {
    notify: (method, params) => send({ method, params }),
    request: (method, params) =>
      new Promise((done) => {
        const id = waiting.size;
        waiting.set(id, done);
        send({ id, method, params });
      }),
  };
}

const settings = script();
const values = Object.fromEntries(Object.entries(settings.options ?? {}).map(([id, [first]]) => [id, first]));
let session;
let cancel = () => {};
let steer;
let deaf = false;
let usd = 0;
let tokens;

const update = (fields) => client.notify("session/update", { sessionId: session.id, update: fields });
const chunk = (kind, text) => update({ sessionUpdate: kind, content: { type: "text", text } });

function offered() {
  const only = settings.offers?.[values.model];
  const options = Object.entries(settings.options ?? {}).filter(
    ([id]) => !only || id === "model" || only.includes(id),
  );
  if (options.length === 0) return {};
  if (settings.older) {
    const { model = [], mode = [] } = settings.options;
    return {
      models: {
        currentModelId: values.model,
        availableModels: model.map((id) => ({ modelId: id, name: id })),
      },
      modes: { currentModeId: values.mode, availableModes: mode.map((id) => ({ id, name: id })) },
    };
  }
  const configOptions = options.map(([id, choices]) => ({
    id,
    name: id,
    category: id === "model" || id === "mode" ? id : undefined,
    currentValue: values[id],
    ...(typeof values[id] === "boolean"
      ? { type: "boolean" }
      : { type: "select", options: choices.map((value) => ({ value, name: value })) }),
  }));
  return { configOptions };
}

function open(how, { sessionId = randomUUID(), cwd, mcpServers }) {
  if (settings.sessionError) throw settings.sessionError;
  if (how !== "new" && settings.forgets) throw { code: -32002, message: "No such session" };
  if (how !== "new" && settings.crashesOnContinue) process.exit(3);
  session = { id: sessionId, mcpServers };
  record({ type: "session", how, session: sessionId, cwd, mcpServers });
  if (how === "load") chunk("agent_message_chunk", '```json\n{"result": "replayed"}\n```');
  for (const event of settings.savesOptions ? seen() : []) {
    if (event.type === "option" && event.session === sessionId) values[event.id] = event.value;
  }
  if (!settings.costRestarts) {
    usd = seen().findLast((event) => event.type === "cost" && event.session === sessionId)?.usd ?? 0;
  }
  return { ...(how === "new" && { sessionId }), ...offered() };
}

function setOption(id, value) {
  if (settings.refuses?.includes(value)) throw new Error("Provider said no to key sk-secret");
  values[id] = value;
  record({ type: "option", session: session.id, id, value });
  return offered();
}

function toolCallOf({ command, path, text, ...fields }) {
  const call = { toolCallId: randomUUID() };
  if (command) return { ...call, kind: "execute", title: command, rawInput: { command }, ...fields };
  if (!path) return { ...call, ...fields };
  const oldText = existsSync(path) ? readFileSync(path, "utf8") : null;
  const content = [{ type: "diff", path, oldText, newText: text ?? "" }];
  return { ...call, kind: "edit", title: `Write ${path}`, content, ...fields };
}

async function ask(request) {
  const toolCall = toolCallOf(request);
  update({ sessionUpdate: "tool_call", title: "", ...toolCall });
  // The ids say nothing, and "always" comes first: a client must choose by kind.
  const kinds = ["allow_always", "reject_once", "allow_once"];
  const options = kinds.map((kind, index) => ({ optionId: String(index), kind, name: `Option ${index}` }));
  const reply = await client.request("session/request_permission", {
    sessionId: session.id,
    toolCall,
    options,
  });
  const choice = kinds[reply.outcome?.optionId] ?? "cancelled";
  const allowed = choice.startsWith("allow");
  record({ type: "permission", title: toolCall.title, choice, allowed });
  update({
    sessionUpdate: "tool_call_update",
    toolCallId: toolCall.toolCallId,
    status: allowed ? "completed" : "failed",
  });
  return allowed;
}

async function submit(report) {
  const { command, args, env } = session.mcpServers.find(({ name }) => name === "flow");
  const child = spawn(command, args, {
    env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
  });
  const mcp = connect(child.stdout, child.stdin, {});
  const clientInfo = { name: "scripted", version: "1" };
  await mcp.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  mcp.notify("notifications/initialized");
  const { tools } = await mcp.request("tools/list", {});
  const reply = await mcp.request("tools/call", { name: "submit_result", arguments: report });
  record({ type: "submit", tools, reply });
  child.stdin.end();
}

/** Each gives a stop reason, if it ends the turn. */
const actions = {
  say: ({ say }) => void chunk("agent_message_chunk", say),
  think: ({ think }) => void chunk("agent_thought_chunk", think),
  stderr: ({ stderr }) => void process.stderr.write(stderr),
  update: (action) => void update(action.update),
  plan({ plan }) {
    update({
      sessionUpdate: "plan",
      entries: plan.map((content) => ({ content, status: "pending", priority: "medium" })),
    });
  },
  report: ({ report }) =>
    void chunk("agent_message_chunk", `\n\`\`\`json\n${JSON.stringify(report)}\n\`\`\`\n`),
  submit: (action) => submit(action.submit),
  write({ write, text = "" }) {
    mkdirSync(dirname(resolve(write)), { recursive: true });
    writeFileSync(write, text);
  },
  run({ run }) {
    const call = toolCallOf({ command: run });
    update({ sessionUpdate: "tool_call", ...call });
    const { status, stdout, stderr } = spawnSync("sh", ["-c", run], { encoding: "utf8" });
    const rawOutput = stdout + stderr;
    record({ type: "run", command: run, code: status, output: rawOutput });
    update({
      sessionUpdate: "tool_call_update",
      toolCallId: call.toolCallId,
      status: status ? "failed" : "completed",
      rawOutput,
    });
  },
  call({ call, failed = [] }) {
    const { status } = spawnSync("sh", ["-c", call], { stdio: "ignore" });
    record({ type: "call", code: status });
    return perform(status ? failed : []);
  },
  async ask(action) {
    const answers = await Promise.all([action.ask].flat().map(ask));
    return perform((answers.every(Boolean) ? action.allowed : action.denied) ?? []);
  },
  async form({ form }) {
    const params = { sessionId: session.id, mode: "form", ...form };
    record({ type: "form", reply: await client.request("elicitation/create", params) });
  },
  usage({ usage }) {
    tokens = (tokens ?? 0) + (usage.tokens ?? 0);
    usd += usage.usd ?? 0;
    record({ type: "cost", session: session.id, usd });
    const cost = usage.usd === undefined ? undefined : { amount: usd, currency: "USD" };
    update({ sessionUpdate: "usage_update", used: tokens, size: 1_000_000, cost });
  },
  late: ({ late }) => void setTimeout(() => perform(late), 30),
  async waitFor({ waitFor }) {
    while (!existsSync(waitFor)) await delay(20);
  },
  hang({ hang }) {
    deaf = hang === "deaf";
    if (deaf) process.on("SIGTERM", () => {});
    record({ type: "hang" });
    return new Promise(() => setInterval(() => {}, 1000));
  },
  exit: ({ exit }) => new Promise(() => process.stdout.write("", () => process.exit(exit))),
  stop: ({ stop }) => stop,
  error: ({ error }) => Promise.reject(error),
  limit({ limit }) {
    const data = limit === true ? undefined : { resetsAt: new Date(limit).toISOString() };
    throw { code: -32003, message: "Usage limit reached", data };
  },
};

async function perform(list) {
  for (const action of list) {
    const stopReason = await actions[Object.keys(action).find((key) => key in actions)](action);
    if (stopReason) return stopReason;
  }
}

function ruleFor(type, params) {
  const text = params.prompt.map((part) => part.text).join("");
  const { rules = [] } = script();
  const prompts = seen().filter((each) => each.type === type);
  const rule = rules.findIndex(
    ({ when = [], times = Number.POSITIVE_INFINITY }, index) =>
      [when].flat().every((part) => text.includes(part)) &&
      prompts.filter((each) => each.rule === index).length < times,
  );
  const images = params.prompt.filter((part) => part.type === "image");
  record({ type, at: Date.now(), text, images, rule, session: session.id, options: values });
  if (rule < 0) throw new Error(`No rule of the script matches this prompt: ${text.slice(0, 300)}`);
  return rules[rule].do;
}

async function prompt(params) {
  const list = ruleFor("prompt", params);
  tokens = undefined;
  const cancelled = new Promise((done) => {
    cancel = () => done("cancelled");
    steer = (rest) => done(perform(rest));
  });
  const stopReason = (await Promise.race([perform(list), cancelled])) ?? "end_turn";
  steer = undefined;
  return {
    stopReason,
    usage: tokens ? { totalTokens: tokens, inputTokens: tokens, outputTokens: 0 } : settings.usage,
  };
}

record({ type: "start", pid: process.pid });
if (settings.banner) console.log(settings.banner);
const { continues = "resume" } = settings;
const client = connect(process.stdin, process.stdout, {
  initialize: () =>
    settings.silent
      ? new Promise(() => {})
      : {
          protocolVersion: 1,
          agentInfo: { name: settings.name ?? "scripted", version: "1" },
          _meta: settings.steers && { steering: { supported: true } },
          agentCapabilities: {
            promptCapabilities: { image: true },
            loadSession: continues !== "no",
            sessionCapabilities: continues === "resume" ? { resume: {} } : {},
          },
        },
  "session/new": (params) => open("new", params),
  "session/load": (params) => open("load", params),
  "session/resume": (params) => open("resume", params),
  "session/set_config_option": ({ configId, value }) => setOption(configId, value),
  "session/set_model": ({ modelId }) => void setOption("model", modelId),
  "session/set_mode": ({ modeId }) => void setOption("mode", modeId),
  "session/prompt": prompt,
  "_session/steering"(params) {
    if (!steer) return { outcome: "promptRequired" };
    const rest = ruleFor("steer", params);
    setImmediate(steer, rest);
    return { outcome: "injected" };
  },
  "session/cancel"() {
    record({ type: "cancel" });
    if (!deaf) cancel();
  },
});
process.stdin.on("end", () => deaf || process.exit());
