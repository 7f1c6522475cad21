import { locale } from ".";

const exact = new Intl.NumberFormat(locale, { maximumFractionDigits: 2 });
const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });
const moment = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });

const timeUnits = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;
const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB"];

export const formatNumber = (n: number): string => exact.format(n);
export const formatCompact = (n: number): string => compact.format(n);
export const formatTime = (time: string | number): string => moment.format(new Date(time));

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), byteUnits.length - 1);
  return `${exact.format(Number((bytes / 1024 ** power).toFixed(1)))} ${byteUnits[power]}`;
}

export function formatDuration(millis: number): string {
  const [unit, size] = timeUnits.find(([, size]) => millis >= size) ?? ["millisecond", 1];
  const format = new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "short", maximumFractionDigits: 1 });
  return format.format(millis / size);
}

export function formatAgo(time: string | number): string {
  const millis = new Date(time).getTime() - Date.now();
  const [unit, size] = timeUnits.find(([, size]) => Math.abs(millis) >= size) ?? ["second", Infinity];
  return relative.format(Math.trunc(millis / size), unit);
}
