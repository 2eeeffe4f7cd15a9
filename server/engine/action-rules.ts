import { Refusal } from "../errors.ts";
import { findStep } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import type { Step } from "../flows/step-kinds.ts";
import type { ActionName, ActionValues } from "./actions.ts";
import { answer, checkAnswer, checkDestination, runAgain } from "./answers.ts";
import { goOnWithout } from "./backlog.ts";
import type { Draft } from "./draft.ts";
import { decideHosts } from "./failure.ts";
import { handBack, resume } from "./pause.ts";
import { choose, finish, runStep } from "./routes.ts";
import { goOnUnlessHeld } from "./standstill.ts";
import { type OpenWait, requestIn, rulesIn, type Wait } from "./state.ts";

type Rule<Values> = {
  /** Throws a Refusal for values that this wait cannot take. */
  check?(values: Values, flow: Flow, wait: OpenWait): void;
  /** The wait stays open. */
  keepsWait?: true;
  apply(draft: Draft, values: Values, wait: Wait, step: Step): void;
};

/** What each action does to a flow run. */
export const actionRules: { [Name in ActionName]: Rule<ActionValues<Name>> } = {
  answer: { check: checkAnswer, apply: answer },
  more_runs: {
    apply(draft, { runs }, _wait, step) {
      draft.count(step.id, { extra: draft.countOf(step.id).extra + runs });
      choose(draft, step);
    },
  },
  retry: {
    apply(draft, _values, wait, step) {
      const { run } = draft.state;
      if (run?.phase === "parked") draft.resumeRun(run);
      else runAgain(draft, wait, step, wait.exchanges);
    },
  },
  resume: { apply: resume },
  go_to: {
    check: checkDestination,
    apply(draft, values, wait) {
      // Only a pause has a run to give up.
      const { run } = draft.state;
      if (run) draft.effects.push({ type: "cancel", runId: run.id });
      draft.state.run = null;
      handBack(draft, wait);
      const to = findStep(draft.flow, values.step);
      draft.state.readying = undefined;
      if (!to) finish(draft);
      else if (values.answer === undefined) runStep(draft, to);
      else answer(draft, { answer: values.answer }, { ...wait, target: "step", exchanges: [] }, to);
    },
  },
  allow: {
    check({ always }, _flow, { detail }) {
      if (always && !rulesIn(detail))
        throw new Refusal(
          "invalid",
          "No rule can cover this request, so it cannot be allowed always. Allow it once, or for this flow run.",
        );
    },
    apply(draft, { for_flow_run }, wait, step) {
      const { detail } = wait;
      if (draft.state.backlog) return goOnWithout(draft, wait);
      if (detail?.type === "budget") return goOnUnlessHeld(draft);
      if (detail?.type !== "permission") return choose(draft, step);
      if (detail.request.hosts) return decideHosts(draft, detail.request.hosts, true, wait, step);
      if (for_flow_run) draft.state.allowed = [...(draft.state.allowed ?? []), detail.request.scope];
      draft.decide({ request: detail.request, allowed: true });
    },
  },
  deny: {
    apply(draft, { reason }, wait, step) {
      const request = requestIn(wait.detail);
      if (request?.hosts) decideHosts(draft, request.hosts, false, wait, step);
      else if (request) draft.decide({ request, allowed: false, reason });
      else draft.end("stopped");
    },
  },
  more_budget: {
    check({ usd, tokens, minutes }) {
      if (!(usd || tokens || minutes))
        throw new Refusal("invalid", "Give at least one of usd, tokens and minutes.");
    },
    apply: goOnUnlessHeld,
  },
  propose: { keepsWait: true, apply: (draft, _values, wait) => draft.startProposer(wait) },
  stop: { apply: (draft) => draft.end("stopped") },
};
