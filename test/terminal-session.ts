import { httpClient } from "./http-client.ts";

export const command = (text: string) => ({ kind: "permission", title: "Run a command", command: text });

/** Plays the hooks of one terminal session. For vitest and Playwright alike. */
export function terminalSession(url: string, token: string, fields: object = {}) {
  const session = {
    id: "s1",
    agent: "claude",
    folder: "~/shop",
    branch: "main",
    machine: "laptop",
    ...fields,
  };
  const client = httpClient(url, { authorization: `Bearer ${token}` });
  /** The reply with its status, for calls that are refused. */
  const send = (name: string, body = {}) => client.post(`/api/terminal/${name}`, { session, ...body });
  async function call(name: string, body = {}) {
    const reply = await send(name, body);
    if (reply.status !== 200) throw new Error(`${name} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
  return {
    session,
    send,
    call,
    report: async (body = {}): Promise<number> => (await call("report", body)).flow_run_id,
    ask: (request_id: string, request: object, more = {}) => call("ask", { request_id, request, ...more }),
  };
}
