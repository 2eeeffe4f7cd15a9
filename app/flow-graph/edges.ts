import type { Flow } from "@/server/flows/flow.ts";
import { oneLine } from "@/server/text/shorten.ts";

/** From a step or `orchestrator`, to one of those, `end` or `fail`. */
export type Move = { from: string; to: string };
export type Edge = Move & { label: string; meaning: string; onFail: boolean };

export const moveKey = ({ from, to }: Move) => `${from} ${to}`;

/** The flow's routes, one edge for each pair of steps, and then any other way that a flow run went. */
export function edgesOf(flow: Flow, moves: Move[]): Edge[] {
  const edges = new Map<string, Edge>();
  function add(edge: Edge) {
    const same = edges.get(moveKey(edge));
    if (!same) edges.set(moveKey(edge), edge);
    else Object.assign(same, { label: "", meaning: `${same.meaning || "always"}, or ${edge.meaning}` });
  }
  for (const { id, next, on_fail, if: condition, skip_to } of flow.steps) {
    for (const { when, to } of next) {
      const meaning = when ? `if ${when}` : next.length > 1 ? "otherwise" : "";
      const label = when?.replaceAll(`steps.${id}.`, "").replace(/^result == /, "") ?? meaning;
      add({ from: id, to, label: oneLine(label, 22), meaning, onFail: false });
    }
    if (skip_to)
      add({ from: id, to: skip_to, label: "skipped", meaning: `skipped unless ${condition}`, onFail: false });
    if (on_fail) add({ from: id, to: on_fail, label: "on fail", meaning: "if it fails", onFail: true });
  }
  for (const move of moves) {
    if (move.from === move.to || edges.has(moveKey(move))) continue;
    const byPerson = move.from !== "orchestrator";
    add({ ...move, label: byPerson ? "go to" : "", meaning: byPerson ? "by a person" : "", onFail: false });
  }
  return [...edges.values()];
}
