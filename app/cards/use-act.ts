import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { Action } from "@/server/engine/actions.ts";
import { actions } from "@/server/engine/actions.ts";
import { counted } from "@/server/text/counted.ts";
import { oneLine } from "@/server/text/shorten.ts";
import { api, type Outputs, offline, refusalOf, UNREACHABLE } from "../client/api";
import { sendDrafts } from "../client/draft";
import type { Sending } from "../client/draft-store";
import { refreshFlowRun } from "../client/flow-run";
import { toast } from "../ui/toast";
import { confirmStop } from "./confirm-stop";
import { nameOf } from "./name-of";
import type { Waiting } from "./waiting";

/** What one press of a button sends. */
export type CardAction = {
  action: Action;
  /** Tells the pressed button from its siblings. */
  from: string;
  /** The run whose proposal is being taken. */
  proposal?: number;
  /** It was pressed beside the diff's comments, so it need not ask before it sends them. */
  inReview?: boolean;
  alsoFor?: { others: Other[]; action: Action };
  attachments?: string[];
  drafts?: Sending["drafts"];
};

/** Another card that asks the same question. */
export type Other = Outputs["board"]["alike"]["items"][number];

function send({ action, ...fields }: Action, more: object): Promise<unknown> {
  // Each action's procedure takes that action's fields, which the types cannot see through the name.
  const procedure = api.waits[action] as { mutate(input: object): Promise<unknown> };
  return procedure.mutate({ ...fields, ...more });
}

async function perform(flowRun: Waiting, chosen: CardAction): Promise<void> {
  const { id, title, needs_you: wait } = flowRun;
  const { action, proposal, alsoFor, attachments, drafts = {} } = chosen;
  const what = action.action === "answer" ? ` “${oneLine(action.answer, 40)}”` : "";
  const done = `You ${actions[action.action].done}${what} · ${oneLine(title, 60)}`;
  await sendDrafts({ flowRunId: id, done, drafts }, (key) =>
    proposal === undefined
      ? send(action, { id, wait_id: wait.wait_id, attachments, key })
      : api.waits.take.mutate({ id, run_id: proposal, key }),
  );
  let others = 0;
  for (const other of alsoFor?.others ?? []) {
    const more = { id: other.id, wait_id: other.wait_id, attachments, unless_claimed: true };
    await sendDrafts({ flowRunId: other.id, done, drafts: {} }, (key) =>
      send(alsoFor?.action ?? action, { ...more, key }),
    ).then(
      () => others++,
      (error) => toast.error(`${nameOf(other)}: ${error.message}`),
    );
  }
  if (action.action !== "propose") toast(others > 0 ? `${done} and ${counted(others, "other card")}` : done);
}

/** The card is about to go, and an error inside it would go with it. */
const cameTooLate = (error: unknown) => /_changed$/.test(refusalOf(error) ?? "");

/** Acts on one wait. Each action names that wait, so a button from before can settle no later one. */
export function useAct(flowRun: Waiting, onSettling?: () => void) {
  const sending = useRef(false);
  const mutation = useMutation({
    mutationFn: (chosen: CardAction) => perform(flowRun, chosen),
    onError(error) {
      if (cameTooLate(error)) toast.error(`${oneLine(flowRun.title, 60)}: ${error.message}`);
    },
    onSettled() {
      sending.current = false;
      refreshFlowRun(flowRun.id);
    },
  });
  const { variables, isPending, isSuccess, error } = mutation;
  const busy = isPending || (isSuccess && variables.action.action !== "propose") ? variables.from : null;

  async function act(chosen: CardAction) {
    if (busy || sending.current) return;
    if (chosen.action.action === "stop" && !(await confirmStop(flowRun))) return;
    sending.current = true;
    mutation.mutate(chosen);
    if (chosen.action.action !== "propose") onSettling?.();
  }
  // Had it arrived, this card would go once the server is back.
  const unanswered = offline.useValue()
    ? "Cannot reach the server, so this may not have arrived. The page checks once the server is back."
    : "That did not reach the server, which is back now. Try again.";
  const problem = error?.message === UNREACHABLE ? unanswered : error?.message;
  return { act, busy, error: cameTooLate(error) ? undefined : problem };
}

export type Acting = Pick<ReturnType<typeof useAct>, "act" | "busy">;
