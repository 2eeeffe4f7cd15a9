import type { Actor } from "../../engine/events.ts";
import type { Issue } from "../../engine/state.ts";
import { mainArgumentOf } from "../../engine/title.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { checkArguments } from "../../flows/arguments.ts";
import { limits } from "../../limits.ts";
import type { Project } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRun } from "../../store/flow-run.ts";
import { oneLine } from "../../text/shorten.ts";
import { runnableFlow, startFlowRun } from "../start-flow-run.ts";

/** More long tickets in one commit would hold up other requests while their words are indexed. */
const TOGETHER = 25;

export type Ticket = {
  /** It becomes the flow's main argument. */
  task: string;
  title?: string;
  /** The numbers of earlier tickets in the same list, from 1. */
  after?: number[];
  issue?: Issue;
  /** A ticket with the same key is not added again. */
  key?: string;
};

/** What all the tickets of a list share. `args` are the flow's other arguments. */
export type Target = { project: Project; flow: string; args?: Record<string, unknown>; hold: boolean };

/** Returns the function that makes a ticket's arguments, and throws where the flow would not take them. */
export function argumentsMaker(core: Core, { project, flow: name, args }: Target) {
  const { flow } = runnableFlow(core, project, name);
  const main = mainArgumentOf(flow);
  if (!main) throw new Refusal("invalid", `The flow ${name} has no text argument to put a ticket in.`);
  const argumentsOf = (task: string) => checkArguments(flow, { ...args, [main]: task });
  argumentsOf("");
  return argumentsOf;
}

/** Adds a flow run for each ticket, in order. If one of them is not valid, none is added. */
export async function addTickets(core: Core, target: Target, tickets: Ticket[], actor: Actor) {
  if (tickets.length > limits.tickets)
    throw new Refusal(
      "too_large",
      `These are ${tickets.length} tickets. Add at most ${limits.tickets} at once.`,
    );
  const argumentsOf = argumentsMaker(core, target);
  const checked = tickets.map((ticket, index) => {
    try {
      const later = ticket.after?.find((number) => number < 1 || number > index);
      if (later !== undefined) throw new Error(`it comes after ${later}, which is not an earlier ticket`);
      return { ...ticket, args: argumentsOf(ticket.task) };
    } catch (error) {
      const code = error instanceof Refusal ? error.code : "invalid";
      throw new Refusal(code, `Ticket ${index + 1}: ${messageOf(error)}`);
    }
  });

  const { project, flow, hold } = target;
  const added: FlowRun[] = [];
  function start({ args, issue, key: storedKey, ...ticket }: (typeof checked)[number]) {
    const title = oneLine(ticket.title ?? "", limits.title) || undefined;
    const after = ticket.after?.flatMap((number) => added[number - 1]?.id ?? []);
    const request = { project: project.name, flow, hold, args, title, after, issue, storedKey };
    return startFlowRun(core, request, actor);
  }
  for (const group of inGroups(checked)) added.push(...(await Promise.all(group.map(start))));
  return added;
}

/**
 * Starts that are made together share their reads and one commit, and keep their order. Those with a query of
 * their own go alone: the first, which stores the flow's copy, and each that has prerequisites.
 */
function inGroups<Each extends Ticket>(tickets: Each[]): Each[][] {
  const groups: Each[][] = [];
  let open: Each[] | undefined;
  for (const [index, ticket] of tickets.entries()) {
    const isAlone = index === 0 || Boolean(ticket.after?.length);
    if (isAlone || !open || open.length === TOGETHER) {
      open = [];
      groups.push(open);
    }
    open.push(ticket);
    if (isAlone) open = undefined;
  }
  return groups;
}
