import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { trpc } from "@/app/client/api";
import { Field, InlineError, Input, verbatim } from "@/app/ui/field";

export type Timing = { cron: string; time_zone: string };

/** Times on the schedule's own clock, whatever the reader's is. */
export function NextTimes({ next, zone }: { next: string[]; zone: string }) {
  if (next.length === 0) return null;
  const format = (at: string) =>
    new Date(at).toLocaleString(undefined, {
      timeZone: zone,
      weekday: "short",
      day: "numeric",
      month: "short",
      year: new Date(at).getFullYear() === new Date().getFullYear() ? undefined : "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
    });
  return (
    <p className="tabular-nums">
      Next:{" "}
      {next.map((at, index) => (
        <span key={at}>
          {index > 0 && " · "}
          <time dateTime={at} className="whitespace-nowrap">
            {format(at)}
          </time>
        </span>
      ))}
    </p>
  );
}

export function TimingFields({ timing, onChange }: { timing: Timing; onChange(timing: Timing): void }) {
  const zones = useId();
  const { data, error } = useQuery(
    trpc.schedules.preview.queryOptions(timing, { placeholderData: keepPreviousData }),
  );
  const control = (key: keyof Timing) => ({
    required: true,
    ...verbatim,
    value: timing[key],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...timing, [key]: target.value }),
  });
  return (
    <div className="flex flex-col gap-2">
      <div className="grid grid-cols-2 gap-3">
        <Field label="Cron">
          <Input className="font-mono" placeholder="min hour day month weekday" {...control("cron")} />
        </Field>
        <Field label="Time zone">
          <Input list={zones} {...control("time_zone")} />
        </Field>
      </div>
      <datalist id={zones}>
        {[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <div className="min-h-13 rounded-md bg-subtle px-2.5 py-2 text-xs text-muted">
        <InlineError>{error?.message}</InlineError>
        {data && !error && (
          <>
            <p className="text-ink">
              {data.in_words} ({data.time_zone})
            </p>
            <NextTimes next={data.next} zone={data.time_zone} />
          </>
        )}
      </div>
    </div>
  );
}
