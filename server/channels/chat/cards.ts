import { setTimeout as delay } from "node:timers/promises";
import { diffArrays } from "diff";
import { flowRunUrl } from "../../auth/address.ts";
import type { ActionName } from "../../engine/actions.ts";
import { describeAction } from "../../engine/actions.ts";
import type { PermissionRequest } from "../../engine/permission.ts";
import type { Wait } from "../../engine/state.ts";
import { readLeadUp } from "../../flow-runs/lead-up.ts";
import { listProjects } from "../../projects/projects.ts";
import { readTotals } from "../../runner/workers/read-totals.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { counted } from "../../text/counted.ts";
import { buttonsOf } from "./buttons.ts";
import { commandFor } from "./commands.ts";
import { nameOf } from "./plans.ts";
import { argumentsText, inline, quoted, quotedLines, telltale } from "./quoting.ts";
import type { Post } from "./service.ts";

/** The lines that it would add. Those that it removes are only counted, since the file may hold secrets. */
function editText({ path, old_text, new_text }: NonNullable<PermissionRequest["diffs"]>[number]): string {
  const parts = diffArrays(old_text?.split("\n") ?? [], new_text.split("\n"), { maxEditLength: 500 });
  if (!parts) return `Rewrites ${path}`;
  const added = parts.flatMap((part) => (part.added ? part.value : []));
  const removed = parts.flatMap((part) => (part.removed ? part.value : []));
  const title = `Changes ${path}${removed.length > 0 ? `, removing ${counted(removed.length, "line")}` : ""}`;
  return [title, ...added.filter(Boolean).map((line) => `+ ${line}`)].join("\n");
}

async function leadUpText(core: Core, id: number): Promise<string | undefined> {
  const leadUp = await readLeadUp(core, id);
  if (!leadUp) return undefined;
  const outcomes = leadUp.commands.map(({ step, passed }) => `${step} ${passed ? "passed" : "failed"}`);
  return [outcomes.join(", "), leadUp.text && `${leadUp.step}: ${leadUp.text}`].filter(Boolean).join("\n");
}

/** The message goes without it sooner than wait for a worker that is away. */
async function sizeText(core: Core, id: number): Promise<string | undefined> {
  const totals = await Promise.race([
    readTotals(core, id).catch(() => null),
    delay(2000, null, { ref: false }),
  ]);
  if (!totals?.files) return undefined;
  return `Changed: ${counted(totals.files, "file")}, +${totals.added} −${totals.removed}`;
}

/** What a person must see besides the question, before they allow or answer. */
function detailOf({ detail }: Wait): string | undefined {
  switch (detail?.type) {
    case "permission": {
      const { command, diffs, input } = detail.request;
      return command ?? diffs?.map(editText).join("\n") ?? input;
    }
    case "output":
      return detail.text.trimEnd().slice(-2000).split("\n").slice(-3).join("\n");
    case "start":
      return argumentsText(detail.args, 1000);
    case "save":
      return detail.source;
    default:
      return undefined;
  }
}

function commandsLine(id: number, { actions, proposal, strict, options }: Wait): string {
  const names: (ActionName | "take")[] = proposal ? ["take", ...actions] : actions;
  const typed = (name: ActionName | "take") =>
    name === "answer" && strict && options ? `answer ${id} OPTION[: remark]` : commandFor(name, id);
  return `Type: ${names.map(typed).join(" · ")}`;
}

export function proposalLines({ proposal }: Wait, room: number): string[] {
  if (!proposal) return [];
  const action = describeAction(proposal.action, (answer) => quoted(answer, room / 3));
  return [`Proposal: ${action}`, quotedLines(proposal.text, room / 2)];
}

/** The room is shared out, so that a long question cannot push the proposal or the commands off the end. */
export async function waitCard(
  core: Core,
  flowRun: FlowRunHead,
  wait: Wait,
  maxLength: number,
): Promise<Post> {
  const link = flowRunUrl(core, flowRun.id);
  const projects = await listProjects(core);
  const project = projects.length > 1 && projects.find(({ id }) => id === flowRun.projectId);
  const title = `${nameOf(flowRun)}${project ? ` in ${inline(project.name, 40)}` : ""} needs you at ${inline(wait.step, 40)}`;
  const commands = commandsLine(flowRun.id, wait);
  const room = maxLength - link.length - title.length - commands.length - 10;
  const detail = detailOf(wait) ?? (await leadUpText(core, flowRun.id));
  const args = telltale(flowRun.state, room / 8);
  const rest = [
    args && `With: ${args}`,
    wait.cause === "question" && (await sizeText(core, flowRun.id)),
    detail && detail !== wait.question && quotedLines(detail, room / 4),
    wait.options && `Options: ${inline(wait.options.join(" | "), room / 6)}`,
    ...proposalLines(wait, room / 3),
    wait.proposalError && `No proposal: ${inline(wait.proposalError, room / 12)}`,
  ].filter(Boolean);
  const question = quotedLines(wait.question, room - rest.join("\n").length);
  return {
    text: [title, question, ...rest, commands].join("\n"),
    link,
    buttons: buttonsOf(flowRun.id, wait),
  };
}
