import type { Text } from "@codemirror/state";
import type { Schemas } from "../api/client";

// The server counts characters from 1; the editor counts UTF-16 units from 0.

function offsetOf(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + [...text].slice(0, column - 1).join("").length;
}

export function spanOf(doc: Text, range: Schemas["DiagRange"]): { from: number; to: number } {
  return { from: offsetOf(doc, range.line, range.column), to: offsetOf(doc, range.endLine, range.endColumn) };
}

export function cursorOf(doc: Text, offset: number): { line: number; column: number } {
  const { number, from, text } = doc.lineAt(offset);
  return { line: number, column: [...text.slice(0, offset - from)].length + 1 };
}
