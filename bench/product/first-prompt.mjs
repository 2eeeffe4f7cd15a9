// Runs in a network namespace with loopback alone. Prints each real agent's ms until its prompt reaches the mock model.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { knownAgents } from "../../server/agents/known/known-agents.ts";
import { realAgent } from "../../test/real-agents.ts";
import { inTurns } from "./figures.mjs";
import { newSite, serve } from "./server.mjs";

const [scratch, samples] = process.argv.slice(2);
const PROMPT = "Fix the rounding of invoices";
const flows = { work: { steps: { work: { prompt: PROMPT } } } };

/** The agent with an empty home folder. `sent()` resolves with the time at which its next prompt arrives. */
async function mocked(name) {
  let arrival;
  const agent = await realAgent(name, (prompt) => {
    if (!prompt.includes(PROMPT)) return undefined;
    // The first move is read only for the prompt itself, and not for a side call such as a title.
    return {
      get 0() {
        arrival.resolve(Date.now());
        return { submit: { result: "done" } };
      },
    };
  });
  function sent() {
    arrival = Promise.withResolvers();
    return arrival.promise;
  }
  return { settings: agent.settings, sent, [Symbol.asyncDispose]: agent.close };
}

/** The least that an ACP client can do: no sandbox, no report tool and no mode. */
async function bare({ name, command: [command, ...args] }, { settings, sent }, cwd) {
  const signIn = name === "codex" && { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' };
  const env = { PATH: process.env.PATH, ...settings.env, ...signIn };
  const [began, arrival] = [Date.now(), sent()];
  const child = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"], detached: true });
  const exited = once(child, "exit");
  const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
  const { agent } = acp.client({ name: "bench" }).connect(stream);
  try {
    await agent.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
    const turn = agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: PROMPT }] });
    const arrived = await Promise.race([arrival, turn.then(() => assert.fail(`${name} sent no prompt.`))]);
    return arrived - began;
  } finally {
    process.kill(-child.pid, "SIGKILL");
    await exited;
  }
}

/** From the request that starts a flow run, so its workspace and sandbox count too. */
async function inStep({ api, until }, { sent }) {
  const [began, arrival] = [Date.now(), sent()];
  const { id } = await api("/flow-runs", { flow: "work" });
  const ended = until(id, "done", 250);
  const arrived = await Promise.race([arrival, ended]);
  await ended;
  return arrived - began;
}

const times = {};
for (const known of knownAgents) {
  await using agent = await mocked(known.name);
  const settings = { agents: { [known.name]: agent.settings }, default_agent: known.name };
  await using server = await serve(newSite(scratch, { git: true, flows, settings }));
  const ways = [() => bare(known, agent, server.projectDir), () => inStep(server, agent)];
  times[known.label] = await inTurns(ways, (way) => way(), { samples: Number(samples) });
}
console.log(JSON.stringify(times));
