import { findStep, stepOf } from "../flows/find-step.ts";
import type { Draft } from "./draft.ts";
import type { HistoryEvent, RunEnded, RunInput } from "./events.ts";
import { askForHosts, holdForHosts, stepFailed } from "./failure.ts";
import { forgetDelivered } from "./messages.ts";
import type { PermissionRequest } from "./permission.ts";
import { choose, leave, runStep, waitAsFailed } from "./routes.ts";
import { waitForBudget } from "./standstill.ts";
import type { Attachment, Run } from "./state.ts";
import { runsOnce, takesAnswer } from "./steps.ts";

/** Takes an input from the run that owns the flow run: a step's or the Orchestrator's. */
export function onRunInput(draft: Draft, run: Run, input: RunInput): void {
  if (!expects(draft, run, input)) return;
  if (input.type === "ended") {
    draft.record(input);
    draft.state.run = null;
    draft.state.status = input.status;
    return;
  }
  const startedAt = input.type === "run_ended" ? run.since : undefined;
  const event = draft.record(input, {
    step: run.step,
    role: run.role,
    started_at: startedAt,
    decided: input.type === "permission_asked" ? earlierDecision(draft, run, input.request) : undefined,
  });
  switch (input.type) {
    case "set_up_started":
      draft.state.run = { ...run, settingUp: true, paused: undefined };
      break;
    case "set_up_ended":
      draft.state.run = { ...run, settingUp: undefined };
      break;
    case "run_started":
      draft.state.run = {
        ...run,
        phase: "running",
        since: draft.stamp.at,
        paused: undefined,
        settingUp: undefined,
        worker: input.worker,
      };
      break;
    case "run_ended":
      draft.closeWait(null);
      draft.state.run = null;
      ended(draft, run, input, event);
      break;
    case "ready":
      draft.closeWait(null);
      Object.assign(draft.state, { run: null, readying: undefined, ready: { commit: input.commit } });
      runStep(draft, stepOf(draft.flow, run.step), {});
      break;
    case "run_paused":
      draft.closeWait(null);
      draft.resumeRun(
        { ...run, pauses: (run.pauses ?? 0) + 1 },
        { paused: { until: input.until, reason: input.reason } },
      );
      break;
    case "run_waits":
      draft.closeWait(null);
      draft.parkRun({ ...run, pauses: undefined, waiting: input.waiting });
      break;
    case "run_lost":
      lost(draft, run, input.stranded);
      break;
    case "permission_asked":
      permissionAsked(draft, run, input.request);
      break;
    case "question_asked": {
      const { question, options, strict } = input;
      draft.openWait({
        cause: "question",
        question,
        options,
        strict,
        exchanges: run.exchanges,
        inTurn: true,
      });
      break;
    }
    case "budget_spent":
      waitForBudget(draft, run, input);
      break;
    case "limit_reached":
      draft.closeWait(null);
      draft.parkRun({ ...run, pauses: undefined });
      draft.openWait({
        cause: "limit",
        question: input.question,
        detail: { type: "output", text: input.reason },
      });
      break;
    case "warning":
    case "progress":
    case "permission_allowed":
      break;
    default:
      input satisfies never;
  }
}

function expects({ state }: Draft, { phase, role }: Run, input: RunInput): boolean {
  if (phase === "parked") return false;
  if (input.type === "ended" || input.type === "ready")
    return role === "save" && !state.wait && (input.type === "ready") === Boolean(state.readying);
  if (input.type === "run_waits") return phase === "running" && role === "step";
  if (input.type === "run_started") return phase === "queued";
  if (input.type === "permission_asked" || input.type === "question_asked")
    return phase === "running" && !state.wait;
  return true;
}

function ended(draft: Draft, run: Run, input: RunEnded, event: HistoryEvent): void {
  const step = stepOf(draft.flow, run.step);
  const { exchanges } = run;
  switch (input.outcome) {
    case "result":
      forgetDelivered(draft);
      keepScreenshots(draft, step.id, input.attachments);
      draft.keepOutcome(step.id, event);
      leave(draft, step);
      break;
    case "failed": {
      if (run.role === "step") draft.keepOutcome(step.id, event);
      const failure = { error: input.error, blocked: input.blocked, retries: run.retries, exchanges };
      if (run.role !== "step") waitAsFailed(draft, input.error, run);
      else if (input.hosts?.length && input.shared) holdForHosts(draft, run, input.hosts, failure);
      else if (input.hosts?.length) askForHosts(draft, input.hosts, failure);
      else stepFailed(draft, step, failure);
      break;
    }
    case "question":
      draft.openWait({
        cause: run.role === "save" ? "unsaved" : "question",
        target: run.role,
        question: input.question,
        options: input.options,
        exchanges,
      });
      break;
    case "decision":
      decided(draft, run, input);
      break;
    case "proposal":
      throw new Error("Only the Proposer proposes");
    default:
      input satisfies never;
  }
}

function keepScreenshots({ state }: Draft, step: string, attachments: Attachment[] = []): void {
  if (!state.screenshots && attachments.length === 0) return;
  const others = state.screenshots?.filter((each) => each.step !== step) ?? [];
  state.screenshots = [...others, ...attachments.map((each) => ({ ...each, step }))];
}

function decided(draft: Draft, run: Run, { next, stop, why }: RunEnded & { outcome: "decision" }): void {
  draft.emit({ type: "decision", run_id: run.id, next, stop, why }, "Orchestrator");
  const chosen = next === null ? undefined : findStep(draft.flow, next);
  const target = takesAnswer(stepOf(draft.flow, run.step)) ? "step" : "orchestrator";
  if (chosen) choose(draft, chosen);
  else if (stop !== null) draft.openWait({ cause: "stop_proposed", question: stop, target });
  else {
    const question = `The Orchestrator chose "${next}", which is not a step of this flow.${why ? ` Its reason: ${why}` : ""}`;
    draft.openWait({ cause: "unknown_next", question, target });
  }
}

function lost(draft: Draft, run: Run, stranded: string | undefined): void {
  const step = stepOf(draft.flow, run.step);
  const once = run.role === "step" && runsOnce(step);
  if (stranded !== undefined || (once && run.phase === "running")) {
    draft.closeWait(null);
    draft.state.run = null;
    const question =
      stranded ?? `The server went down while ${step.id} ran, so its command may have done part of its work.`;
    const detail = once && step.kind === "run" ? { type: "output" as const, text: step.run } : undefined;
    draft.openWait({ cause: "interrupted", question, detail, target: run.role, exchanges: run.exchanges });
  } else if (draft.state.wait) draft.parkRun(run);
  else draft.resumeRun(run, { paused: run.paused });
}

function earlierDecision({ state }: Draft, { decided }: Run, { key, scope }: PermissionRequest) {
  if (decided?.request.key === key) return decided.allowed ? "allowed" : "denied";
  return state.allowed?.includes(scope) ? "allowed" : undefined;
}

function permissionAsked(draft: Draft, run: Run, request: PermissionRequest): void {
  const decision = earlierDecision(draft, run, request);
  if (run.decided?.request.key === request.key) draft.state.run = { ...run, decided: undefined };
  if (decision) draft.effects.push({ type: "decide", runId: run.id, allowed: decision === "allowed" });
  else
    draft.openWait({ cause: "permission", question: request.title, detail: { type: "permission", request } });
}
