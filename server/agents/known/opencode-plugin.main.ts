// Runs inside OpenCode, as a plugin. Over ACP, OpenCode drops its subagents' permission requests and
// leaves out their cost, and its variable for permissions replaces the user's rules. This fills those gaps.
// OpenCode calls every export as a plugin, so there is only one.
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import type { RequestPermissionResponse } from "@agentclientprotocol/sdk/unstable";
import { askingConfig, type OpenCodeConfig } from "./opencode-rules.ts";

type Asked = {
  id: string;
  sessionID: string;
  permission: string;
  metadata: { filepath?: string; command?: string; url?: string };
  patterns: string[];
  tool?: { callID: string };
};

type Message = {
  id: string;
  sessionID: string;
  role: string;
  providerID: string;
  modelID: string;
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
};

type OpenCodeEvent =
  | { type: "permission.asked"; properties: Asked }
  | { type: "session.created" | "session.updated"; properties: { info: { id: string; parentID?: string } } }
  | { type: "message.updated"; properties: { info: Message } };

type Client = {
  session: { get(request: object): Promise<{ data?: { parentID?: string } }> };
  postSessionIdPermissionsPermissionId(request: object): Promise<unknown>;
};

const kinds: Record<string, string> = { bash: "execute", edit: "edit", webfetch: "fetch", read: "read" };

const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

/** It listens only while it waits: at start it would take the first messages away from OpenCode. */
function requestPermission(id: string, params: object) {
  return new Promise<RequestPermissionResponse | undefined>((resolve) => {
    const copy = new PassThrough();
    const pass = (bytes: Buffer) => copy.write(bytes);
    process.stdin.on("data", pass);
    createInterface({ input: copy }).on("line", (line) => {
      if (!line.startsWith("{") || !line.includes(`"id":"${id}"`)) return;
      process.stdin.off("data", pass);
      resolve(JSON.parse(line).result);
    });
    send({ id, method: "session/request_permission", params });
  });
}

async function askForSubagent(client: Client, asked: Asked): Promise<void> {
  const { id, sessionID, permission, metadata, patterns } = asked;
  const { data } = await client.session.get({ path: { id: sessionID } });
  if (!data?.parentID) return;
  const toolCall = {
    toolCallId: asked.tool?.callID ?? id,
    kind: kinds[permission] ?? "other",
    title: metadata.command ?? metadata.filepath ?? metadata.url ?? `${permission} ${patterns.join(" ")}`,
    rawInput: metadata,
  };
  const options = [
    { optionId: "once", kind: "allow_once", name: "Allow" },
    { optionId: "reject", kind: "reject_once", name: "Deny" },
  ];
  const reply = await requestPermission(id, { sessionId: data.parentID, toolCall, options });
  const response = reply?.outcome.outcome === "selected" ? reply.outcome.optionId : "reject";
  await client.postSessionIdPermissionsPermissionId({
    path: { id: sessionID, permissionID: id },
    body: { response },
  });
}

const subagents = new Set<string>();

function reportCall({ id, sessionID, role, providerID, modelID, cost, tokens }: Message): void {
  if (role !== "assistant") return;
  const { input, output, reasoning, cache } = tokens;
  const counts = { input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write };
  const params = {
    id,
    model: `${providerID}/${modelID}`,
    usd: cost,
    tokens: counts,
    subagent: subagents.has(sessionID),
  };
  send({ method: "_needs_you/model_call", params });
}

export default async ({ client }: { client: Client }) => ({
  async config(config: OpenCodeConfig) {
    Object.assign(config, askingConfig(config));
    send({ method: "_needs_you/plugin_ready", params: {} });
  },
  // That setting is for OpenCode's own start, and not for the commands that it runs. npm ignores an empty one.
  async "shell.env"(_shell: unknown, { env }: { env: Record<string, string> }) {
    env.NPM_CONFIG_FETCH_RETRIES = "";
  },
  async event({ event }: { event: OpenCodeEvent }) {
    if (event.type === "permission.asked") void askForSubagent(client, event.properties);
    if (
      (event.type === "session.created" || event.type === "session.updated") &&
      event.properties.info.parentID
    )
      subagents.add(event.properties.info.id);
    if (event.type === "message.updated") reportCall(event.properties.info);
  },
});
