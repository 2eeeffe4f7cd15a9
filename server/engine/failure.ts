import type { Step } from "../flows/flow.ts";
import { withoutMiddle } from "../text/shorten.ts";
import type { Draft } from "./draft.ts";
import { fail, retryStep, waitAsFailed } from "./routes.ts";
import type { Failure, Wait } from "./state.ts";
import { retriesOf } from "./steps.ts";

const REASON_LENGTH = 1500;

/** A failed step runs again while it has retries, then takes its `on_fail`, and otherwise waits for a person. */
export function stepFailed(draft: Draft, step: Step, failure: Failure): void {
  const { error, retries, exchanges, blocked } = failure;
  if (retries < retriesOf(step)) retryStep(draft, step, { exchanges, retries: retries + 1 });
  else if (!blocked) fail(draft, step, error, { role: "step", exchanges });
  else waitAsFailed(draft, error, { role: "step", exchanges });
}

/** A refused host is asked about before any retry or `on_fail`, since neither could get past it. */
export function askForHosts(draft: Draft, hosts: string[], failure: Failure): void {
  const names = hosts.join(", ");
  const title = `Connect to ${names}`;
  const request = {
    key: `hosts:${names}`,
    scope: `hosts:${names}`,
    scope_label: `connections to ${names}`,
    title,
    input: withoutMiddle(failure.error, REASON_LENGTH),
    hosts,
    rules: hosts.map((value) => ({ kind: "host" as const, value })),
  };
  const { error, ...rest } = failure;
  draft.openWait({
    cause: "permission",
    question: title,
    detail: { type: "permission", request },
    failure: rest,
  });
}

/** Either decision holds for the rest of the flow run. Allow runs the step again, and Deny lets its failure stand. */
export function decideHosts(draft: Draft, hosts: string[], allow: boolean, wait: Wait, step: Step): void {
  const { allowed = [], denied = [] } = draft.state.hosts ?? {};
  draft.state.hosts = allow
    ? { allowed: [...allowed, ...hosts], denied }
    : { allowed, denied: [...denied, ...hosts] };
  const failure = { retries: 0, ...wait.failure, error: draft.state.outcomes.get(step.id)?.error ?? "" };
  if (allow) retryStep(draft, step, { exchanges: failure.exchanges, retries: failure.retries });
  else stepFailed(draft, step, failure);
}
