import { join } from "node:path";
import type { Request } from "../../terminal/protocol.ts";
import type { Session } from "../watcher/session.ts";
import type { AgentInput, ConnectedAgent } from "./connected-agent.ts";
import { answerOf, diffOfPatch, otherInput, type Question, questionRequest } from "./requests.ts";

type Permission = { id: string; permission: string; patterns: string[]; metadata: Record<string, unknown> };
type Questions = { id: string; questions: (Question & { multiple?: boolean })[] };
type Event<Type, Properties> = { type: Type; properties: Properties & { sessionID: string } };

/** All but `prompt` are OpenCode's own. */
export type OpenCodeEvent =
  | Event<"prompt", { text: string }>
  | Event<"permission.asked", Permission>
  | Event<"question.asked", Questions>
  | Event<"permission.replied" | "question.replied" | "question.rejected", { requestID: string }>
  | Event<"session.idle" | "session.deleted", object>;
export type OpenCodeInput = AgentInput & { event: OpenCodeEvent; last_words?: string };

/** A request for the plugin to make of OpenCode's API, or the next prompt. */
export type OpenCodeReply = { url: string; body: object } | { message: string };

function requestOf({ permission, patterns, metadata }: Permission): Request {
  const { command, filepath, diff, ...rest } = metadata;
  if (permission === "bash" && typeof command === "string")
    return { kind: "permission", title: command, command, input: otherInput(rest) };
  // A patch to several files lists them in `files`.
  if (permission === "edit" && typeof diff === "string" && !rest.files)
    return { kind: "permission", title: `Edit ${filepath}`, diffs: [diffOfPatch(String(filepath), diff)] };
  return { kind: "permission", title: `${permission} ${patterns.join(" ")}`, input: otherInput(metadata) };
}

async function askPermission(session: Session, asked: Permission, gone: AbortSignal) {
  const [outcome] = (await session.ask(asked.id, [requestOf(asked)], gone)) ?? [];
  if (!outcome) return undefined;
  const body = outcome.status === "denied" ? { reply: "reject", message: outcome.reason } : { reply: "once" };
  return { url: `/permission/${asked.id}/reply`, body };
}

async function askQuestions(session: Session, { id, questions }: Questions, gone: AbortSignal) {
  const requests = questions.map((each) => questionRequest(each, each.multiple));
  const outcomes = await session.ask(id, requests, gone);
  return (
    outcomes && { url: `/question/${id}/reply`, body: { answers: outcomes.map((each) => [answerOf(each)]) } }
  );
}

/** Its half inside OpenCode is hook/opencode-plugin.standalone.ts. */
export const opencode: ConnectedAgent<OpenCodeInput, OpenCodeReply> = {
  folder: (env, home) =>
    env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
  file: "plugins/needs-you.js",
  nextStep: "Start OpenCode again, and send a prompt.",
  isEnd: ({ event }) => event.type === "session.deleted",
  follow:
    (session) =>
    async ({ event, last_words }, gone) => {
      switch (event.type) {
        case "prompt":
          session.working(event.properties.text);
          return undefined;
        case "permission.asked":
          return askPermission(session, event.properties, gone);
        case "question.asked":
          return askQuestions(session, event.properties, gone);
        case "permission.replied":
        case "question.replied":
        case "question.rejected":
          session.withdraw((key) => key === event.properties.requestID);
          return undefined;
        case "session.idle": {
          // An interrupted turn drops its requests without an event.
          session.withdraw();
          session.idle(last_words);
          const message = await session.nextMessage(gone);
          return message ? { message } : undefined;
        }
      }
    },
};
