import { limits } from "../limits.ts";

export const signalNames = ["failing", "waiting", "weak", "cost", "duration"] as const;

export type Signal = (typeof signalNames)[number];

export const signals: Record<Signal, { weight: number; measure: string }> = {
  failing: { weight: 2, measure: "share of flow runs in which it failed" },
  waiting: {
    weight: 1.5,
    measure: "share of flow runs in which it made a person wait unplanned, or step in with a message",
  },
  weak: { weight: 1, measure: "share of flow runs in which it did not fail, but needed a retry or a repair" },
  cost: { weight: 0.5, measure: "share of the cost" },
  duration: { weight: 0.4, measure: "share of the working time" },
};

export const { sample } = limits;

/** The row for the project's set-up command. No step can have this id. */
export const SET_UP = "(set-up)";

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
