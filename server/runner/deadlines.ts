import { system } from "../engine/events.ts";
import { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import { dueAt } from "../store/flow-run.ts";

const AT_ONCE = 500;

/** Tells flow runs when their time has come. A deadline is a column, so one timer serves any number of them. */
export function watchDeadlines(core: Core): Alarm {
  const alarm = new Alarm(core, async () => {
    const due = await core.flowRuns.heads({ where: { dueAt: { lte: new Date() } }, take: AT_ONCE });
    await Promise.all(
      due.map(({ id, state: { wait, backlog, seq, run } }) => {
        if (backlog) return core.flowRuns.dispatch(id, { type: "released", as_of: seq }, system);
        if (run?.waiting) return core.flowRuns.dispatch(id, { type: "woken", run_id: run.id }, system);
        return wait && core.flowRuns.dispatch(id, { type: "wait_timed_out", wait_id: wait.id }, system);
      }),
    );
    const next = await core.db.prisma.flowRun.findFirst({
      where: { dueAt: { not: null } },
      orderBy: { dueAt: "asc" },
      select: { dueAt: true },
    });
    return next?.dueAt;
  });
  core.flowRuns.on("committed", (commits) => {
    if (commits.some(({ flowRun }) => dueAt(flowRun.state) !== undefined)) alarm.ring();
  });
  alarm.ring();
  return alarm;
}
