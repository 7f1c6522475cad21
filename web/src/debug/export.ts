import type { Schemas } from "../api/client";
import { isNumeric, type Row } from "./output";

type Column = Schemas["DebugColumn"];

export function quoteCSV(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** NaN and Infinity are of numeric types too, but must be written as text. */
function isFiniteNumber(field: string, column: Column): boolean {
  return isNumeric(column) && /^-?\d/.test(field);
}

/** A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe keeps it text. */
function csvText(text: string): string {
  const startsLikeFormula = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text);
  return quoteCSV(startsLikeFormula ? `'${text}` : text);
}

/** NULL is an empty field, and empty text is "". The byte order mark tells spreadsheets the encoding. */
export function toCSV(columns: Column[], rows: Row[], withKinds: boolean): string {
  const line = (kind: string, cells: string[]) => {
    const all = withKinds ? [csvText(kind), ...cells] : cells;
    return all.join(",") + "\r\n";
  };

  const cell = (field: string | null, i: number) => {
    if (field === null) return "";
    return isFiniteNumber(field, columns[i]!) ? field : csvText(field);
  };

  const names = columns.map(({ name }) => csvText(name));
  const lines = rows.map(({ kind, fields }) => line(kind, fields.map(cell)));
  return "\uFEFF" + line("$kind", names) + lines.join("");
}

/** Numbers are written with all their digits, which JSON.stringify could not do. */
export function toJSON(columns: Column[], rows: Row[], withKinds: boolean): string {
  const value = (field: string | null, column: Column) => {
    if (field === null) return "null";
    if (column.type.startsWith("BOOLEAN")) return field.toLowerCase();
    return isFiniteNumber(field, column) ? field : JSON.stringify(field);
  };

  const objects = rows.map(({ kind, fields }) => {
    const members = columns.map((column, i) => `${JSON.stringify(column.name)}: ${value(fields[i] ?? null, column)}`);
    if (withKinds) members.unshift(`"$kind": "${kind}"`);
    return `\n  {${members.join(", ")}}`;
  });
  return `[${objects.join(",")}\n]\n`;
}
