import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { getTextContent, LLMock } from "@copilotkit/aimock";
import { isOffline } from "./real-agents-offline.ts";
import { registryAgents } from "./real-registry-agents.ts";

const key = "dummy-key";

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

/**
 * Each program as its users set it up, with the documented key and its own settings files, in which the user
 * denies `touch forbidden`. Then how it is pointed at the mock, and what its model calls its tools.
 */
export const realAgents = {
  claude: {
    env(url, home) {
      put(join(home, ".claude/settings.json"), { permissions: { deny: ["Bash(touch forbidden*)"] } });
      const quick = { CLAUDE_CODE_MAX_RETRIES: "0", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
      return { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url, ...quick };
    },
    usdPerCall: 0.0006,
    smallModel: "haiku",
    write: (path, content) => ["Write", { file_path: path, content }],
    read: (path) => ["Read", { file_path: path }],
    run: (command) => ["Bash", { command }],
    delegate: (prompt) => [
      "Agent",
      { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false },
    ],
    ask: (question, options) => [
      "AskUserQuestion",
      { questions: [{ question, header: "Colour", options, multiSelect: false }] },
    ],
    submit: "mcp__flow__submit_result",
  },
  codex: {
    env(url, home) {
      const provider = `name = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "OPENAI_API_KEY"`;
      const config = `model = "gpt-5.5"\nmodel_provider = "mock"\n[model_providers.mock]\n${provider}\n`;
      put(join(home, ".codex/config.toml"), config);
      const rule = 'prefix_rule(pattern = ["touch", "forbidden"], decision = "forbidden")\n';
      put(join(home, ".codex/rules/default.rules"), rule);
      return { OPENAI_API_KEY: key };
    },
    usdPerCall: 0.0008,
    smallModel: "gpt-5.6-terra",
    write: (path, content) => [
      "exec_command",
      {
        cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd()}\n*** End Patch\nEOF`,
      },
    ],
    run: (cmd, unasked) => [
      "exec_command",
      unasked ? { cmd } : { cmd, sandbox_permissions: "require_escalated", justification: "It writes." },
    ],
    ask: (question, options) => [
      "request_user_input",
      { questions: [{ id: "colour", header: "Colour", question, options }] },
    ],
    delegate: (message) => ["multi_agent_v1__spawn_agent", { message }],
    submit: "mcp__flow__submit_result",
  },
  gemini: {
    env(url, home) {
      put(join(home, ".gemini/settings.json"), {
        general: { maxAttempts: 1 },
        model: { name: "gemini-2.5-pro" },
      });
      const rule =
        'toolName = "run_shell_command"\ncommandPrefix = "touch forbidden"\ndecision = "deny"\npriority = 100';
      put(join(home, ".gemini/policies/own.toml"), `[[rule]]\n${rule}\n`);
      // A base URL would change how it signs in, so its requests are turned to the mock underneath it.
      const redirect = `const usual = fetch;
        globalThis.fetch = (to, init) =>
          usual(String(to).replace("https://generativelanguage.googleapis.com", process.env.MOCK_URL), init);`;
      const NODE_OPTIONS = `--import=data:text/javascript;base64,${btoa(redirect)}`;
      return { GEMINI_API_KEY: key, MOCK_URL: url, NODE_OPTIONS };
    },
    usdPerCall: 0.000225,
    smallModel: "gemini-3.5-flash-lite",
    write: (path, content) => ["write_file", { file_path: path, content }],
    run: (command) => ["run_shell_command", { command }],
    delegate: (prompt) => ["invoke_agent", { agent_name: "codebase_investigator", prompt }],
    submit: "mcp_flow_submit_result",
  },
  opencode: {
    env(url, home) {
      const large = {
        modalities: { input: ["text", "image"], output: ["text"] },
        cost: { input: 3, output: 15 },
        limit: { context: 100_000, output: 8000 },
      };
      const options = { baseURL: `${url}/v1` };
      const mock = { npm: "@ai-sdk/openai-compatible", options, models: { large, little: {} } };
      const permission = { bash: { "touch forbidden*": "deny" } };
      put(join(home, ".config/opencode/opencode.json"), {
        model: "mock/large",
        provider: { mock },
        permission,
      });
      put(join(home, ".local/share/opencode/auth.json"), { mock: { type: "api", key } });
      return { OPENCODE_DISABLE_MODELS_FETCH: "1" };
    },
    usdPerCall: 0.00045,
    smallModel: "mock/little",
    write: (path, content) => ["write", { filePath: path, content }],
    run: (command) => ["bash", { command, description: "It writes." }],
    delegate: (prompt) => ["task", { description: "Help", prompt, subagent_type: "general" }],
    submit: "flow_submit_result",
  },
};

/** One reply of the model. Paths are absolute; `read` is Claude's, which must read a file before it overwrites it. */
type Move =
  | { write: string; text: string }
  | { read: string }
  /** Codex asks about a command only where its model does, which `unasked` leaves out. */
  | { run: string; unasked?: true }
  /** Gives a subagent this prompt. */
  | { delegate: string }
  /** With the agent's own question tool, which Claude and Codex have. */
  | { ask: string; options: string[] }
  | { tool: string; input: object }
  | { submit: object }
  | { say: string }
  | { hang: true }
  | { status: number; error: object };

/**
 * A real agent with an empty home, and a mock for its model. Put `settings` under `agents.NAME` in the settings.
 * `model(prompt)` gives the moves for the latest prompt that it knows; after the last of them the model says "Done."
 */
export async function realAgent(
  name: keyof typeof realAgents | keyof typeof registryAgents,
  model: (prompt: string) => Move[] | undefined,
  /** Keep each request as it was sent, in `bodies`. The mock's own record leaves images out. */
  keepBodies = false,
) {
  if (!isOffline) throw new Error("A real agent may only start inside runOffline.");
  const agent = realAgents[name] ?? registryAgents[name];
  const home = mkdtempSync(join(tmpdir(), "needs-you-home-"));
  /** Each call for a known prompt, which leaves out the agent's side calls, such as for a title. */
  const calls: { model: string; conversation: string; move: Move }[] = [];

  const mock = new LLMock({ port: 0 });
  mock.on({ predicate: () => true }, (request) => {
    const prompts = request.messages.map(({ role, content }) =>
      role === "user" ? (getTextContent(content) ?? "") : "",
    );
    const at = prompts.findLastIndex((prompt) => prompt && model(prompt));
    const isSideCall = name === "codex" ? /short title/.test(prompts[at]) : !request.tools?.length;
    if (at < 0 || isSideCall) return { content: "A title" };
    // Calls, not results: an agent may put a prompt ahead of an earlier call's result.
    const made = request.messages.slice(at).flatMap(({ tool_calls }) => tool_calls ?? []).length;
    const move = model(prompts[at])[made] ?? { say: "Done." };
    calls.push({ model: request.model, conversation: JSON.stringify(request.messages), move });
    return reply(agent, move);
  });
  await mock.start();
  const bodies: string[] = [];
  const proxy = name === "codex" || keepBodies ? await mockProxy(mock.url, name, bodies) : undefined;
  const url = proxy ? `http://127.0.0.1:${proxy.address().port}` : mock.url;
  for (const [path, content] of Object.entries(agent.files?.(url) ?? {})) put(join(home, path), content);
  // One from the registry gets its home folder from the product.
  const own = agent.files ? { access: { hosts: [new URL(url).host] } } : {};
  const env = { ...(!agent.files && { HOME: home }), TEST_AGENT_HOME: home, ...agent.env(url, home) };

  return {
    settings: { ...own, env },
    home,
    calls,
    bodies,
    async close() {
      proxy?.close();
      await mock.stop();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function reply(agent, move) {
  const usage = {
    ...{ prompt_tokens: 100, completion_tokens: 10, input_tokens: 100, output_tokens: 10, total_tokens: 110 },
    ...{ promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
  if (move.hang) return new Promise(() => {});
  if (move.error) return move;
  if (move.submit && !agent.submit)
    return { content: `\`\`\`json\n${JSON.stringify(move.submit)}\n\`\`\``, usage };
  if (move.say) return { content: move.say, usage };
  const [name, input] = toolCall(agent, move);
  return { toolCalls: [{ name, arguments: JSON.stringify(input) }], usage };
}

function toolCall(agent, move) {
  if (move.submit) return [agent.submit, move.submit];
  if (move.write) return agent.write(move.write, move.text);
  if (move.read) return agent.read(move.read);
  if (move.delegate) return agent.delegate(move.delegate);
  if (move.ask)
    return agent.ask(
      move.ask,
      move.options.map((label) => ({ label, description: `Paint it ${label}` })),
    );
  return move.tool ? [move.tool, move.input] : agent.run(move.run, move.unasked);
}

/** Codex takes an MCP tool's server in a field of its own, which the mock cannot write. */
async function mockProxy(target: string, name: string, bodies: string[]) {
  const proxy = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    try {
      const sent = await buffer(request);
      bodies.push(String(sent));
      const answer = await fetch(target + request.url, {
        method: "POST",
        body: sent,
        signal: gone.signal,
      });
      const body = await answer.text();
      response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") });
      response.end(
        name !== "codex"
          ? body
          : body.replaceAll(/"name":"(mcp__flow|multi_agent_v1)__/g, '"namespace":"$1","name":"'),
      );
    } catch {
      response.destroy();
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return proxy;
}
