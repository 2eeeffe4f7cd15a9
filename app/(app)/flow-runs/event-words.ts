import { wordsForTerminal } from "@/app/terminal/history-words";
import { capitalize, formatDateTime, formatDuration } from "@/app/ui/format";
import { actions, describeAction } from "@/server/engine/actions.ts";
import { type ActionInput, asAction, type InputContext } from "@/server/engine/events.ts";
import { describeRules } from "@/server/engine/permission.ts";
import { describeBudget } from "@/server/engine/usage.ts";
import { causes } from "@/server/engine/waits.ts";
import { counted } from "@/server/text/counted.ts";
import type { ItemOf, ShownEvent } from "./fold-history";

/** `who` did `what`. `quote` is Markdown, `text` and `code` are shown as they are. */
export type Words = { who: string; what: string; quote?: string; text?: string; code?: string };

const endings = {
  done: "is done",
  failed: "failed",
  stopped: "was stopped",
  backlog: "",
  running: "",
  waiting: "",
};

export function wordsFor(event: ShownEvent): Words {
  const who = event.actor_id ? event.actor : ("step" in event && event.step) || "The flow run";
  switch (event.type) {
    case "started": {
      if (event.terminal) return { who, what: `opened the session on ${event.terminal.machine}` };
      if (event.follows) {
        const what = `followed up #${event.follows.earlier.at(-1)}${event.fork ? ` at ${event.fork.step}` : ""}`;
        return { who: event.actor_id ? who : "The flow run", what, text: event.message?.text };
      }
      const begun = event.backlog ? "put the flow run in the backlog" : "started the flow run";
      const what = event.approval ? "asked to start the flow run" : begun;
      const fork = event.fork ? ` at ${event.fork.step}, from #${event.fork.flow_run_id}` : "";
      return event.actor === "system"
        ? { who: "The flow run", what: `started${fork}` }
        : { who: event.actor, what: what + fork };
    }
    case "ended":
      return { who, what: endings[event.status] };
    case "wait":
      return wordsForWait(event);
    case "proposal": {
      const { type, proposal, seq, ...action } = event;
      const what = `proposed to ${describeAction(asAction({ ...action, type: action.action } as ActionInput))}`;
      return { who: "The Proposer", what, quote: proposal };
    }
    case "permission_asked": {
      const { title, command, diffs, reason } = event.request;
      const code = command ?? diffs?.map(({ path }) => path).join("\n");
      const what = event.decided
        ? `was ${event.decided} without a card, as decided earlier`
        : "asked permission";
      return { who, what, text: code ? reason : title, code };
    }
    case "permission_allowed": {
      const by = event.rules
        ? `the rule for ${describeRules(event.rules)}`
        : `permissions: ${event.permissions}`;
      const what = `was allowed ${counted(event.count ?? 1, "request")} without a card, by ${by}`;
      return { who, what, code: event.what };
    }
    case "run_paused":
      return { who, what: `was paused until ${formatDateTime(event.until)}`, text: event.reason };
    case "run_waits":
      return { who, what: "began to wait", text: event.waiting.reason };
    case "run_lost":
      return {
        who: event.role === "proposer" ? "The Proposer" : who,
        what: "was interrupted",
        text: event.stranded,
      };
    case "held":
      return { who, what: event.until ? `set it to start at ${formatDateTime(event.until)}` : "held it" };
    case "released":
      return { who, what: event.actor_id ? "released it" : "was released, since its time had come" };
    case "edited": {
      if (!event.actor_id && event.title)
        return { who: "The agent", what: "got its first prompt", text: event.title };
      if (!event.actor_id) return { who, what: "now comes after the follow-up of its prerequisite" };
      const parts = [
        event.title !== undefined && "title",
        event.args && "arguments",
        event.after && "prerequisites",
      ];
      return {
        who,
        what: `changed its ${new Intl.ListFormat("en").format(parts.filter((part) => !!part).map(String))}`,
      };
    }
    case "admitted":
      return { who, what: "left the backlog" };
    case "ready":
      return { who: "The flow run", what: "is ready for others to build on" };
    case "hosts_shared": {
      const lines = [
        ...event.allowed.map((host) => `Allowed: ${host}`),
        ...event.denied.map((host) => `Denied: ${host}`),
      ];
      return lines.length > 0
        ? { who: "The flow run", what: "took over a decision about hosts", text: lines.join("\n") }
        : { who: "The flow run", what: "got the card for a refused host" };
    }
    case "budget_freed":
      return { who: "The flow run", what: "went on, since its budget has room again" };
    case "message":
      return { who, what: "sent a message", text: event.text };
    case "message_withdrawn":
      return { who, what: "withdrew a message" };
    case "messages_delivered":
      return {
        who,
        what: `got ${event.written === 1 ? "the message" : counted(event.written ?? 0, "message")}`,
      };
    case "pause":
      return { who, what: "paused the flow run" };
    case "parent_paused":
      return { who: "The flow run", what: `was ${event.paused ? "paused" : "resumed"} with its parent` };
    case "try_now":
      return { who, what: "ended the pause, to try now" };
    case "set_up_ended":
      return { who: "Set-up", what: `${event.failed ? "failed after" : "took"} ${formatDuration(event.ms)}` };
    case "progress":
      return { who, what: event.message };
    case "warning":
      return { who, what: "gave a warning", text: event.message };
    case "step_skipped":
      return { who, what: "was skipped, since its condition was false" };
    case "wait_timed_out":
      return { who, what: "timed out, since nobody answered" };
    case "step_ended":
      return { who, what: "kept its outcome from the earlier flow run" };
    case "terminal_reported":
    case "terminal_asked":
    case "terminal_withdrew":
    case "terminal_closed":
      return wordsForTerminal(event);
    case "shared":
      return { who, what: "shared the session with the team" };
    case "unshared":
      return { who, what: "made the session private" };
    case "claim":
      if (!event.owner) return { who, what: "released the card" };
      return {
        who,
        what:
          event.owner.id === event.actor_id ? "claimed the card" : `assigned the card to ${event.owner.name}`,
      };
    default: {
      const { what, text } = wordsForAction(event);
      const taken = event.run_id === undefined ? "" : "took the proposal and ";
      return { who: event.actor === "system" ? "Needs You" : event.actor, what: taken + what, text };
    }
  }
}

function wordsForWait({ cause, step, question }: ItemOf<"wait">): Words {
  const { told, byStep } = causes[cause];
  const who = byStep ? step : "The flow run";
  return cause === "question" ? { who, what: told, quote: question } : { who, what: told, text: question };
}

function wordsForAction(action: ActionInput & InputContext): { what: string; text?: string } {
  switch (action.type) {
    case "answer":
      return { what: "answered", text: [action.answer, action.note].filter(Boolean).join("\n\n") };
    case "resume":
      return { what: actions.resume.done, text: action.note };
    case "more_runs":
      return { what: `allowed ${counted(action.runs, "more run")}` };
    case "go_to":
      return {
        what: action.step === "end" ? "ended it as done" : `went on at ${action.step}`,
        text: action.answer,
      };
    case "more_budget":
      return { what: `raised the budget by ${describeBudget(action)}` };
    case "deny":
      return { what: "denied it", text: action.reason };
    case "allow":
      if (action.rules) return { what: "allowed it always", text: capitalize(describeRules(action.rules)) };
      return { what: action.for_flow_run ? "allowed it for the rest of this flow run" : "allowed it" };
    default:
      return { what: actions[action.type].done };
  }
}
