// Codex runs its sessions in a shared background server, of which the terminal is one client. A second client gets the
// same requests, and the first answer wins. A hook could not do that, since Codex shows no prompt while one runs.
import { connect } from "node:net";
import { join } from "node:path";
import WebSocket from "ws";
import type { Request } from "../../terminal/protocol.ts";
import type { Outcome, Session } from "../watcher/session.ts";
import { answerOf, diffOfPatch, otherInput, type Question, questionRequest } from "./requests.ts";

type Change = { path: string; kind: { type: string; move_path?: string | null }; diff: string };
type Params = {
  threadId: string;
  turnId?: string;
  itemId?: string;
  requestId?: number | string;
  turn?: { error?: { message: string } | null };
  item?: { id: string; changes?: Change[] };
  reason?: string | null;
  command?: string | null;
  cwd?: string;
  grantRoot?: string | null;
  networkApprovalContext?: { host: string } | null;
  additionalPermissions?: object | null;
  permissions?: object;
  questions?: (Question & { id: string; isSecret?: boolean })[];
  message?: string;
  _meta?: { codex_approval_kind?: string; tool_params?: object } | null;
};
type Message = { id?: number | string; method?: string; params?: Params; error?: object };

/** The cards for a request, and how their outcomes become its result. A text is a notice. */
type Asked = { requests: Request[]; result(outcomes: Outcome[]): object } | string;

function permission(
  params: Params,
  shown: { title: string; [field: string]: unknown },
  yes: object,
  no: object,
): Asked {
  return {
    requests: [{ kind: "permission", reason: params.reason ?? undefined, ...shown }],
    result: ([outcome]) => (outcome?.status === "allowed" ? yes : no),
  };
}

function diffOf({ path, kind, diff }: Change) {
  if (kind.type === "add") return { path, old_text: null, new_text: diff };
  if (kind.type === "delete") return { path, old_text: diff, new_text: "" };
  return diffOfPatch(kind.move_path ? `${path} → ${kind.move_path}` : path, diff);
}

function read(method: string, params: Params, folder: string, changes?: Change[]): Asked | undefined {
  const decisions = [{ decision: "accept" }, { decision: "decline" }] as const;
  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { command, networkApprovalContext: network, additionalPermissions: permissions, cwd } = params;
      const title = network ? `Connect to ${network.host}` : (command ?? "Run a command");
      const input = otherInput({ network, permissions, folder: cwd === folder ? undefined : cwd });
      return permission(params, { title, command: command ?? undefined, input }, ...decisions);
    }
    case "item/fileChange/requestApproval": {
      if (!changes) return "it asks to change files.";
      const title = `Edit ${changes.map(({ path }) => path).join(", ")}`;
      const input = otherInput({ "also allow writes in": params.grantRoot });
      return permission(params, { title, diffs: changes.map(diffOf), input }, ...decisions);
    }
    case "item/permissions/requestApproval": {
      const { permissions = {} } = params;
      const shown = { title: "Widen its sandbox for this turn", input: otherInput(permissions) };
      return permission(params, shown, { permissions, scope: "turn" }, { permissions: {}, scope: "turn" });
    }
    case "mcpServer/elicitation/request": {
      const { message = "An MCP server has a question.", _meta } = params;
      if (_meta?.codex_approval_kind !== "mcp_tool_call") return message;
      const shown = { title: message, input: otherInput(_meta.tool_params ?? {}) };
      return permission(params, shown, { action: "accept", content: {} }, { action: "decline" });
    }
    case "item/tool/requestUserInput": {
      const { questions = [] } = params;
      if (questions.some(({ isSecret }) => isSecret)) return "it asks for a secret.";
      return {
        requests: questions.map((each) => questionRequest(each)),
        result: (outcomes) => ({
          answers: Object.fromEntries(
            questions.map(({ id }, at) => [id, { answers: [answerOf(outcomes[at])] }]),
          ),
        }),
      };
    }
  }
}

/** Returns a function that follows a thread of the session: its own, or a subagent's. It is safe to call again. */
export function joinDaemon(session: Session): (threadId: string) => void {
  const path = join(session.connection().agentFolder, "app-server-control", "app-server-control.sock");
  const threads = new Set<string>();
  const changes = new Map<string | undefined, Change[]>();
  /** Codex sends its open requests again whenever a client follows their thread. */
  const seen = new Set<string>();
  let socket: WebSocket | undefined;
  let isReady = false;
  let calls = 0;

  const send = (message: object) => socket?.send(JSON.stringify(message), () => {});
  const call = (method: string, params: object) => send({ id: ++calls, method, params });
  const subscribe = (threadId: string) => call("thread/resume", { threadId, excludeTurns: true });

  async function answer(id: number | string, method: string, params: Params): Promise<void> {
    const key = `request ${id}`;
    const asked = read(method, params, session.folder, changes.get(params.itemId));
    if (!asked || seen.has(key)) return;
    seen.add(key);
    if (typeof asked === "string") return session.notify(key, asked);
    const outcomes = await session.ask(key, asked.requests, session.ended);
    if (!outcomes) return;
    const [first] = outcomes;
    // A refusal has no field for a reason.
    if (first?.status === "denied" && first.reason) {
      const input = [{ type: "text", text: first.reason }];
      call("turn/steer", { threadId: params.threadId, expectedTurnId: params.turnId, input });
    }
    send({ id, result: asked.result(outcomes) });
  }

  function receive({ id, method, params }: Message): void {
    if (id === "start" && !method) {
      isReady = true;
      send({ method: "initialized" });
      for (const threadId of threads) subscribe(threadId);
    }
    // It also tells every client about new threads of other sessions.
    if (!method || !params || !threads.has(params.threadId)) return;
    if (id !== undefined) answer(id, method, params).catch(() => {});
    else if (method === "item/started" && params.item?.changes)
      changes.set(params.item.id, params.item.changes);
    else if (method === "item/completed") changes.delete(params.item?.id);
    // No hook runs when a turn fails.
    else if (method === "turn/completed" && params.turn?.error && params.threadId === session.id)
      session.idle(params.turn.error.message);
    else if (method === "serverRequest/resolved")
      session.withdraw((key) => key === `request ${params.requestId}`);
  }

  function open(): WebSocket {
    const clientInfo = { name: "needs_you", title: "Needs You", version: "1" };
    return new WebSocket("ws://localhost", {
      createConnection: () => connect(path),
      perMessageDeflate: false,
    })
      .on("open", () => send({ id: "start", method: "initialize", params: { clientInfo } }))
      .on("message", (data) => receive(JSON.parse(String(data))))
      .on("error", () => {})
      .on("close", () => {
        socket = undefined;
        isReady = false;
        session.withdraw((key) => seen.has(key));
        seen.clear();
      });
  }

  session.ended.addEventListener("abort", () => socket?.terminate());
  return (threadId) => {
    threads.add(threadId);
    socket ??= open();
    if (isReady) subscribe(threadId);
  };
}
