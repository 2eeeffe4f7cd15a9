import { formatDuration } from "@/app/ui/format";
import { Section } from "@/app/ui/section";
import { percent } from "@/server/improve/signals.ts";
import { counted } from "@/server/text/counted.ts";
import type { InsightsData } from "./insights-data";

/** `strong` is the part of `value` that is drawn darker. */
type Bar = { id: number; value: number; strong: number; words: string };

type ChartProps = { title: string; figure: string; note: string; bars: Bar[]; strong?: string };

function Chart({ title, figure, note, bars, strong = "fill-muted" }: ChartProps) {
  const most = Math.max(1, ...bars.map(({ value }) => value));
  const slot = 100 / bars.length;
  const width = Math.min(slot * 0.75, 12);
  return (
    <figure className="card flex flex-col gap-3 p-3">
      <figcaption className="flex-1">
        <span className="block text-xs font-medium text-muted">{title}</span>
        <span className="block text-lg font-semibold tracking-tight tabular-nums">{figure}</span>
        <span className="block text-xs text-muted">{note}</span>
      </figcaption>
      <svg
        role="img"
        aria-label={bars.map(({ id, words }) => `#${id}: ${words}`).join("; ")}
        className="h-16 w-full border-b border-line-strong"
      >
        {bars.map((bar, index) => {
          const column = { x: `${slot * (index + 0.5) - width / 2}%`, width: `${width}%`, rx: 2 };
          const upTo = (value: number) => ({
            y: `${100 - (100 * value) / most}%`,
            height: `${(100 * value) / most}%`,
          });
          return (
            <g key={bar.id}>
              <title>{`#${bar.id}: ${bar.words}`}</title>
              <rect {...column} height="100%" className="fill-transparent" />
              <rect {...column} {...upTo(bar.value)} className="fill-line-strong" />
              <rect {...column} {...upTo(bar.strong)} className={strong} />
            </g>
          );
        })}
      </svg>
    </figure>
  );
}

export function WaitCharts({ insights: { flow_runs, totals } }: { insights: InsightsData }) {
  const { waits, planned_waits, median_answer_ms, proposals, proposals_taken } = totals;
  return (
    <Section title="How much it needs people" about="One bar for each flow run, the newest on the right.">
      <div className="grid gap-3 @xl:grid-cols-3">
        <Chart
          title="Waits per flow run"
          figure={(waits / flow_runs.length).toFixed(1)}
          note={`${counted(waits, "wait")}, ${waits - planned_waits} unplanned`}
          strong="fill-accent"
          bars={flow_runs.map(({ id, waits, planned_waits }) => ({
            id,
            value: waits,
            strong: waits - planned_waits,
            words: `${counted(waits, "wait")}, ${waits - planned_waits} unplanned`,
          }))}
        />
        <Chart
          title="Time to answer"
          figure={median_answer_ms === null ? "–" : formatDuration(median_answer_ms)}
          note={median_answer_ms === null ? "Nobody had to answer" : "The median of all waits"}
          bars={flow_runs.map(({ id, median_answer_ms: ms }) => ({
            id,
            value: ms ?? 0,
            strong: ms ?? 0,
            words: ms === null ? "no wait" : formatDuration(ms),
          }))}
        />
        <Chart
          title="Proposals taken unchanged"
          figure={proposals > 0 ? percent(proposals_taken / proposals) : "–"}
          note={proposals > 0 ? `${proposals_taken} of ${proposals}` : "No wait had a proposal"}
          strong="fill-success"
          bars={flow_runs.map(({ id, proposals, proposals_taken }) => ({
            id,
            value: proposals,
            strong: proposals_taken,
            words: `${proposals_taken} of ${proposals} taken`,
          }))}
        />
      </div>
    </Section>
  );
}
