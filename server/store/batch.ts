import type { Actor, Input, Stamp, Started } from "../engine/events.ts";
import { start, type Transition, transition } from "../engine/transition.ts";
import { messageOf, Refusal } from "../errors.ts";
import type { FlowCopy } from "./flow-copies.ts";
import { type Commit, type FlowRun, type FlowRunIdentity, laneOf } from "./flow-run.ts";

type Reply<Value> = Pick<PromiseWithResolvers<Value>, "resolve" | "reject">;

/** The reply's events are this input's own; it has none if the engine dropped the input. */
export type Dispatch = { id: number; input: Input; actor: Actor; copy?: FlowCopy; reply: Reply<Commit> };

/** The reply is undefined if a flow run was already started with this key. */
export type Start = {
  identity: FlowRunIdentity;
  input: Started;
  actor: Actor;
  key: string | null;
  reply: Reply<Commit | undefined>;
};

/** The engine threw on an input. It is pure, so the same input would fail again. */
export class EngineFault extends Error {}

/** The result of a flow run's inputs. No caller or listener gets it until it is on disk. */
export type Applied = Commit & { read: FlowRun; dispatches: Dispatch[]; replies: (() => void)[] };

export function applyStart({ identity, input }: Start, id: number, stamp: Stamp): Commit {
  const { state, events, effects } = start(identity.flow, { ...input, flow_run_id: id }, stamp);
  return {
    flowRun: { ...identity, id, createdAt: stamp.at, since: stamp.at, version: 1, state },
    events,
    effects,
  };
}

/** Runs one flow run's inputs through the engine in order, each on the state that the last one left. */
export function applyDispatches(
  read: FlowRun,
  dispatches: Dispatch[],
  stamp: (actor: Actor) => Stamp,
): Applied {
  const applied: Applied = { read, flowRun: read, events: [], effects: [], dispatches, replies: [] };
  for (const { input, actor, copy, reply } of dispatches) {
    try {
      const next = transition(applied.flowRun.flow, applied.flowRun.state, input, stamp(actor));
      const before = copy ? { ...applied.flowRun, flow: copy.flow, flowHash: copy.hash } : applied.flowRun;
      const flowRun = after(before, next, read.version + 1);
      applied.flowRun = flowRun;
      applied.events.push(...next.events);
      applied.effects.push(...next.effects);
      applied.replies.push(() => reply.resolve({ flowRun, events: next.events, effects: next.effects }));
    } catch (error) {
      const thrown = error instanceof Refusal ? error : new EngineFault(messageOf(error), { cause: error });
      applied.replies.push(() => reply.reject(thrown));
    }
  }
  return applied;
}

function after(before: FlowRun, { state, events: [first] }: Transition, version: number): FlowRun {
  if (!first) return before;
  const stays = laneOf(state) === laneOf(before.state) && state.wait?.id === before.state.wait?.id;
  return { ...before, state, version, since: stays ? before.since : first.at };
}
