import { Group, MultiSelect, NativeSelect } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import { useState } from "react";
import { Empty } from "../ui";
import { TimeChart } from "../ui/TimeChart";
import { m } from "./messages";
import { isNumeric, type Output, type Row } from "./output";

const maxBars = 200;
const maxLines = 6;

/** A line needs one row for each time. Where times repeat, each value of the first column that tells the rows apart gets a line. */
function splitOf(
  timed: { row: Row; x: number }[],
  labels: number[],
): { times: number[]; groups: Map<string, Map<number, Row>> } | undefined {
  for (const column of [undefined, ...labels]) {
    const groups = new Map<string, Map<number, Row>>();
    const apart = timed.every(({ row, x }) => {
      const name = column === undefined ? "" : (row.fields[column] ?? "NULL");
      const group = groups.get(name) ?? new Map<number, Row>();
      if (group.has(x)) return false;
      return groups.set(name, group.set(x, row)).size <= maxLines;
    });
    if (apart) return { times: [...new Set(timed.map(({ x }) => x))], groups };
  }
}

/** Lines over a column of times, and else a bar for each row. */
export default function Chart({ output: { name, columns }, rows }: { output: Output; rows: Row[] }) {
  const isTime = (i: number) => /^(TIMESTAMP|DATE)/.test(columns[i]!.type);
  const options = columns.map(({ name }, i) => ({ value: String(i), label: name }));
  const numbers = options.filter((_, i) => isNumeric(columns[i]!));
  const [across, setAcross] = useState(
    Math.max(
      columns.findIndex((column) => !isNumeric(column)),
      0,
    ),
  );
  const [chosen, choose] = useState(numbers.slice(-1).map(({ value }) => value));
  if (numbers.length === 0) return <Empty icon={IconChartBar} title={m.noNumbers} />;

  // The text has no zone, so it is read and shown in the same one.
  const timeOf = ({ fields }: Row) =>
    Date.parse(fields[across]?.includes(" ") ? fields[across].replace(" ", "T") : `${fields[across]}T00:00`);
  const timed = isTime(across)
    ? rows
        .map((row) => ({ row, x: timeOf(row) }))
        .filter(({ x }) => !isNaN(x))
        .sort((a, b) => a.x - b.x)
    : [];
  const split =
    timed.length > 1
      ? splitOf(
          timed,
          columns.flatMap((column, i) => (i === across || isNumeric(column) ? [] : [i])),
        )
      : undefined;
  const lines = split !== undefined && split.times.length > 1;
  const { times, groups } = lines
    ? split
    : {
        times: rows.slice(0, maxBars).map((_, x) => x),
        groups: new Map([["", new Map(rows.slice(0, maxBars).entries())]]),
      };
  const series = chosen.map(Number).flatMap((i) =>
    [...groups].map(([group, byTime]) => ({
      label: groups.size === 1 ? columns[i]!.name : chosen.length === 1 ? group : `${group} · ${columns[i]!.name}`,
      values: times
        .map((x) => Number(byTime.get(x)?.fields[i] ?? NaN))
        .map((value) => (Number.isFinite(value) ? value : null)),
    })),
  );
  const category = {
    label: columns[across]!.name,
    whole: true,
    format: (x: number) =>
      rows[x] ? (rows[x].fields[across] ?? "NULL").replace(/^\d{4}-\d\d-\d\d (\S{8}).*/, "$1").slice(0, 16) : "",
  };
  return (
    <div className="chart">
      <Group gap="xs">
        <span className="muted">{m.across}</span>
        <NativeSelect
          aria-label={m.across}
          data={options}
          value={across}
          onChange={(event) => setAcross(Number(event.target.value))}
        />
        <span className="muted">{m.values}</span>
        <MultiSelect aria-label={m.values} miw={160} data={numbers} value={chosen} onChange={choose} />
        {!lines && rows.length > maxBars && <span className="muted">{m.firstBars(maxBars)}</span>}
      </Group>
      <TimeChart
        label={name}
        height="100%"
        times={times}
        series={series}
        bars={!lines}
        spanGaps={groups.size > 1}
        across={lines ? undefined : category}
      />
    </div>
  );
}
