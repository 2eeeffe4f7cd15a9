"use client";

import clsx from "clsx";
import { CircleCheck, CircleX, Signpost } from "lucide-react";
import { useId, useMemo } from "react";
import { own } from "@/server/engine/state.ts";
import type { Flow } from "@/server/flows/flow.ts";
import type { Step } from "@/server/flows/step-kinds.ts";
import { counted } from "@/server/text/counted.ts";
import { type Edge, edgesOf, type Move, moveKey } from "./edges";
import { iconOf } from "./kind-icons";
import { type Box, layOut } from "./lay-out";

/** How far a flow run has come. `current` is a step or `orchestrator`, and null once it has ended. */
export type Path = {
  moves: Move[];
  runs: Record<string, number>;
  /** The steps whose last run failed. */
  failed: string[];
  current: string | null;
  waiting: boolean;
};

/** A larger flow would take long to lay out and be too dense to read, so it is shown as a list. */
const MOST_EDGES = 400;
/** Any smaller and the text is unreadable, so a wide graph scrolls instead. */
const LEAST_SCALE = 0.8;
const noMoves: Move[] = [];

/** A flow's steps and routes. With `path`, what a flow run has been through stands out. */
export function FlowGraph({ flow, path }: { flow: Flow; path?: Path }) {
  const moves = path?.moves ?? noMoves;
  const edges = useMemo(() => edgesOf(flow, moves), [flow, moves]);
  const drawn = edges.length <= MOST_EDGES;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, which needs the focus
    <figure aria-label="Graph of the flow" tabIndex={0} className="relative max-h-[75dvh] overflow-auto">
      {drawn && <Drawing flow={flow} edges={edges} path={path} />}
      <StepList flow={flow} edges={edges} path={path} className={drawn ? "sr-only" : "space-y-1"} />
    </figure>
  );
}

type Props = { flow: Flow; edges: Edge[]; path?: Path };

function Drawing({ flow, edges, path }: Props) {
  const { boxes, boxWidth, lines, width, height } = useMemo(() => layOut(flow, edges), [flow, edges]);
  const arrow = useId();
  const taken = new Set(path?.moves.map(moveKey));
  const isStrong = (move: Move) => !path || taken.has(moveKey(move));
  return (
    <svg
      aria-hidden
      viewBox={`-2 -2 ${width + 4} ${height + 4}`}
      className="mx-auto w-full"
      style={{ maxWidth: width + 4, minWidth: width * LEAST_SCALE }}
    >
      {["fill-line-strong", "fill-muted"].map((fill, index) => (
        <marker
          key={fill}
          id={`${arrow}${index}`}
          markerUnits="userSpaceOnUse"
          markerWidth="8"
          markerHeight="8"
          refX="6.5"
          refY="4"
          orient="auto"
        >
          <path d="M0,0.5 L7,4 L0,7.5 z" className={fill} />
        </marker>
      ))}
      {/* Routes share lanes, so those that were taken are drawn last. */}
      {lines
        .toSorted((a, b) => Number(isStrong(a)) - Number(isStrong(b)))
        .map((line) => {
          const strong = isStrong(line);
          return (
            <g key={moveKey(line)}>
              <title>{line.meaning}</title>
              <path
                d={line.path}
                markerEnd={`url(#${arrow}${Number(strong)})`}
                strokeDasharray={line.onFail ? "4 3" : undefined}
                className={clsx("fill-none", strong ? "stroke-muted" : "stroke-line-strong")}
                strokeWidth={path && strong ? 1.5 : 1}
              />
              {line.label && (
                <rect
                  x={line.x - 4}
                  y={line.y - 7}
                  width={line.labelWidth + 6}
                  height={14}
                  className="fill-surface"
                />
              )}
              <text x={line.x} y={line.y + 4} className="fill-muted text-[11px]">
                {line.label}
              </text>
            </g>
          );
        })}
      {boxes.map((box) => (
        <Node key={box.id} box={box} width={boxWidth} path={path} />
      ))}
    </svg>
  );
}

const looks = {
  ahead: ["fill-surface stroke-line-strong", "text-muted"],
  plain: ["fill-subtle stroke-line-strong", "text-ink"],
  running: ["fill-surface stroke-ink stroke-[1.5]", "text-ink"],
  waiting: ["fill-accent-soft stroke-accent stroke-[1.5]", "text-accent"],
  failed: ["fill-danger-soft stroke-danger/40", "text-danger"],
  done: ["fill-success-soft stroke-success/40", "text-success"],
};

function lookOf(id: string, path: Path | undefined): keyof typeof looks {
  if (!path) return "plain";
  if (path.current === id) return path.waiting ? "waiting" : "running";
  if (!own(path.runs, id) && !path.moves.some(({ to }) => to === id)) return "ahead";
  if (id === "fail" || path.failed.includes(id)) return "failed";
  return id === "end" ? "done" : "plain";
}

const aboutStep = (step: Step) =>
  step.kind === "together" ? `${Object.keys(step.together).join(", ")} together` : step.kind;

function Node({
  box: { id, step, label, top, height },
  width,
  path,
}: {
  box: Box;
  width: number;
  path?: Path;
}) {
  const Icon = step ? iconOf(step.kind) : ({ end: CircleCheck, fail: CircleX }[id] ?? Signpost);
  const [frame, ink] = looks[lookOf(id, path)];
  const runs = (path && own(path.runs, id)) ?? 0;
  return (
    <g transform={`translate(0 ${top + height / 2})`} className={clsx("fill-current", ink)}>
      <title>{step ? `${id} (${aboutStep(step)})` : label}</title>
      <rect y={-height / 2} width={width} height={height} rx={step ? 7 : height / 2} className={frame} />
      <Icon x={10} y={-7} size={14} />
      <text x={31} y={4.5} className="text-[13px] font-medium">
        {label}
      </text>
      {runs > 1 && (
        <text x={width - 8} y={4} textAnchor="end" className="fill-muted text-[11px] tabular-nums">
          ×{runs.toLocaleString("en-US", { notation: "compact" })}
        </text>
      )}
    </g>
  );
}

/** The same in words. */
function StepList({ flow, edges, path, className }: Props & { className: string }) {
  const taken = new Set(path?.moves.map(moveKey));
  const from = Map.groupBy(edges, (edge) => edge.from);
  const route = (edge: Edge) =>
    [edge.to, edge.meaning, taken.has(moveKey(edge)) && "(taken)"].filter(Boolean).join(" ");
  return (
    <ol aria-label="Steps" className={className}>
      {flow.steps.map(({ id, ...step }) => (
        <li
          key={id}
          aria-current={path?.current === id ? "step" : undefined}
          className="text-muted wrap-anywhere aria-[current]:bg-subtle"
        >
          <span className="font-medium text-ink">{id}</span>: {aboutStep({ id, ...step })}
          {path && `, ${counted(own(path.runs, id) ?? 0, "run")}`}. Then {from.get(id)?.map(route).join("; ")}
          .
        </li>
      ))}
    </ol>
  );
}
