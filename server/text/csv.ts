import { stringify } from "csv-stringify/sync";

/** One piece of a CSV file, in which text stays text in a spreadsheet. The `first` piece has the header. */
export function csvRows(rows: object[], columns: string[], first: boolean): string {
  return stringify(rows, {
    columns,
    header: first,
    // The byte order mark makes Excel read it as UTF-8.
    bom: first,
    escape_formulas: true,
    // Where `;` separates cells, a bare one in the text would start a cell, and so could start a formula.
    quoted_string: true,
    record_delimiter: "windows",
  });
}
