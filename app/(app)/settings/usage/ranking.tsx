import clsx from "clsx";
import type { Key, ReactNode } from "react";
import { Section } from "@/app/insights/section";
import { describeSpent, type MeasureName, measureNames, measures, type Spent } from "./measures";

type Props<Row> = {
  noun: string;
  about: string;
  /** What the rows are sorted by. */
  measure: MeasureName;
  rows: Row[];
  keyOf(row: Row): Key;
  children(row: Row): ReactNode;
};

export function Ranking<Row extends Spent>({ noun, about, measure, rows, keyOf, children }: Props<Row>) {
  const figure = "py-2 pr-3 text-right md:w-32 md:pr-4";
  return (
    <Section title={`By ${noun.toLowerCase()}`} about={about}>
      <div className="card">
        <table className="w-full tabular-nums">
          <thead className="text-xs text-muted [&_th]:font-medium">
            <tr>
              <th className="px-3 py-2 text-left md:px-4">{noun}</th>
              {measureNames.map((name) => (
                <th key={name} aria-sort={name === measure ? "descending" : undefined} className={figure}>
                  {measures[name].label}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={keyOf(row)} className="border-t">
                <th scope="row" className="px-3 py-2 text-left font-normal wrap-anywhere md:px-4 touch:py-3">
                  {children(row)}
                </th>
                {measureNames.map((name) => (
                  <td
                    key={name}
                    className={clsx(
                      figure,
                      name === measure ? "font-medium" : "text-muted",
                      name !== "usd" && "whitespace-nowrap",
                    )}
                  >
                    {describeSpent(name, row)}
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
