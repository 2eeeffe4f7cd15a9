import { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import { NO_PROJECT, openLanes } from "../store/flow-run.ts";
import { startKeyOf, theTerminal } from "./sessions.ts";

/** Hooks could not be heard while the server was down, so they get this long to call again. */
const AFTER_START_MS = 30_000;

/** Ends the sessions and withdraws the requests that are no longer heard from. Returns when to look again. */
async function expire({ db: { prisma }, flowRuns }: Core): Promise<Date | undefined> {
  const now = new Date();
  // A lease is written before its flow run, so in this order no new session seems to lack one.
  const open = await prisma.flowRun.findMany({
    where: { projectId: NO_PROJECT, lane: { in: [...openLanes] } },
    select: { id: true, startKey: true },
  });
  const sessions = await prisma.terminalSession.findMany();
  const polls = await prisma.terminalPoll.findMany();
  const heard = new Set<string | null>(sessions.filter(({ until }) => until > now).map(startKeyOf));
  const lost = open.filter(({ startKey }) => !heard.has(startKey));
  await Promise.all(
    lost.map(({ id }) => flowRuns.dispatch(id, { type: "terminal_closed", lost: true }, theTerminal)),
  );
  for (const { flowRunId, requestId: request_id } of polls.filter(({ until }) => until <= now))
    await flowRuns.dispatch(flowRunId, { type: "terminal_withdrew", request_id, expired: true }, theTerminal);

  const times = [...sessions, ...polls].map(({ until }) => until).sort((a, b) => +a - +b);
  if (times.some((until) => until <= now)) {
    await prisma.terminalSession.deleteMany({ where: { until: { lte: now } } });
    await prisma.terminalPoll.deleteMany({ where: { until: { lte: now } } });
  }
  return times.find((until) => until > now);
}

/** Hooks never call a worker, so it leaves this to the servers. */
export function watchLeases(core: Core, { servesHooks }: { servesHooks: boolean }): Alarm {
  let starting = true;
  const alarm = new Alarm(core, async () => {
    if (starting) {
      const until = new Date(Date.now() + AFTER_START_MS);
      await core.db.prisma.terminalSession.updateMany({ where: { until: { lt: until } }, data: { until } });
      await core.db.prisma.terminalPoll.updateMany({ where: { until: { lt: until } }, data: { until } });
      starting = false;
    }
    return expire(core);
  });
  if (servesHooks) alarm.ring();
  return alarm;
}
