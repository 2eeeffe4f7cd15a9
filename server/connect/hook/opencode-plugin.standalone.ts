// Runs inside OpenCode, which has plugins in place of hooks. It calls every export as a plugin, so there is only one.
import type { OpenCodeEvent, OpenCodeInput, OpenCodeReply } from "../agents/opencode.ts";
import { askWatcher, isServersOwn, tellWatcher } from "./tell-watcher.ts";

type Prompt = { agent: string; model: { providerID: string; modelID: string; variant?: string } };
type Part = { type: string; text?: string; synthetic?: boolean };
type Reply<Data> = Promise<{ data?: Data }>;
type Client = {
  session: {
    get(request: object): Reply<{ parentID?: string }>;
    messages(request: object): Reply<{ parts: Part[] }[]>;
  };
  /** The client has no method for questions, and the server has no port. */
  _client: { post(request: { url: string; body: object }): Promise<unknown> };
};

const asking = ["permission.asked", "question.asked", "session.idle"];
const telling = ["permission.replied", "question.replied", "question.rejected", "session.deleted"];

const textOf = (parts: Part[] = []) =>
  parts.flatMap(({ type, text, synthetic }) => (type === "text" && !synthetic ? [text] : [])).join("\n");

export default (folder: string) =>
  async ({ client, directory }: { client: Client; directory: string }) => {
    if (isServersOwn()) return {};
    /** A message from the board must keep these, or it would take a session out of plan mode. */
    const lastPrompts = new Map<string, Prompt>();
    let queue: Promise<unknown> = Promise.resolve();

    /** Keeps events in order, and out of OpenCode's way. */
    function inTurn(work: () => Promise<unknown>): void {
      queue = queue.then(work).catch(() => {});
    }

    async function rootOf(id: string): Promise<string> {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      return parent ? rootOf(parent) : id;
    }

    async function pass(event: OpenCodeEvent): Promise<void> {
      const { sessionID } = event.properties;
      const session_id = await rootOf(sessionID);
      // Of a subagent's events, only its requests concern the board.
      if (session_id !== sessionID && !/^(permission|question)\./.test(event.type)) return;
      const input: OpenCodeInput = { session_id, cwd: directory, event };
      if (event.type === "session.idle") {
        const { data } = await client.session.messages({ path: { id: sessionID }, query: { limit: 1 } });
        input.last_words = textOf(data?.at(-1)?.parts);
      }
      const call = { pid: process.pid, input };
      if (!asking.includes(event.type)) return tellWatcher(folder, call);
      askWatcher<OpenCodeReply>(folder, call)
        .then((reply) => reply && send(reply, sessionID))
        .catch(() => {});
    }

    function send(reply: OpenCodeReply, id: string) {
      if ("url" in reply) return client._client.post(reply);
      const { agent, model } = lastPrompts.get(id) ?? {};
      const body = { agent, model, variant: model?.variant, parts: [{ type: "text", text: reply.message }] };
      return client._client.post({ url: `/session/${id}/prompt_async`, body });
    }

    return {
      async "chat.message"({ sessionID }: { sessionID: string }, sent: { message: Prompt; parts: Part[] }) {
        lastPrompts.set(sessionID, sent.message);
        inTurn(() => pass({ type: "prompt", properties: { sessionID, text: textOf(sent.parts) } }));
      },
      async event({ event }: { event: OpenCodeEvent }) {
        if (asking.includes(event.type) || telling.includes(event.type)) inTurn(() => pass(event));
      },
    };
  };
