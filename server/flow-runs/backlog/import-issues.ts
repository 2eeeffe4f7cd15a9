import type { Actor } from "../../engine/events.ts";
import { messageOf } from "../../errors.ts";
import { connect } from "../../forges/connect.ts";
import { limits } from "../../limits.ts";
import { forgeOf } from "../../projects/forges.ts";
import type { Core } from "../../store/core.ts";
import { addTickets, argumentsMaker, type Target, type Ticket } from "./add-tickets.ts";

export type Skipped = { number: number; url: string; reason: string; flow_run_id?: number };

/** Adds a flow run for each open issue with the label, the oldest first, and says why it left any out. */
export async function importIssues(
  core: Core,
  { label, signal, ...target }: Target & { label: string; signal: AbortSignal },
  actor: Actor,
) {
  const argumentsOf = argumentsMaker(core, target);
  const { kind, api, forge } = await connect(await forgeOf(core, target.project), signal);
  const tickets: Ticket[] = [];
  const skipped: Skipped[] = [];
  for (const { id, number, url, title, body, labelerMayWrite } of await kind.listIssues(api, label)) {
    const skip = (reason: string, flow_run_id?: number) => skipped.push({ number, url, reason, flow_run_id });
    // Unlike its number, an issue's id stays the same when its repository is renamed.
    const key = `issue:${forge.host.toLowerCase()}:${id}`;
    const earlier = await core.db.prisma.flowRun.findUnique({
      where: { startKey: key },
      select: { id: true },
    });
    const task = `${title}\n\n${body}`.trim();
    if (earlier) skip(`It was imported before, as flow run ${earlier.id}.`, earlier.id);
    else if (!labelerMayWrite)
      skip(
        "Its label was set by someone who may not write to the repository, or the issue has changed since. Read it, and add the label again.",
      );
    else if (tickets.length === limits.tickets)
      skip(`One import adds at most ${limits.tickets} tickets. Import again for the rest.`);
    else
      try {
        argumentsOf(task);
        tickets.push({ task, issue: { number, url }, key });
      } catch (error) {
        skip(`The flow does not accept it: ${messageOf(error)}.`);
      }
  }
  return { added: await addTickets(core, target, tickets, actor), skipped };
}
