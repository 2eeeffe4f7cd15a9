import { Refusal } from "../errors.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Draft } from "./draft.ts";
import type { BacklogInput } from "./events.ts";
import { choose } from "./routes.ts";
import { type Backlog, hasEnded, type Wait } from "./state.ts";
import { whatHappened } from "./what-happened.ts";

/** Takes an input for a flow run that has not begun. Those of the server are dropped if it has changed since `as_of`. */
export function onBacklogInput(draft: Draft, input: BacklogInput): void {
  const { state } = draft;
  if (input.as_of !== undefined && input.as_of !== state.seq) return;
  if (input.type === "edited" && !input.args && !input.after) {
    // Only a title, which may change at any time.
    edit(draft, input);
    return;
  }
  const backlog = expectBacklog(draft);
  switch (input.type) {
    case "held":
      if (backlog.held && backlog.until === input.until) return;
      draft.record(input);
      state.backlog = { rank: backlog.rank, held: true, until: input.until };
      break;
    case "released":
      if (!backlog.held) return;
      draft.record(input);
      state.backlog = { rank: backlog.rank };
      break;
    case "moved":
      draft.record(input);
      state.backlog = { ...backlog, rank: input.rank };
      break;
    case "edited":
      edit(draft, input);
      break;
    case "admitted":
      draft.record(input);
      state.backlog = undefined;
      state.status = "running";
      choose(draft, stepOf(draft.flow, state.step));
      break;
    case "prerequisites_lost":
      draft.record(input);
      draft.openWait({ cause: "prerequisite", question: input.question, lost: input.ids });
      break;
    default:
      input satisfies never;
  }
}

function expectBacklog({ state }: Draft): Backlog {
  if (state.backlog && !hasEnded(state)) return state.backlog;
  throw new Refusal(
    "action_not_available",
    `Flow run ${state.id} is not in the backlog. ${whatHappened(state)}`,
  );
}

function edit(draft: Draft, input: BacklogInput & { type: "edited" }): void {
  const { state } = draft;
  if (state.wait?.cause === "approval")
    throw new Refusal("action_not_available", "This start waits for approval. Allow or deny it first.");
  draft.record(input);
  if (input.title !== undefined) state.title = input.title ?? undefined;
  if (input.args) state.args = input.args;
  if (!input.after) return;
  state.after = input.after;
  if (state.wait?.lost?.some((id) => !input.after?.includes(id))) draft.closeWait(null);
}

/** After `allow` on a card in the backlog. */
export function goOnWithout({ state }: Draft, { lost = [] }: Wait): void {
  state.after = state.after?.filter((id) => !lost.includes(id));
}
