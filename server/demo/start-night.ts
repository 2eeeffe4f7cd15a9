import type { Actor } from "../engine/events.ts";
import { Refusal } from "../errors.ts";
import { advanceBacklog } from "../flow-runs/backlog/advance-backlog.ts";
import { beginFlowRun, runnableFlow } from "../flow-runs/start-flow-run.ts";
import type { Core } from "../store/core.ts";
import { openLanes } from "../store/flow-run.ts";
import { gitScript } from "../workspace/git/git.ts";
import { createDemo } from "./create-demo.ts";
import { NIGHT_CHECK, nightTickets } from "./night-tickets.ts";

const undoLastNight = `
git rm --quiet --ignore-unmatch -- "$@"
git diff --cached --quiet ||
  git -c user.name="Needs You" -c user.email=needs-you@localhost commit --quiet --message="Undo the last night"`;

/** Puts the demo's tickets in the backlog. They run on the real `ticket` flow, with the scripted agent. */
export async function startNight(core: Core, actor: Actor): Promise<number[]> {
  const project = await createDemo(core);
  const where = { projectId: project.id, flow: "ticket", lane: { in: [...openLanes] } };
  if ((await core.db.prisma.flowRun.count({ where })) > 0)
    throw new Refusal("conflict", "The demo's tickets are still open. Merge or stop them first.");
  await gitScript(
    { store: core, cwd: project.path },
    undoLastNight,
    ...nightTickets.flatMap(({ files }) => Object.keys(files)),
  );
  const runnable = runnableFlow(core, project, "ticket");
  const ids: number[] = [];
  for (const { task, after: place } of nightTickets) {
    const after = place === undefined ? undefined : ids.slice(place, place + 1);
    const input = { args: { task, check: NIGHT_CHECK, _demo: true }, after, backlog: {} };
    ids.push((await beginFlowRun(core, { projectId: project.id, runnable, input }, actor)).id);
  }
  await advanceBacklog(core);
  return ids;
}
