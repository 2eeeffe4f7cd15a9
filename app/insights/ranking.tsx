import clsx from "clsx";
import { counted } from "@/server/engine/describe-action.ts";
import { percent, type Signal, signalNames, signals } from "@/server/improve/signals.ts";
import { type InsightsData, Section } from "./section";

const bars: Record<Signal, string> = {
  failing: "bg-danger",
  waiting: "bg-accent",
  weak: "bg-warning",
  cost: "bg-muted",
  duration: "bg-muted",
};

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

const share = "w-20 px-3 text-right @max-2xl:hidden";

export function Ranking({ steps, count }: { steps: InsightsData["steps"]; count: number }) {
  const most = steps[0]?.leverage || 1;
  return (
    <Section
      title="Where to gain most"
      about={`A step's leverage is its largest weighted signal, over ${counted(count, "flow run")}.`}
    >
      <div className="card overflow-hidden">
        <table className="w-full tabular-nums">
          <thead className="text-xs text-muted">
            <tr className="*:py-2 *:font-medium">
              <th className="px-3 text-left">Step</th>
              <th className="w-36 px-3 text-left">Leverage</th>
              {signalNames.map((name) => (
                <th
                  key={name}
                  className={clsx(share, "capitalize")}
                  title={`Its ${signals[name].measure}, weighted by ${signals[name].weight}`}
                >
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {steps.map(({ step, signal, leverage, shares }) => (
              <tr key={step} className="border-t">
                <th scope="row" className="px-3 py-2 text-left font-medium wrap-anywhere">
                  {step}
                  <span className="block text-xs font-normal text-muted">
                    {leverage > 0 ? reason(signal, shares[signal], count) : "Nothing to gain"}
                  </span>
                </th>
                <td className="px-3">
                  <span className="flex items-center gap-2">
                    {leverage.toFixed(3)}
                    <span className="h-1.5 flex-1 overflow-hidden rounded-full bg-subtle">
                      <span
                        className={clsx("block h-full rounded-full", bars[signal])}
                        style={{ width: percent(leverage / most) }}
                      />
                    </span>
                  </span>
                </td>
                {signalNames.map((name) => (
                  <td
                    key={name}
                    className={clsx(share, name === signal && leverage > 0 ? "font-semibold" : "text-muted")}
                  >
                    {shares[name] > 0 ? percent(shares[name]) : "–"}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
