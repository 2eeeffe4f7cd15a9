import { Refusal } from "../errors.ts";
import { limits } from "../limits.ts";
import type { Draft } from "./draft.ts";
import type { TerminalInput } from "./events.ts";
import { forgetDelivered } from "./messages.ts";
import {
  hasEnded,
  type State,
  type Terminal,
  type TerminalOutcome,
  type TerminalPlace,
  type TerminalRequest,
} from "./state.ts";

const OUTCOMES_KEPT = 50;

/** A card is on the board this long before anyone is notified, so that the terminal can answer first. */
const MIN_QUIET_MS = 10_000;

const outcomeOfAction = { allow: "allowed", deny: "denied", answer: "answered" } as const;

export function beginSession({ state, stamp: { actor, at } }: Draft, place: TerminalPlace): void {
  if (actor.kind !== "person") throw new Error("A terminal session needs an owner");
  const owner = { id: actor.id, name: actor.name };
  state.terminal = { ...place, owner, idle: false, since: at, requests: [], outcomes: [] };
  state.privateTo = owner.id;
}

/** Takes what a session's hooks report. Anything that is no news is dropped, so a hook may repeat itself. */
export function onTerminalInput(draft: Draft, input: TerminalInput): void {
  const { terminal } = draft.state;
  if (!terminal || hasEnded(draft.state)) return;
  switch (input.type) {
    case "terminal_reported":
      report(draft, terminal, input);
      break;
    case "terminal_asked":
      ask(draft, terminal, input);
      break;
    case "terminal_withdrew":
      withdraw(draft, terminal, input);
      break;
    case "terminal_closed":
      draft.record(input);
      draft.closeWait(null);
      draft.end("done");
      break;
    default:
      input satisfies never;
  }
}

type InputOf<Type> = TerminalInput & { type: Type };

function change({ state }: Draft, changes: Partial<Terminal>): void {
  state.terminal &&= { ...state.terminal, ...changes };
}

function report(draft: Draft, terminal: Terminal, input: InputOf<"terminal_reported">): void {
  const { folder, branch, idle = terminal.idle } = input;
  const turns = idle !== terminal.idle;
  const lastWords = input.last_words ?? (turns ? undefined : terminal.lastWords);
  if (!turns && folder === terminal.folder && branch === terminal.branch && lastWords === terminal.lastWords)
    return;
  draft.record(input);
  change(draft, { folder, branch, idle, lastWords, since: turns ? draft.stamp.at : terminal.since });
  if (idle) forgetDelivered(draft);
}

function ask(draft: Draft, { requests, outcomes }: Terminal, input: InputOf<"terminal_asked">): void {
  if ([...requests, ...outcomes].some(({ id }) => id === input.request.id)) return;
  if (requests.length >= limits.terminal.requests)
    throw new Refusal("too_large", `A session can have at most ${limits.terminal.requests} open requests.`);
  draft.record(input);
  change(draft, { requests: [...requests, input.request] });
}

/** One that has `expired` may be asked again, as when a laptop wakes up. Any other stays withdrawn. */
function withdraw(draft: Draft, { requests, outcomes }: Terminal, input: InputOf<"terminal_withdrew">): void {
  const { request_id: named, expired } = input;
  const open = requests.map(({ id }) => id);
  // A withdrawal may overtake its request.
  const isNews = (id: string) => open.includes(id) || !(expired || outcomes.some((each) => each.id === id));
  const ids = (named === undefined ? open : [named]).filter(isNews);
  if (ids.length === 0) return;
  draft.record(input);
  if (ids.some((id) => id === open[0])) draft.closeWait(null);
  change(draft, { requests: requests.filter(({ id }) => !ids.includes(id)) });
  if (!expired) for (const id of ids) settle(draft, id, "withdrawn");
}

function settle(draft: Draft, id: string, status: TerminalOutcome["status"]): void {
  const { terminal, seq } = draft.state;
  if (!terminal) return;
  change(draft, {
    requests: terminal.requests.filter((each) => each.id !== id),
    outcomes: [...terminal.outcomes, { id, status, seq }].slice(-OUTCOMES_KEPT),
  });
}

/** Follows every transition of a session: keeps what a person decided for the hook, and opens the next card. */
export function serveRequests(draft: Draft, before: State): void {
  const { state } = draft;
  if (draft.events.length === 0) return;
  if (hasEnded(state)) change(draft, { requests: [] });
  const [first] = before.terminal?.requests ?? [];
  const action = before.wait && !state.wait ? state.settled?.action : undefined;
  if (first && (action === "allow" || action === "deny" || action === "answer"))
    settle(draft, first.id, outcomeOfAction[action]);
  for (const request of state.terminal?.requests ?? []) {
    if (request.kind === "permission" && state.allowed?.includes(request.permission.scope))
      settle(draft, request.id, "allowed");
  }
  const [next] = state.terminal?.requests ?? [];
  if (next && !state.wait) openCard(draft, next);
}

function openCard(draft: Draft, request: TerminalRequest): void {
  const quietUntil = Math.max(request.quietUntil, draft.stamp.at + MIN_QUIET_MS);
  switch (request.kind) {
    case "permission": {
      const detail = { type: "permission", request: request.permission } as const;
      draft.openWait({ cause: "permission", question: request.permission.title, detail, quietUntil });
      break;
    }
    case "question": {
      const { question, options, strict } = request;
      draft.openWait({ cause: "question", question, options, strict, inTurn: true, quietUntil });
      break;
    }
    case "notice":
      draft.openWait({ cause: "terminal", question: request.text, quietUntil });
      break;
    default:
      request satisfies never;
  }
}

/** Only its owner decides who sees a session. */
export function share(draft: Draft, input: { type: "shared" | "unshared" }): void {
  const { state } = draft;
  const { actor } = draft.stamp;
  if (!state.terminal)
    throw new Refusal(
      "action_not_available",
      `Flow run ${state.id} is not a terminal session, so the whole team sees it.`,
    );
  const { owner, outcomes } = state.terminal;
  if (actor.kind !== "person" || actor.id !== owner.id)
    throw new Refusal("forbidden", `Only ${owner.name} can change who sees this session.`);
  const privateTo = input.type === "unshared" ? owner.id : undefined;
  if (privateTo === state.privateTo) return;
  draft.record(input);
  state.privateTo = privateTo;
  if (!privateTo) return;
  // Teammates must not go on deciding what runs on the owner's machine. A hook that missed its answer asks again.
  state.allowed = undefined;
  state.messages = state.messages?.filter(({ by, delivered }) => delivered || by === owner.name);
  change(draft, { outcomes: outcomes.filter(({ status }) => status === "withdrawn") });
  if (state.wait) state.wait = { ...state.wait, owner: undefined };
}
