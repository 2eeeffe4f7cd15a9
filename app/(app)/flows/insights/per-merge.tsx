import { formatDay, formatDuration } from "@/app/ui/format";
import { Section } from "@/app/ui/section";
import { counted } from "@/server/text/counted.ts";
import { Chart } from "./chart";
import type { InsightsData } from "./insights-data";

type Merged = NonNullable<InsightsData["merged"]>;
type Figures = Omit<Merged, "days">;

const cardsOf = ({ cards_per_merge }: Figures) => cards_per_merge.toFixed(1);
const waitingOf = ({ waiting_minutes_per_merge }: Figures) =>
  formatDuration(waiting_minutes_per_merge * 60_000);

export function PerMerge({ merged }: { merged: Merged }) {
  const last = merged.days.at(-1) ?? merged;
  const bars = (key: keyof Figures, describe: (day: Figures) => string) =>
    merged.days.map((day) => ({
      label: formatDay(day.day),
      value: day[key],
      strong: day[key],
      words: `${describe(day)}, over ${counted(day.merges, "merged change")}`,
    }));
  return (
    <Section
      title="Per merged change"
      about={`Over ${counted(merged.merges, "merged change")}, with their children and follow-ups. One bar for each day that had a merge.`}
    >
      <div className="grid gap-3 @xl:grid-cols-2">
        <Chart
          axis
          title="Cards"
          figure={cardsOf(merged)}
          note={`${cardsOf(last)} on the last day. The aim is 1, plus real questions`}
          strong="fill-accent"
          bars={bars("cards_per_merge", cardsOf)}
        />
        <Chart
          axis
          title="Waiting for a person"
          figure={waitingOf(merged)}
          note={`${waitingOf(last)} on the last day`}
          bars={bars("waiting_minutes_per_merge", waitingOf)}
        />
      </div>
    </Section>
  );
}
