import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, PROTOCOL_VERSION, type SessionUpdate } from "@agentclientprotocol/sdk";
import { playOrchestrator, playProposer } from "./play-advisers.ts";
import { playStep } from "./play-step.ts";
import { Stage } from "./stage.ts";

let cwd = process.cwd();
let turn = new AbortController();

function roleFor(prompt: string) {
  if (prompt.startsWith("You are the Orchestrator")) return playOrchestrator;
  return prompt.startsWith("You are the Proposer") ? playProposer : playStep;
}

agent({ name: "needs-you-demo" })
  .onRequest("initialize", () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: "needs-you-demo", title: "Demo (scripted, no model)", version: "1" },
    // It remembers nothing but the files, so any session can be resumed.
    agentCapabilities: { sessionCapabilities: { resume: {} } },
  }))
  .onRequest("session/new", ({ params }) => {
    cwd = params.cwd;
    return { sessionId: randomUUID() };
  })
  .onRequest("session/resume", ({ params }) => {
    cwd = params.cwd;
    return {};
  })
  .onNotification("session/cancel", () => turn.abort())
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    turn = new AbortController();
    const send = (update: SessionUpdate) => client.notify("session/update", { sessionId, update });
    const stage = new Stage(cwd, send, turn.signal);
    const text = prompt.map((block) => (block.type === "text" ? block.text : "")).join("\n");
    try {
      await stage.say("*Scripted demo: no model is used, but the edits and the tests are real.*");
      await stage.report(await roleFor(text)(stage, text));
      return { stopReason: "end_turn" };
    } catch (error) {
      if (turn.signal.aborted) return { stopReason: "cancelled" };
      throw error;
    }
  })
  .connect(
    ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
  );
