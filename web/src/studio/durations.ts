const milliseconds: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };

/**
 * Writes a duration as a job's configuration has it, so that "30s" is no change from "30000 ms".
 * Any other text is left for the server to judge.
 */
export function asSetting(text: string): string {
  const parts = [...text.matchAll(/([^a-z ]+) *([a-z]*)/g)];
  const total = parts.reduce((sum, [, count, unit]) => sum + Number(count) * (milliseconds[unit!] ?? NaN), 0);
  return total > 0 ? `${Math.ceil(total)} ms` : text;
}

/** The server gives "1h" back as "1h0m0s". */
export const asTyped = (text: string | undefined): string | undefined => text?.replace(/(?<=[hm])(0m)?0s$/, "");
