import type { Series } from "../ui/TimeChart";
import { isNumeric, type Output, type Row } from "./output";

type Columns = Output["columns"];

/** The rows of a chart: a group for each line, and in it the row at each x. */
interface Points {
  xs: number[];
  groups: Map<string, Map<number, Row>>;
}

interface TimedRow {
  row: Row;
  time: number;
}

export const maxBars = 200;
const maxLines = 6;

/** The text has no zone, so it is read and shown in the browser's. */
function parseTime(text: string | null | undefined): number {
  return Date.parse(text?.includes(" ") ? text.replace(" ", "T") : `${text}T00:00`);
}

/** Groups rows by a column's value. It fails if a group has two rows at one time, or if there are too many groups. */
function groupBy(rows: TimedRow[], column: number | undefined): Points["groups"] | undefined {
  const groups: Points["groups"] = new Map();
  for (const { row, time } of rows) {
    const name = column === undefined ? "" : (row.fields[column] ?? "NULL");
    const group = groups.get(name) ?? new Map<number, Row>();
    if (group.has(time)) return undefined;

    group.set(time, row);
    groups.set(name, group);
    if (groups.size > maxLines) return undefined;
  }
  return groups;
}

/**
 * Arranges rows as lines over time, if they can be. A line needs one row for each time, so where times repeat,
 * each value of the first column that tells the rows apart gets a line.
 */
export function linesOf(columns: Columns, rows: Row[], xColumn: number): Points | undefined {
  if (!/^(TIMESTAMP|DATE)/.test(columns[xColumn]!.type)) return undefined;

  const timed = rows
    .map((row) => ({ row, time: parseTime(row.fields[xColumn]) }))
    .filter(({ time }) => !isNaN(time))
    .sort((a, b) => a.time - b.time);
  const xs = [...new Set(timed.map(({ time }) => time))];
  if (xs.length < 2) return undefined;

  const labelColumns = [...columns.keys()].filter((i) => i !== xColumn && !isNumeric(columns[i]!));
  for (const column of [undefined, ...labelColumns]) {
    const groups = groupBy(timed, column);
    if (groups) return { xs, groups };
  }
  return undefined;
}

export function barsOf(rows: Row[]): Points {
  const byIndex = new Map(rows.slice(0, maxBars).entries());
  return { xs: [...byIndex.keys()], groups: new Map([["", byIndex]]) };
}

/** Shortens a value to fit under its bar. Of a timestamp, only the time of day is left. */
export function barLabel(row: Row | undefined, xColumn: number): string {
  if (!row) return "";
  const text = row.fields[xColumn] ?? "NULL";
  return text.replace(/^\d{4}-\d\d-\d\d (\S{8}).*/, "$1").slice(0, 16);
}

function numberAt(row: Row | undefined, column: number): number | null {
  const value = Number(row?.fields[column] ?? NaN);
  return Number.isFinite(value) ? value : null;
}

/** Makes a series of each chosen column in each group. */
export function seriesOf({ xs, groups }: Points, columns: Columns, yColumns: number[]): Series[] {
  const labelOf = (group: string, column: string) => {
    if (groups.size === 1) return column;
    return yColumns.length === 1 ? group : `${group} · ${column}`;
  };
  return yColumns.flatMap((column) =>
    [...groups].map(([group, rowsByX]) => ({
      label: labelOf(group, columns[column]!.name),
      values: xs.map((x) => numberAt(rowsByX.get(x), column)),
    })),
  );
}
