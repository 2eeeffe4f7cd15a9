import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../errors.ts";
import { start, transition } from "./transition.ts";

const flow = { description: "", args: {}, propose: "auto", steps: [{ id: "terminal", kind: "prompt" }] };
const actor = { kind: "person", id: "ada", name: "Ada", via: "page" };
const requestId = fc.constantFrom("a", "b", "c", "d", "e");

const asked = (id, kind) => ({
  type: "terminal_asked",
  request: { id, kind, quietUntil: 0, question: id, text: id, permission: { title: id, scope: id } },
});
const moves = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .tuple(requestId, fc.constantFrom("permission", "question", "notice"))
      .map((both) => asked(...both)),
  },
  {
    weight: 6,
    arbitrary: fc.constantFrom({ type: "allow" }, { type: "deny" }, { type: "answer", answer: "x" }),
  },
  {
    weight: 3,
    arbitrary: fc.record(
      { type: fc.constant("terminal_withdrew"), request_id: requestId, expired: fc.constant(true) },
      { requiredKeys: ["type"] },
    ),
  },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      ...["terminal_closed", "stop", "propose", "pause", "shared"].map((type) => ({ type })),
    ),
  },
);

test("a session's oldest open request has its card, nothing runs, and only a tap on that card allows it", () => {
  fc.assert(
    fc.property(fc.array(moves, { maxLength: 30, size: "max" }), (inputs) => {
      const terminal = { agent: "claude", folder: "~", branch: null, machine: "laptop" };
      let { state } = start(flow, { type: "started", args: {}, terminal }, { id: 1, at: 0, actor });
      const tapped = [];
      for (const [index, input] of inputs.entries()) {
        const { wait } = state;
        try {
          const next = transition(
            flow,
            state,
            { ...input, wait_id: wait?.id },
            { id: index + 2, at: 0, actor },
          );
          expect(next.effects).toEqual([]);
          state = next.state;
          if (input.type === "allow") tapped.push(wait.question);
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
        }
        const { requests, outcomes } = state.terminal;
        expect(state.wait?.question).toBe(requests[0]?.id);
        expect(outcomes.flatMap(({ id, status }) => (status === "allowed" ? id : []))).toEqual(tapped);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
