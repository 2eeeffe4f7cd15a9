import clsx from "clsx";
import type { Key, ReactNode } from "react";

export type Figure<Row> = {
  label: string;
  title?: string;
  /** Sizes the column. */
  className?: string;
  /** Whether the rows are in this column's order, the largest first. */
  sorted?: boolean;
  /** Whether this is the figure to look at in a row. Default: in the sorted column. */
  highlighted?(row: Row): boolean;
  cell(row: Row): ReactNode;
};

type Props<Row> = {
  noun: string;
  rows: Row[];
  keyOf(row: Row): Key;
  figures: Figure<Row>[];
  /** Names a row. */
  children(row: Row): ReactNode;
};

export function FigureTable<Row>({ noun, rows, keyOf, figures, children }: Props<Row>) {
  const named = "px-3 py-2 text-left md:px-4";
  const figure = "py-2 pr-3 text-right md:pr-4";
  return (
    <div className="card">
      <table className="w-full tabular-nums">
        <thead className="text-xs text-muted [&_th]:font-medium">
          <tr>
            <th className={named}>{noun}</th>
            {figures.map(({ label, title, className, sorted }) => (
              <th
                key={label}
                title={title}
                aria-sort={sorted ? "descending" : undefined}
                className={clsx(figure, "first-letter:uppercase", className)}
              >
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} className="border-t">
              <th scope="row" className={clsx(named, "font-normal wrap-anywhere touch:py-3")}>
                {children(row)}
              </th>
              {figures.map(({ label, className, sorted, highlighted, cell }) => (
                <td
                  key={label}
                  className={clsx(
                    figure,
                    className,
                    (highlighted?.(row) ?? sorted) ? "font-medium" : "text-muted",
                  )}
                >
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
