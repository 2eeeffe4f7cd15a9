import { type Figure, FigureTable } from "@/app/ui/figure-table";
import { Section } from "@/app/ui/section";
import { percent, SET_UP, type Signal, signalNames, signals } from "@/server/improve/signals.ts";
import { counted } from "@/server/text/counted.ts";
import type { InsightsData } from "./insights-data";

function reason(signal: Signal, share: number, count: number): string {
  const some = `${Math.round(share * count)} of ${count}`;
  return {
    failing: `Failed in ${some}`,
    waiting: `Made a person wait in ${some}`,
    weak: `Needed a retry or a repair in ${some}`,
    cost: `${percent(share)} of the cost`,
    duration: `${percent(share)} of the working time`,
  }[signal];
}

type Step = InsightsData["steps"][number];

const shares = signalNames.map(
  (name): Figure<Step> => ({
    label: name,
    title: `Its ${signals[name].measure}, weighted by ${signals[name].weight}`,
    className: "w-20 @max-2xl:hidden",
    highlighted: ({ signal, leverage }) => name === signal && leverage > 0,
    cell: ({ shares }) => (shares[name] > 0 ? percent(shares[name]) : "–"),
  }),
);

export function Ranking({ steps, count }: { steps: Step[]; count: number }) {
  const most = steps[0]?.leverage || 1;
  const leverage: Figure<Step> = {
    label: "Leverage",
    className: "w-36 text-left!",
    sorted: true,
    cell: ({ leverage }) => (
      <span className="flex items-center gap-2">
        {leverage.toFixed(3)}
        <span className="h-1.5 flex-1 overflow-hidden rounded-full bg-subtle">
          <span className="block h-full rounded-full bg-muted" style={{ width: percent(leverage / most) }} />
        </span>
      </span>
    ),
  };
  return (
    <Section
      title="Where to gain most"
      about={`Over ${counted(count, "flow run")}. Leverage ranks each step by its worst figure. Failing counts most, and time least.`}
    >
      <FigureTable noun="Step" rows={steps} keyOf={({ step }) => step} figures={[leverage, ...shares]}>
        {({ step, signal, leverage, shares }) => (
          <>
            <span className="font-medium">{step === SET_UP ? "The project’s set-up" : step}</span>
            <span className="block text-xs text-muted">
              {leverage > 0 ? reason(signal, shares[signal], count) : "No failure, retry or unplanned wait"}
            </span>
          </>
        )}
      </FigureTable>
      <p className="text-xs text-muted @max-2xl:hidden">
        Failing, Waiting and Weak are the shares of flow runs in which a step failed, made a person wait
        outside an <code>ask</code> step, or needed a retry or a repair. A check that fails often usually
        points to the step before it.
      </p>
    </Section>
  );
}
