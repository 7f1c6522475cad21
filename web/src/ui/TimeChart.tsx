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

export interface Series {
  label: string;
  values: (number | null)[];
}

interface Props {
  label: string;
  /** Ascending. Milliseconds since 1970, unless `xAxis` names another quantity. */
  times: number[];
  series: Series[];
  format?: (value: number) => string;
  height?: number | string;
  xAxis?: { label: string; format: (x: number) => string; whole?: boolean };
  bars?: boolean;
  /** Whether a line goes on past a time at which it has no value. */
  spanGaps?: boolean;
}

function formatTimeTicks(ticks: number[]): string[] {
  const step = (ticks[1] ?? 0) - (ticks[0] ?? 0);
  const parts: Intl.DateTimeFormatOptions =
    step >= day
      ? { month: "short", day: "numeric" }
      : { hour: "2-digit", minute: "2-digit", second: step < 60_000 ? "2-digit" : undefined, hourCycle: "h23" };
  return ticks.map((tick) => (tick % 1000 ? "" : new Date(tick).toLocaleString(locale, parts)));
}

/** Reads a colour each time the chart is drawn, so that it follows the theme. */
const colour = (name: string) => () => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

const axisStyle = {
  stroke: colour("--muted"),
  grid: { stroke: colour("--line"), width: 1 },
  ticks: { show: false },
  font: "11px system-ui, sans-serif",
};

function dataOf(times: number[], series: Series[]): uPlot.AlignedData {
  return [times, ...series.map(({ values }) => values)];
}

/** A plot outlives the render that made it, so its formatters read the props through `latest`. */
function plotOptions(width: number, height: number, latest: () => Props): uPlot.Options {
  const { xAxis, bars, spanGaps, series } = latest();
  const formatX = (x: number) => (latest().xAxis?.format ?? formatTime)(x);
  const formatY = (y: number) => (latest().format ?? formatNumber)(y);
  const formatYTick = (y: number) => (latest().format ?? formatCompact)(y);

  const formatXTicks = (ticks: number[]) => {
    if (!xAxis) return formatTimeTicks(ticks);
    return ticks.map((x) => (xAxis.whole && !Number.isInteger(x) ? "" : formatX(x)));
  };

  const shape = bars
    ? { paths: uPlot.paths.bars!({ size: [0.6, 64] }), points: { show: false } }
    : { points: { space: 40 } };
  const fillOpacity = bars ? "88" : "14";
  const xSeries: uPlot.Series = {
    label: xAxis?.label ?? common.time,
    value: (_, x) => (x == null ? "–" : formatX(x)),
  };
  const ySeries = series.map(({ label }, i): uPlot.Series => {
    const stroke = colour(strokes[i % strokes.length]!);
    return {
      label,
      stroke,
      spanGaps,
      width: 1.5,
      fill: () => stroke() + fillOpacity,
      ...shape,
      value: (_, y) => (y == null ? "–" : formatY(y)),
    };
  });

  return {
    width,
    height: height - legendHeight,
    ms: 1,
    padding: [10, 32, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: !xAxis, range: bars ? (_, min, max) => [min - 0.6, max + 0.6] : undefined },
      y: { range: (_, min, max) => uPlot.rangeNum(Math.min(0, min), Math.max(0, max) || 1, 0.1, true) },
    },
    axes: [
      { ...axisStyle, size: 26, space: 90, grid: { show: false }, values: (_, ticks) => formatXTicks(ticks) },
      { ...axisStyle, size: 60, values: (_, ticks) => ticks.map(formatYTick) },
    ],
    series: [xSeries, ...ySeries],
  };
}

export function TimeChart(props: Props) {
  const { label, times, series, height = 200, xAxis, bars, spanGaps } = props;
  const { ref, ...size } = useElementSize<HTMLDivElement>();
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const scheme = useComputedColorScheme();
  const names = JSON.stringify([xAxis?.label, bars, spanGaps, series.map(({ label }) => label)]);
  const current = useEffectEvent(() => props);

  useEffect(() => {
    if (size.width === 0) return;
    const { times, series } = current();
    const options = plotOptions(size.width, size.height, () => current());
    plot.current = new uPlot(options, dataOf(times, series), host.current!);
    return () => plot.current?.destroy();
  }, [size.width, size.height, scheme, names]);

  useEffect(() => plot.current?.setData(dataOf(times, series)), [times, series]);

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
