import { type Actor, type HistoryEvent, system } from "../engine/events.ts";
import { type HostDecisions, heldForHosts, requestIn } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import { applyRules, hasHostRules } from "../projects/rules.ts";
import { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import { type Commit, type FlowRunHead, topIdOf } from "../store/flow-run.ts";

const byRule: Actor = { kind: "system", name: "A project rule" };

const requestOf = ({ state: { wait } }: FlowRunHead) => requestIn(wait?.detail);

/** Allows each open request that a rule has come to cover. Returns whether it did. */
async function allowByRule(core: Core, head: FlowRunHead): Promise<boolean> {
  const request = requestOf(head);
  // A host's rule is counted when a run connects.
  const covered = request?.hosts
    ? await hasHostRules(core, head.projectId, request.hosts)
    : await applyRules(core, head.projectId, request?.rules);
  if (!covered) return false;
  await core.flowRuns
    .dispatch(head.id, { type: "allow", wait_id: head.state.wait?.id }, byRule)
    .catch((error) => {
      const settledMeanwhile = error instanceof Refusal;
      if (!settledMeanwhile) throw error;
    });
  return true;
}

/** For a rule that was added without a card. */
export async function allowOpenRequests(core: Core, projectId: number): Promise<void> {
  for (const head of await core.flowRuns.heads({ where: { cause: "permission", projectId } }))
    await allowByRule(core, head);
}

/** Of the children that were refused one host, one gets the card. The others follow what is decided there. */
async function shareHostDecisions(core: Core, topId: number, family: FlowRunHead[]): Promise<void> {
  const top = await core.flowRuns.head(topId);
  const asked = new Set(family.flatMap((head) => requestOf(head)?.hosts ?? []));
  for (const head of family) {
    const held = heldForHosts(head.state);
    if (!held || head.state.pausedAbove) continue;
    const { hosts } = held;
    const among = (list: string[] = []) => hosts.filter((host) => list.includes(host));
    const allowed = (await hasHostRules(core, head.projectId, hosts))
      ? hosts
      : among(top.state.hosts?.allowed);
    const denied = among(top.state.hosts?.denied);
    const open = allowed.length > 0 ? [] : hosts.filter((host) => !denied.includes(host));
    if (open.length > 0 && open.every((host) => asked.has(host))) continue;
    for (const host of open) asked.add(host);
    const input = { type: "hosts_shared", run_id: head.state.run?.id, allowed, denied } as const;
    await core.flowRuns.dispatch(head.id, input, system);
  }
}

async function settleRequests(core: Core): Promise<null> {
  const heads = await core.flowRuns.heads({
    // A queued flow run that is not busy is a held one.
    where: { OR: [{ cause: "permission" }, { lane: "queued", busy: 0, parentId: { not: null } }] },
    orderBy: { id: "asc" },
  });
  const left: FlowRunHead[] = [];
  for (const head of heads) if (!(await allowByRule(core, head))) left.push(head);
  for (const [topId, family] of Map.groupBy(left, topIdOf))
    if (family.some(({ state }) => heldForHosts(state))) await shareHostDecisions(core, topId, family);
  return null;
}

function affectsRequests(event: HistoryEvent): boolean {
  if (event.type === "run_ended") return event.outcome === "failed" && event.hosts !== undefined;
  if (event.type === "stop" || event.type === "parent_paused") return true;
  return event.type !== "wait" && "cause" in event && event.cause === "permission";
}

/** What has been decided about hosts in a child, if this commit may have added to it. */
function decidedBelow({ flowRun, events }: Commit): HostDecisions | undefined {
  const decides = events.some(({ type }) => type === "allow" || type === "deny");
  return decides && flowRun.parentId !== null ? flowRun.state.hosts : undefined;
}

/** Keeps one question from becoming many cards. The top flow run holds its whole family's decisions about hosts. */
export function watchRequests(core: Core) {
  const alarm = new Alarm(core, () => settleRequests(core));
  core.flowRuns.on("committed", (commits) => {
    for (const commit of commits.filter(({ events }) => events.some(affectsRequests))) {
      const decided = decidedBelow(commit);
      if (!decided) alarm.ring();
      else
        core.flowRuns
          .dispatch(topIdOf(commit.flowRun), { type: "hosts_shared", ...decided }, system)
          .catch((err) => core.logger.warn({ err }, "Could not share a decision about a host"))
          .then(() => alarm.ring());
    }
  });
  alarm.ring();
  return { close: () => alarm.close() };
}
