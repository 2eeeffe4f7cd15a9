import clsx from "clsx";
import { type KeyboardEvent, type PointerEvent, useState } from "react";
import { formatDay } from "@/app/ui/format";
import { describeSpent, isUnknown, type MeasureName, measureNames, measures, type Usage } from "./measures";

type Props = { usage: Usage; measure: MeasureName; onMeasure(name: MeasureName): void };

const STRIPES = "bg-[repeating-linear-gradient(135deg,var(--color-muted)_0_1px,transparent_1px_4px)]";

/** The totals, and a bar for each day of the one that is chosen. A pointer or the arrow keys read a day out. */
export function DayChart({ usage: { total, days }, measure, onMeasure }: Props) {
  const { label, amount, format } = measures[measure];
  const [pointed, setPointed] = useState<number>();
  const at = Math.min(pointed ?? Infinity, days.length - 1);
  const day = days[at];
  const most = Math.max(...days.map(amount));
  const reading = day && `${formatDay(day.day)}: ${describeSpent(measure, day)}`;

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.max(0, Math.floor(((clientX - left) / width) * days.length)));
  }
  function step(event: KeyboardEvent) {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: days.length }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    setPointed(Math.max(0, to));
  }

  return (
    <div className="card overflow-hidden">
      <div className="grid grid-cols-3 divide-x">
        {measureNames.map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === measure}
            onClick={() => onMeasure(name)}
            className="flex flex-col border-b bg-canvas px-3 py-2.5 text-left text-muted -outline-offset-2 hover:text-ink aria-pressed:border-b-transparent aria-pressed:bg-surface aria-pressed:text-ink md:px-4"
          >
            <span className="text-xs font-medium text-muted">{measures[name].label}</span>
            <span className="text-base font-semibold tracking-tight tabular-nums md:text-lg">
              {describeSpent(name, total)}
            </span>
          </button>
        ))}
      </div>
      <div className="flex flex-col gap-1.5 p-3 text-xs text-muted tabular-nums md:p-4">
        <p className="flex justify-between gap-3">
          <span>{most > 0 && format(most)}</span>
          <span className="font-medium text-ink">{reading}</span>
        </p>
        <div
          role="slider"
          tabIndex={0}
          aria-label={`${label} by day`}
          aria-valuemin={0}
          aria-valuemax={days.length - 1}
          aria-valuenow={at}
          aria-valuetext={reading}
          onPointerDown={point}
          onPointerMove={point}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}
          onKeyDown={step}
          className="mt-2 flex h-40 touch-pan-y border-y [border-top-style:dashed]"
        >
          {days.map((each, index) => (
            <div
              key={each.day}
              className={clsx(
                "flex min-w-0 flex-1 flex-col items-center justify-end",
                index === at && "bg-subtle",
              )}
            >
              {isUnknown(measure, each) && <div className={clsx("h-3 w-3/4 max-w-12 shrink-0", STRIPES)} />}
              {amount(each) > 0 && (
                <div
                  className={clsx(
                    "min-h-px w-3/4 max-w-12 shrink-0 rounded-t-xs",
                    index === at ? "bg-ink" : "bg-muted/70",
                  )}
                  style={{ height: `${(100 * amount(each)) / most}%` }}
                />
              )}
            </div>
          ))}
        </div>
        <p className="flex justify-between">
          <span>{formatDay(days[0]?.day)}</span>
          <span>Today</span>
        </p>
        {isUnknown(measure, total) && (
          <p className="flex items-baseline gap-1.5">
            <span className={clsx("size-2.5 shrink-0", STRIPES)} />
            Some runs reported no price, so their cost is unknown and is not in these figures.
          </p>
        )}
      </div>
    </div>
  );
}
