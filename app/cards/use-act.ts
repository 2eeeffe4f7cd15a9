import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { Action } from "@/server/engine/actions.ts";
import { actions } from "@/server/engine/actions.ts";
import type { FlowRunSummary, NeedsYou } from "@/server/flow-runs/views.ts";
import { counted } from "@/server/text/counted.ts";
import { oneLine } from "@/server/text/shorten.ts";
import { api, offline, refusalOf, UNREACHABLE } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { confirm } from "../ui/confirm";
import { toast } from "../ui/toast";
import { nameOf } from "./words";

export type Waiting = FlowRunSummary & { needs_you: NeedsYou };

export const isWaiting = (flowRun: FlowRunSummary): flowRun is Waiting => flowRun.needs_you !== null;

/** What one press of a button sends. */
export type CardAction = {
  action: Action;
  /** Tells the pressed button from its siblings. */
  from: string;
  /** The run whose proposal is being taken. */
  proposal?: number;
  alsoFor?: Waiting[];
  attachments?: string[];
  /** Goes in the answer's note, to this flow run alone. */
  review?: string;
};

export function confirmStop(flowRun: FlowRunSummary): Promise<boolean> {
  const agrees = flowRun.needs_you?.cause === "stop_proposed";
  const ending = agrees
    ? "It ends here, as the Orchestrator proposes."
    : "It ends for good, with its agent, commands and child flow runs.";
  const parent =
    flowRun.parent_id === null
      ? ""
      : ` Its step in #${flowRun.parent_id} fails, which stops that step's other children.`;
  return confirm({
    title: `Stop ${nameOf(flowRun)}?`,
    description: `${ending}${parent} Files that it changed stay.`,
    action: "Stop flow run",
    danger: !agrees,
  });
}

function send(
  { id, needs_you }: Waiting,
  { action, ...fields }: Action,
  attachments?: string[],
): Promise<unknown> {
  // Each action's procedure takes that action's fields, which the types cannot see through the name.
  const procedure = api.waits[action] as { mutate(input: object): Promise<unknown> };
  return procedure.mutate({ id, wait_id: needs_you.wait_id, ...fields, attachments });
}

/** Adds to an answer's note. No other action has one. */
export function withNote(action: Action, text: string | undefined): Action {
  if (!text || action.action !== "answer") return action;
  return { ...action, note: [action.note, text].filter(Boolean).join("\n\n") };
}

async function perform(
  flowRun: Waiting,
  { action, proposal, alsoFor = [], review, attachments }: CardAction,
): Promise<number> {
  if (proposal === undefined) await send(flowRun, withNote(action, review), attachments);
  else await api.waits.take.mutate({ id: flowRun.id, run_id: proposal });
  let done = 0;
  for (const other of alsoFor) {
    await send(other, action, attachments).then(
      () => done++,
      (error) => toast.error(`${nameOf(other)}: ${error.message}`),
    );
  }
  return done;
}

/** The card is about to go, and an error inside it would go with it. */
const cameTooLate = (error: unknown) => /_changed$/.test(refusalOf(error) ?? "");

/** Acts on one wait. Each action names that wait, so a button from before can settle no later one. */
export function useAct(flowRun: Waiting, onDone: (chosen: CardAction) => void) {
  const sending = useRef<Promise<unknown>>(null);
  const mutation = useMutation({
    mutationFn: (chosen: CardAction) => perform(flowRun, chosen),
    onSuccess(others, chosen) {
      const { action } = chosen.action;
      onDone(chosen);
      const more = others > 0 ? ` and ${counted(others, "other card")}` : "";
      const what = chosen.action.action === "answer" ? ` “${oneLine(chosen.action.answer, 40)}”` : "";
      if (action !== "propose") toast(`You ${actions[action].done}${what} · ${nameOf(flowRun)}${more}`);
    },
    onError(error) {
      if (cameTooLate(error)) toast.error(`${nameOf(flowRun)}: ${error.message}`);
    },
    onSettled() {
      sending.current = null;
      refreshFlowRun(flowRun.id);
    },
  });
  const { variables, isPending, isSuccess, error } = mutation;
  const busy = isPending || (isSuccess && variables.action.action !== "propose") ? variables.from : null;

  async function act(chosen: CardAction) {
    if (busy || sending.current) return;
    if (chosen.action.action === "stop" && !(await confirmStop(flowRun))) return;
    sending.current = mutation.mutateAsync(chosen).catch(() => {});
  }
  const isBack = !offline.useValue() && error?.message === UNREACHABLE;
  const problem = isBack ? "That did not reach the server, which is back now. Try again." : error?.message;
  return { act, settled: () => sending.current, busy, error: cameTooLate(error) ? undefined : problem };
}

export type Acting = Pick<ReturnType<typeof useAct>, "act" | "busy">;
