import type { Key, ReactNode } from "react";
import { FigureTable } from "@/app/ui/figure-table";
import { Section } from "@/app/ui/section";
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

export function Ranking<Row extends Spent>({ about, measure, ...table }: Props<Row>) {
  const figures = measureNames.map((name) => ({
    label: measures[name].label,
    className: name === "usd" ? "md:w-32" : "whitespace-nowrap md:w-32",
    sorted: name === measure,
    cell: (row: Row) => describeSpent(name, row),
  }));
  return (
    <Section title={`By ${table.noun.toLowerCase()}`} about={about}>
      <FigureTable figures={figures} {...table} />
    </Section>
  );
}
