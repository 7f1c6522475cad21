import type { Schemas } from "../api/client";
import { quoteCSV } from "./export";
import { m } from "./messages";

/** What the form holds for one source. The other modes' entries are kept, so that switching loses nothing. */
export interface Choice {
  mode: keyof typeof m.modes;
  text?: string;
  count?: number;
  sample?: string;
  follow?: boolean;
}

export const defaultCount = 100;

const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };

/** Keeps each number as it was written, since a double would round a BIGINT. */
function parseExactly(text: string): unknown {
  const exact = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && rawJSON && context?.source ? rawJSON(context.source) : value;
  return JSON.parse(text, exact);
}

function pasted(table: string, text: string): Schemas["Input"] {
  const start = text.trim();
  try {
    if (start.startsWith("[")) return { rows: parseExactly(start) as unknown[] };
    // Each object is on a line of its own, or spread over several as a viewer of messages prints it.
    if (start.startsWith("{")) {
      const objects = text.trimEnd().replace(/\}(?=[ \t\r]*\n\s*\{)/g, "},");
      return { rows: parseExactly(`[${objects}]`) as unknown[] };
    }
  } catch (error) {
    throw new Error(m.badJSON(table, (error as Error).message));
  }
  return { csv: text };
}

/** The CSV header that pasted rows start from. */
export function headerOf(source: Schemas["OutlineSource"]): string {
  const names = source.columns.map(({ name }) => (/[",\n]/.test(name) ? quoteCSV(name) : name));
  return names.join(",") + "\n";
}

/** Gives the request's inputs, for only the tables that the script reads now. */
export function inputsOf(
  sources: Schemas["OutlineSource"][],
  choices: Record<string, Choice>,
): Record<string, Schemas["Input"]> {
  const inputs: Record<string, Schemas["Input"]> = {};
  for (const source of sources) {
    const { table, name } = source;
    const choice = choices[table];
    if (choice?.mode === "sample" && !choice.sample) throw new Error(m.noSample(name));
    if (choice?.mode === "paste") inputs[table] = pasted(name, choice.text ?? headerOf(source));
    if (choice?.mode === "generate") inputs[table] = { generate: choice.count ?? defaultCount };
    if (choice?.mode === "sample") inputs[table] = { sample: choice.sample };
    if (choice?.mode === "twin") inputs[table] = { twin: true, live: choice.follow };
    if (choice?.mode === "live") inputs[table] = { live: true };
  }
  return inputs;
}
