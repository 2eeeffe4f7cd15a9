import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { getTextContent, LLMock } from "@copilotkit/aimock";
import { isOffline } from "./real-agents-offline.ts";

const key = "dummy-key";

/** How each program is pointed at the mock, and what its model calls its tools. */
export const realAgents = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    smallModel: "haiku",
    write: (path, content) => ["Write", { file_path: path, content }],
    read: (path) => ["Read", { file_path: path }],
    run: (command) => ["Bash", { command }],
    submit: "mcp__flow__submit_result",
  },
  codex: {
    env(url, home) {
      const provider = `name = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "OPENAI_API_KEY"`;
      mkdirSync(join(home, ".codex"));
      writeFileSync(
        join(home, ".codex", "config.toml"),
        `model = "gpt-5.5"\nmodel_provider = "mock"\n[model_providers.mock]\n${provider}\n`,
      );
      return { OPENAI_API_KEY: key };
    },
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
    submit: "mcp__flow__submit_result",
  },
  gemini: {
    env(url, home) {
      mkdirSync(join(home, ".gemini"));
      writeFileSync(join(home, ".gemini", "settings.json"), JSON.stringify({ general: { maxAttempts: 1 } }));
      return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key, GEMINI_MODEL: "gemini-2.5-pro" };
    },
    smallModel: "gemini-3.5-flash-lite",
    write: (path, content) => ["write_file", { file_path: path, content }],
    run: (command) => ["run_shell_command", { command }],
    submit: "mcp_flow_submit_result",
  },
  opencode: {
    env(url) {
      const options = { baseURL: `${url}/v1`, apiKey: key };
      const mock = { npm: "@ai-sdk/openai-compatible", options, models: { large: {}, little: {} } };
      const config = JSON.stringify({ model: "mock/large", provider: { mock } });
      return { OPENCODE_CONFIG_CONTENT: config, OPENCODE_DISABLE_MODELS_FETCH: "1" };
    },
    smallModel: "mock/little",
    write: (path, content) => ["write", { filePath: path, content }],
    run: (command) => ["bash", { command, description: "It writes." }],
    submit: "flow_submit_result",
  },
};

/** One reply of the model. Paths are absolute; `read` is Claude's, which must read a file before it overwrites it. */
type Move =
  | { write: string; text: string }
  | { read: string }
  /** Codex asks about a command only where its model does, which `unasked` leaves out. */
  | { run: string; unasked?: true }
  | { submit: object }
  | { say: string }
  | { hang: true }
  | { status: number; error: object };

/**
 * A real agent with an empty home, and a mock for its model. Put `settings` under `agents.NAME` in the settings.
 * `model(prompt)` gives the moves for the latest prompt that it knows; after the last of them the model says "Done."
 */
export async function realAgent(
  name: keyof typeof realAgents,
  model: (prompt: string) => Move[] | undefined,
) {
  if (!isOffline) throw new Error("A real agent may only start inside runOffline.");
  const agent = realAgents[name];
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
    const made = request.messages.slice(at).filter(({ role }) => role === "tool").length;
    const move = model(prompts[at])[made] ?? { say: "Done." };
    calls.push({ model: request.model, conversation: JSON.stringify(request.messages), move });
    return reply(agent, move);
  });
  await mock.start();
  const proxy = name === "codex" ? await namespacingProxy(mock.url) : undefined;
  const url = proxy ? `http://127.0.0.1:${proxy.address().port}` : mock.url;

  return {
    settings: { env: { HOME: home, ...agent.env(url, home) } },
    calls,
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
  if (move.say) return { content: move.say, usage };
  const [name, input] = move.submit
    ? [agent.submit, move.submit]
    : move.write
      ? agent.write(move.write, move.text)
      : move.read
        ? agent.read(move.read)
        : agent.run(move.run, move.unasked);
  return { toolCalls: [{ name, arguments: JSON.stringify(input) }], usage };
}

/** Codex takes an MCP tool's server in a field of its own, which the mock cannot write. */
async function namespacingProxy(target: string) {
  const proxy = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    try {
      const answer = await fetch(target + request.url, {
        method: "POST",
        body: await buffer(request),
        signal: gone.signal,
      });
      const body = await answer.text();
      response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") });
      response.end(body.replaceAll('"name":"mcp__flow__', '"namespace":"mcp__flow","name":"'));
    } catch {
      response.destroy();
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return proxy;
}
