import { Graph, layout } from "@dagrejs/dagre";
import type { Flow, Step } from "@/server/flows/flow.ts";

/** From a step or `orchestrator`, to one of those, `end` or `fail`. */
export type Move = { from: string; to: string };
export type Edge = Move & { label: string; meaning: string; onFail: boolean };

type Point = { x: number; y: number };
export type Box = Point & { id: string; step?: Step; label: string; width: number; height: number };

// Text is not measured, so that the layout is the same before and after the font loads.
const LETTER = 7;
const LABEL_LETTER = 5.8;

const clip = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
export const moveKey = ({ from, to }: Move) => `${from} ${to}`;

/** The flow's routes, one edge for each pair of steps, and then any other way that a flow run went. */
export function edgesOf(flow: Flow, moves: Move[]): Edge[] {
  const edges = new Map<string, Edge>();
  function add(edge: Edge) {
    const same = edges.get(moveKey(edge));
    if (!same) edges.set(moveKey(edge), edge);
    else Object.assign(same, { label: "", meaning: `${same.meaning || "always"}, or ${edge.meaning}` });
  }
  for (const { id, next, on_fail } of flow.steps) {
    for (const { when, to } of next) {
      const meaning = when ? `if ${when}` : next.length > 1 ? "otherwise" : "";
      const label = when?.replaceAll(`steps.${id}.`, "").replace(/^result == /, "") ?? meaning;
      add({ from: id, to, label: clip(label, 18), meaning, onFail: false });
    }
    if (on_fail) add({ from: id, to: on_fail, label: "on fail", meaning: "if it fails", onFail: true });
  }
  for (const move of moves) {
    if (move.from === move.to || edges.has(moveKey(move))) continue;
    const byPerson = move.from !== "orchestrator";
    add({ ...move, label: byPerson ? "go to" : "", meaning: byPerson ? "by a person" : "", onFail: false });
  }
  return [...edges.values()];
}

const places: Record<string, string> = { end: "End", fail: "Fail", orchestrator: "Orchestrator" };

export function layOut(flow: Flow, edges: Edge[]) {
  // The prefix keeps a step named `constructor` from meeting an object's own properties inside dagre.
  const name = (id: string) => `#${id}`;
  const graph = new Graph().setGraph({ nodesep: 20, edgesep: 14, ranksep: 30, marginx: 6, marginy: 6 });
  const used = Object.keys(places).filter((id) => edges.some(({ to }) => to === id));
  const boxes: Box[] = [
    ...flow.steps.map((step) => {
      const label = clip(step.id, 22);
      return { id: step.id, step, label, width: Math.max(124, label.length * LETTER + 66), height: 34 };
    }),
    ...used.map((id) => {
      const label = places[id] ?? id;
      return { id, label, width: label.length * LETTER + 46, height: 28 };
    }),
  ].map((box) => ({ ...box, x: 0, y: 0 }));
  const lines = edges.map((edge) => ({
    ...edge,
    ...{ x: 0, y: 0, points: [] as Point[], labelpos: "c" },
    width: edge.label ? edge.label.length * LABEL_LETTER + 8 : 0,
    height: edge.label ? 16 : 0,
  }));
  for (const box of boxes) graph.setNode(name(box.id), box);
  for (const line of lines) graph.setEdge(name(line.from), name(line.to), line);
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return { boxes, lines, width, height };
}

/** A line through the points, with its corners rounded. */
export function curveThrough([first, ...rest]: Point[]): string {
  const bends = rest.map((point, index) => {
    const next = rest[index + 1];
    if (!next) return `L${point.x},${point.y}`;
    return `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}`;
  });
  return `M${first?.x},${first?.y} ${bends.join(" ")}`;
}
