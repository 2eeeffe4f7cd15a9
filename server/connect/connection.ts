import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { TerminalAgentName } from "../engine/terminal-agents.ts";

/** What `needs-you connect` stores, in a folder that only the user can read. */
export type Connection = {
  agent: TerminalAgentName;
  url: string;
  /** It can raise cards and read their answers, and nothing else. */
  token: string;
  /** The agent's own folder of settings. */
  agentFolder: string;
  /** The parts of the agent's settings that `connect` created, so that `disconnect` removes no others. */
  created: string[];
};

const REPLY_LIMIT_MS = 10_000;

export const connectionFile = (folder: string) => join(folder, "connection.json");

export function readConnection(folder: string): Connection | undefined {
  try {
    return JSON.parse(readFileSync(connectionFile(folder), "utf8"));
  } catch {
    return undefined;
  }
}

type Options = { method?: string; signal?: AbortSignal };

/** `path` is below /api/terminal. It rejects where the server is down or slow. `wait` in a body asks for a long poll. */
export async function callServer<Reply>(
  { url, token }: Connection,
  path: string,
  body?: Record<string, unknown>,
  { method = "POST", signal }: Options = {},
): Promise<{ status: number; reply?: Reply }> {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, REPLY_LIMIT_MS + Number(body?.wait ?? 0) * 1000);
  signal?.addEventListener("abort", abort);
  try {
    const response = await fetch(`${url}/api/terminal${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) },
      body: JSON.stringify(body),
      redirect: "error",
      signal: stop.signal,
    });
    const text = await response.text();
    return { status: response.status, reply: response.ok ? JSON.parse(text) : undefined };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}
