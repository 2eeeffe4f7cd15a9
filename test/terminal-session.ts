import { restClient } from "./server.ts";

export const command = (text: string) => ({ kind: "permission", title: "Run a command", command: text });

/** Plays the hooks of one terminal session. */
export function terminalSession(url: string, token: string, fields: object = {}) {
  const session = {
    id: "s1",
    agent: "claude",
    folder: "~/shop",
    branch: "main",
    machine: "laptop",
    ...fields,
  };
  const { api, send } = restClient(url, token);
  const call = (name: string, body = {}) => api(`/terminal/${name}`, { session, ...body });
  return {
    session,
    call,
    /** The reply with its status, for calls that are refused. */
    send: (name: string, body = {}) => send(`/terminal/${name}`, { session, ...body }),
    report: async (body = {}): Promise<number> => (await call("report", body)).flow_run_id,
    ask: (request_id: string, request: object, more = {}) => call("ask", { request_id, request, ...more }),
  };
}
