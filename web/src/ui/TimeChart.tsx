import "uplot/dist/uPlot.min.css";
import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, useEffectEvent, useRef } from "react";
import uPlot from "uplot";
import { locale } from "../i18n";
import { formatCompact, formatNumber, formatTime } from "../i18n/format";
import { common } from "./messages";

const strokes = ["--accent", "--number", "--keyword", "--success", "--danger", "--muted"];
const legendHeight = 30;
const day = 86_400_000;

interface Props {
  label: string;
  /** Ascending. Milliseconds since 1970, unless `across` names another quantity. */
  times: number[];
  series: { label: string; values: (number | null)[] }[];
  format?: (value: number) => string;
  height?: number | string;
  across?: { label: string; format: (x: number) => string; whole?: boolean };
  bars?: boolean;
  /** Whether a line goes on past a time at which it has no value. */
  spanGaps?: boolean;
}

function clock(ticks: number[]): string[] {
  const step = (ticks[1] ?? 0) - (ticks[0] ?? 0);
  const parts: Intl.DateTimeFormatOptions =
    step >= day
      ? { month: "short", day: "numeric" }
      : { hour: "2-digit", minute: "2-digit", second: step < 60_000 ? "2-digit" : undefined, hourCycle: "h23" };
  return ticks.map((tick) => (tick % 1000 ? "" : new Date(tick).toLocaleString(locale, parts)));
}

export function TimeChart(props: Props) {
  const { label, times, series, height = 200, across, bars, spanGaps } = props;
  const { ref, ...size } = useElementSize<HTMLDivElement>();
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const scheme = useComputedColorScheme();
  const names = JSON.stringify([across?.label, bars, spanGaps, series.map(({ label }) => label)]);
  const current = useEffectEvent(() => props);
  useEffect(() => {
    if (size.width === 0) return;
    const colour = (name: string) => () => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
    const axis = {
      stroke: colour("--muted"),
      grid: { stroke: colour("--line"), width: 1 },
      ticks: { show: false },
      font: "11px system-ui, sans-serif",
    };
    const { across, bars, spanGaps, series, times } = current();
    plot.current = new uPlot(
      {
        width: size.width,
        height: size.height - legendHeight,
        ms: 1,
        padding: [10, 32, 0, 0],
        cursor: { y: false, drag: { x: false } },
        scales: {
          x: { time: !across, range: bars ? (_, min, max) => [min - 0.6, max + 0.6] : undefined },
          y: { range: (_, min, max) => uPlot.rangeNum(Math.min(0, min), Math.max(0, max) || 1, 0.1, true) },
        },
        axes: [
          {
            ...axis,
            size: 26,
            space: 90,
            grid: { show: false },
            values: (_, ticks) =>
              across
                ? ticks.map((x) => (across.whole && !Number.isInteger(x) ? "" : (current().across?.format(x) ?? "")))
                : clock(ticks),
          },
          { ...axis, size: 60, values: (_, ticks) => ticks.map((tick) => (current().format ?? formatCompact)(tick)) },
        ],
        series: [
          {
            label: across?.label ?? common.time,
            value: (_, x) => (x == null ? "–" : (current().across?.format ?? formatTime)(x)),
          },
          ...series.map(({ label }, i): uPlot.Series => {
            const stroke = colour(strokes[i % strokes.length]!);
            const shape = bars
              ? { paths: uPlot.paths.bars!({ size: [0.6, 64] }), points: { show: false } }
              : { points: { space: 40 } };
            return {
              label,
              stroke,
              spanGaps,
              width: 1.5,
              fill: () => stroke() + (bars ? "88" : "14"),
              ...shape,
              value: (_, y) => (y == null ? "–" : (current().format ?? formatNumber)(y)),
            };
          }),
        ],
      },
      [times, ...series.map(({ values }) => values)],
      host.current!,
    );
    return () => plot.current?.destroy();
  }, [size.width, size.height, scheme, names]);
  useEffect(() => plot.current?.setData([times, ...series.map(({ values }) => values)]), [times, series]);
  return (
    <div role="img" aria-label={label} ref={ref} style={{ height, position: "relative", minWidth: 0 }}>
      <div ref={host} style={{ position: "absolute", visibility: times.length > 0 ? undefined : "hidden" }} />
      {times.length === 0 && (
        <div className="empty muted" style={{ height: "100%" }}>
          {common.noData}
        </div>
      )}
    </div>
  );
}
