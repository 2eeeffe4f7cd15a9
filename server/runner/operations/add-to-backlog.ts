import { titleOf } from "../../engine/title.ts";
import { addTickets } from "../../flow-runs/backlog/add-tickets.ts";
import type { Operation } from "../../flow-runs/operation.ts";
import { isTrial } from "../../store/flow-run.ts";
import { counted } from "../../text/counted.ts";

export const addToBacklog: Operation<"add_to_backlog"> = async (context, { tickets, flow, args }) => {
  const { core, project, flowRun } = context;
  if (isTrial(flowRun)) return { flow_runs: [] };
  const { id, name, state } = flowRun;
  await context.record(`adds ${counted(tickets.length, "ticket")} to the backlog`);
  // The same for a retry, and new each time that the flow chooses the step.
  const visit = `backlog:${id}:${state.step}:${state.steps.get(state.step)?.chosen}`;
  const added = await addTickets(
    core,
    { project, flow, args, hold: true },
    tickets.map((ticket, index) => ({ ...ticket, key: `${visit}:${index}` })),
    { kind: "system", name: `${name} #${id}` },
  );
  return { flow_runs: added.map((each) => ({ id: each.id, title: titleOf(each) })) };
};
