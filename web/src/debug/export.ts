import type { Schemas } from "../api/client";
import { isNumeric, type Row } from "./output";

type Column = Schemas["DebugColumn"];

/** A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe keeps it text. */
function csvText(text: string): string {
  return `"${(/^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

/** NULL is an empty field, and empty text is "". The byte order mark tells spreadsheets the encoding. */
export function toCSV(columns: Column[], rows: Row[], withKinds: boolean): string {
  const numeric = columns.map(isNumeric);
  const line = (kind: string, cells: string[]) => `${(withKinds ? [csvText(kind), ...cells] : cells).join(",")}\r\n`;
  const cell = (field: string | null, i: number) =>
    field === null ? "" : numeric[i] && /^-?\d/.test(field) ? field : csvText(field);
  return `\uFEFF${line(
    "$kind",
    columns.map(({ name }) => csvText(name)),
  )}${rows.map(({ kind, fields }) => line(kind, fields.map(cell))).join("")}`;
}

/** Numbers are written with all their digits, which JSON.stringify could not do. */
export function toJSON(columns: Column[], rows: Row[], withKinds: boolean): string {
  const value = (field: string | null, column: Column) => {
    if (field !== null && column.type.startsWith("BOOLEAN")) return field.toLowerCase();
    return field !== null && isNumeric(column) && /^-?\d/.test(field) ? field : JSON.stringify(field);
  };
  const objects = rows.map(({ kind, fields }) => {
    const members = columns.map((column, i) => `${JSON.stringify(column.name)}: ${value(fields[i] ?? null, column)}`);
    return `\n  {${(withKinds ? [`"$kind": "${kind}"`, ...members] : members).join(", ")}}`;
  });
  return `[${objects.join(",")}\n]\n`;
}
