import { formatDuration } from "@/app/ui/format";
import { Section } from "@/app/ui/section";
import { percent } from "@/server/improve/signals.ts";
import { counted } from "@/server/text/counted.ts";
import { Chart } from "./chart";
import type { InsightsData } from "./insights-data";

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
            label: `#${id}`,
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
            label: `#${id}`,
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
            label: `#${id}`,
            value: proposals,
            strong: proposals_taken,
            words: `${proposals_taken} of ${proposals} taken`,
          }))}
        />
      </div>
    </Section>
  );
}
