import { SegmentedControl, SimpleGrid } from "@mantine/core";
import type { Schemas } from "../api/client";
import { formatDuration } from "../i18n/format";
import { choices, Section, useParam } from "../ui";
import { TimeChart } from "../ui/TimeChart";
import { m } from "./messages";

type Sample = Schemas["Sample"];

const ranges: Record<string, number> = { "5m": 300_000, "1h": 3_600_000, "1d": 86_400_000 };
const height = 180;
/** Fewer make no line. */
export const fewestSamples = 3;

const timeOf = (sample: Sample): number => Date.parse(sample.time);

/** Rows a second since the sample before. A count that has fallen, at a restart, leaves a gap. */
function rates(samples: Sample[], count: "rowsRead" | "rowsWritten"): (number | null)[] {
  return samples.map((sample, i) => {
    const previous = samples[i - 1];
    if (!previous) return null;
    const rate = (1000 * (sample[count] - previous[count])) / (timeOf(sample) - timeOf(previous));
    return rate >= 0 && Number.isFinite(rate) ? Math.round(rate * 10) / 10 : null;
  });
}

/** A sample's lag is 0 also where no source reports one, so `hasBacklog` tells the two apart. */
export function Charts({ samples: all, hasBacklog }: { samples: Sample[]; hasBacklog: boolean }) {
  const known = { records: hasBacklog || all.some((s) => s.lag), time: all.some((s) => s.watermark) };
  const [range, setRange] = useParam("range", "all");
  const [lagKind, setLagKind] = useParam("lag", known.time && !known.records ? "time" : "records");
  const since = Math.max(...all.map(timeOf)) - (ranges[range] ?? Infinity);
  const samples = all.length >= fewestSamples ? all.filter((sample) => timeOf(sample) >= since) : [];
  const times = samples.map(timeOf);
  const inTime = lagKind === "time";
  const lag = inTime
    ? {
        label: m.eventTimeLag,
        values: samples.map((s) => (s.watermark ? Math.max(timeOf(s) - Date.parse(s.watermark), 0) : null)),
      }
    : { label: m.backlog, values: samples.map((s) => s.lag) };

  return (
    <SimpleGrid cols={2}>
      <Section
        title={`${m.throughput} · ${m.rowsPerSecond}`}
        actions={<SegmentedControl aria-label={m.range} data={choices(m.ranges)} value={range} onChange={setRange} />}
      >
        <div className="frame">
          <TimeChart
            label={m.throughput}
            height={height}
            times={times}
            series={[
              { label: m.read, values: rates(samples, "rowsRead") },
              { label: m.written, values: rates(samples, "rowsWritten") },
            ]}
          />
        </div>
      </Section>
      <Section
        title={m.lag}
        actions={
          <SegmentedControl aria-label={m.lag} data={choices(m.lagKinds)} value={lagKind} onChange={setLagKind} />
        }
      >
        <div className="frame">
          {known[inTime ? "time" : "records"] ? (
            <TimeChart
              label={m.lag}
              height={height}
              times={times}
              series={[lag]}
              format={inTime ? formatDuration : undefined}
            />
          ) : (
            <div className="empty muted" style={{ height }}>
              {inTime ? m.noWatermark : m.noBacklog}
            </div>
          )}
        </div>
      </Section>
    </SimpleGrid>
  );
}
