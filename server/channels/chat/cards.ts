import { setTimeout as delay } from "node:timers/promises";
import { flowRunUrl } from "../../auth/address.ts";
import { type ActionName, describeAction } from "../../engine/actions.ts";
import { showsWhole } from "../../engine/agreement.ts";
import type { Wait } from "../../engine/state.ts";
import { readLeadUp } from "../../flow-runs/lead-up.ts";
import { listProjects } from "../../projects/projects.ts";
import { readTotals } from "../../runner/workers/read-totals.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { counted } from "../../text/counted.ts";
import { shorten } from "../../text/shorten.ts";
import { buttonsOf } from "./buttons.ts";
import { commandFor } from "./commands.ts";
import { groupRequestText, nameOf } from "./prepare-action.ts";
import { cardArgumentsText, inline, quoted, quotedLines, unquoted } from "./quoting.ts";
import type { Post } from "./service.ts";

const NOT_WHOLE = "Not all of this is shown here. Open the link to read it and decide.";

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
function detailOf(wait: Wait): string {
  if (wait.detail?.type !== "output") return groupRequestText(wait);
  return wait.detail.text.trimEnd().slice(-2000).split("\n").slice(-3).join("\n");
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
  { withSize = true } = {},
): Promise<Post> {
  const link = flowRunUrl(core, flowRun.id);
  const projects = await listProjects(core);
  const project = projects.length > 1 && projects.find(({ id }) => id === flowRun.projectId);
  const title = `${nameOf(flowRun)}${project ? ` in ${inline(project.name, 40)}` : ""} needs you at ${inline(wait.step, 40)}`;
  const commands = commandsLine(flowRun.id, wait);
  const room = maxLength - link.length - title.length - commands.length - NOT_WHOLE.length - 10;
  const detail = detailOf(wait) || (await leadUpText(core, flowRun.id));
  const args = cardArgumentsText(flowRun.state, room / 8);
  const rest = [
    args && `With: ${args}`,
    withSize && wait.cause === "question" && (await sizeText(core, flowRun.id)),
    detail && detail !== wait.question && quotedLines(detail, room / 4),
    wait.options && `Options: ${inline(wait.options.join(" | "), room / 6)}`,
    ...proposalLines(wait, room / 3),
    wait.proposalError && `No proposal: ${inline(wait.proposalError, room / 12)}`,
  ].filter(Boolean);
  const question = quotedLines(wait.question, room - rest.join("\n").length);
  const body = shorten([question, ...rest].join("\n"), room + 1);
  const all = buttonsOf(flowRun.id, wait);
  const buttons = all.filter(({ action }) => showsWhole(unquoted(`\n${body}`), wait, action));
  return {
    text: [title, body, buttons.length < all.length && NOT_WHOLE, commands].filter(Boolean).join("\n"),
    link,
    buttons: buttons.map(({ action, ...button }) => button),
  };
}
