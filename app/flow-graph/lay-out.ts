import type { Flow } from "@/server/flows/flow.ts";
import type { Step } from "@/server/flows/step-kinds.ts";
import { oneLine } from "@/server/text/shorten.ts";
import type { Edge } from "./edges";

export type Box = { id: string; step?: Step; label: string; top: number; height: number };
/** `x` and `y` are where its label starts. */
type Line = Edge & { path: string; x: number; y: number };
type Span = { top: number; bottom: number };

// Text is not measured, so that the layout is the same before and after the font loads.
const LETTER = 7;
const LABEL_LETTER = 5.8;
const PORT = 16;
const LANE = 12;
const CORNER = 6;
/** The line between two steps runs under their icons. */
const SPINE = 17;

const places: Record<string, string> = { end: "End", fail: "Fail", orchestrator: "Orchestrator" };
const widest = (texts: string[], letter: number) =>
  Math.max(0, ...texts.map(({ length }) => length * letter));

/**
 * The steps in one column, in the file's order, so that any flow fits a phone.
 * A route to the step below goes straight down. The others go round by lanes on the right.
 */
export function layOut(flow: Flow, edges: Edge[]) {
  const reached = new Set(edges.toReversed().map(({ to }) => to));
  const ids = [...flow.steps.map(({ id }) => id), ...[...reached].filter((id) => Object.hasOwn(places, id))];
  const below = new Map(ids.map((id, index) => [id, ids[index + 1]]));
  const round = edges.filter(({ from, to }) => below.get(from) !== to);
  const arrivals = Map.groupBy(round, ({ to }) => to);
  const boxes: Box[] = ids.map((id, index) => {
    const step = flow.steps[index];
    const inner = step?.kind === "together" ? `: ${Object.keys(step.together).join(" + ")}` : "";
    return {
      id,
      step,
      label: oneLine((step?.id ?? places[id] ?? id) + inner, inner ? 30 : 22),
      top: 0,
      height: 0,
    };
  });
  const boxWidth = Math.max(
    132,
    widest(
      boxes.map(({ label }) => label),
      LETTER,
    ) + 68,
  );

  const lines: Line[] = [];
  // Where a route leaves a box, and by the box's id where all routes enter it.
  const ports = new Map<Edge | string, number>();
  let height = 0;
  for (const box of boxes) {
    const own = [...(arrivals.has(box.id) ? [box.id] : []), ...round.filter(({ from }) => from === box.id)];
    box.top = height;
    box.height = Math.max(32, own.length * PORT + 4);
    for (const [index, port] of own.entries())
      ports.set(port, box.top + box.height / 2 + (index - (own.length - 1) / 2) * PORT);
    height += box.height;
    const down = edges.find(({ from, to }) => from === box.id && to === below.get(from));
    const gap = down?.label ? 32 : 20;
    if (down)
      lines.push({ ...down, path: `M${SPINE},${height} v${gap}`, x: SPINE + 10, y: height + gap / 2 });
    if (below.get(box.id)) height += gap;
  }

  const portOf = (port: Edge | string) => ports.get(port) ?? 0;
  const firstLane =
    boxWidth +
    widest(
      round.map(({ label }) => label),
      LABEL_LETTER,
    ) +
    26;
  const lanes: Span[][] = [];
  // Routes to one step share a lane, and the short ones lie inside.
  const bundles = [...arrivals].map(([to, routes]) => {
    const ends = [to, ...routes].map(portOf);
    return { routes, top: Math.min(...ends), bottom: Math.max(...ends) };
  });
  for (const bundle of bundles.sort((a, b) => a.bottom - a.top - (b.bottom - b.top))) {
    const x = firstLane + LANE * takeLane(lanes, bundle);
    for (const edge of bundle.routes) {
      const [from, to] = [portOf(edge), portOf(edge.to)];
      const turn = Math.sign(to - from) * CORNER;
      const path = `M${boxWidth},${from} H${x - CORNER} Q${x},${from} ${x},${from + turn} V${to - turn} Q${x},${to} ${x - CORNER},${to} H${boxWidth}`;
      lines.push({ ...edge, path, x: boxWidth + 12, y: from });
    }
  }
  const width = lanes.length > 0 ? firstLane + LANE * (lanes.length - 1) : boxWidth;
  const labelled = lines.map((line) => ({ ...line, labelWidth: line.label.length * LABEL_LETTER }));
  const labelEnds = labelled.map(({ x, labelWidth }) => x + labelWidth);
  return { boxes, boxWidth, lines: labelled, width: Math.max(width, ...labelEnds), height };
}

function takeLane(lanes: Span[][], span: Span): number {
  const free = lanes.find((lane) => lane.every(({ top, bottom }) => bottom < span.top || top > span.bottom));
  free?.push(span);
  return free ? lanes.indexOf(free) : lanes.push([span]) - 1;
}
