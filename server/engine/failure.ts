import { stepOf } from "../flows/find-step.ts";
import type { Step } from "../flows/step-kinds.ts";
import { withoutMiddle } from "../text/shorten.ts";
import type { Draft } from "./draft.ts";
import type { HostsShared } from "./events.ts";
import { fail, retryStep, waitAsFailed } from "./routes.ts";
import { type Failure, type HostDecisions, hasEnded, type Run, type Wait } from "./state.ts";
import { retriesOf } from "./steps.ts";

const REASON_LENGTH = 1500;

/** A failed step runs again while it has retries, then takes its `on_fail`, and otherwise waits for a person. */
export function stepFailed(draft: Draft, step: Step, failure: Failure): void {
  const { error, retries, exchanges, blocked } = failure;
  if (retries < retriesOf(step)) retryStep(draft, step, { exchanges, retries: retries + 1 });
  else if (!blocked) fail(draft, step, error, { role: "step", exchanges });
  else waitAsFailed(draft, error, { role: "step", exchanges });
}

const CONNECT = "Connect to ";
const rulesFor = (hosts: string[]) => hosts.map((value) => ({ kind: "host" as const, value }));

/** The rules that a card about hosts offered. History keeps only its question. */
export const hostRulesIn = (question: string) =>
  question.startsWith(CONNECT) ? rulesFor(question.slice(CONNECT.length).split(", ")) : undefined;

/** A refused host is asked about before any retry or `on_fail`, since neither could get past it. */
export function askForHosts(draft: Draft, hosts: string[], failure: Failure): void {
  const names = hosts.join(", ");
  const title = CONNECT + names;
  const request = {
    key: `hosts:${names}`,
    scope: `hosts:${names}`,
    scope_label: `connections to ${names}`,
    title,
    input: withoutMiddle(failure.error, REASON_LENGTH),
    hosts,
    rules: rulesFor(hosts),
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
  remember(draft, allow ? { allowed: hosts, denied: [] } : { allowed: [], denied: hosts });
  goOn(draft, step, allow, failureOf(draft, step, wait.failure));
}

export function holdForHosts(draft: Draft, run: Run, hosts: string[], { error, ...failure }: Failure): void {
  draft.state.run = { ...run, phase: "parked", refused: { hosts, failure } };
}

/** A run that was held goes on as its family has decided, and asks about the hosts that are left. */
export function shareHosts(draft: Draft, input: HostsShared): void {
  const { run } = draft.state;
  const refused = run?.id === input.run_id ? run?.refused : undefined;
  if (hasEnded(draft.state) || (input.run_id !== undefined && !refused)) return;
  draft.record(input, { step: draft.state.step });
  remember(draft, input);
  if (!refused) return;
  draft.state.run = null;
  const step = stepOf(draft.flow, draft.state.step);
  const failure = failureOf(draft, step, refused.failure);
  const allow = input.allowed.length > 0;
  const open = refused.hosts.filter((host) => !input.denied.includes(host));
  if (!allow && open.length > 0) askForHosts(draft, open, failure);
  else goOn(draft, step, allow, failure);
}

function remember({ state }: Draft, more: HostDecisions): void {
  const all = (key: keyof HostDecisions) => [...new Set([...(state.hosts?.[key] ?? []), ...more[key]])];
  state.hosts = { allowed: all("allowed"), denied: all("denied") };
}

function failureOf({ state }: Draft, step: Step, kept: Wait["failure"]): Failure {
  return { retries: 0, ...kept, error: state.outcomes.get(step.id)?.error ?? "" };
}

function goOn(draft: Draft, step: Step, allow: boolean, failure: Failure): void {
  if (allow) retryStep(draft, step, { exchanges: failure.exchanges, retries: failure.retries });
  else stepFailed(draft, step, failure);
}
