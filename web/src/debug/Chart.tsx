import { Group, MultiSelect, NativeSelect } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import { useState } from "react";
import { Empty } from "../ui";
import { TimeChart } from "../ui/TimeChart";
import { m } from "./messages";
import { isNumeric, type Output, type Row } from "./output";
import { barLabel, barsOf, linesOf, maxBars, seriesOf } from "./series";

/** Draws lines over a column of times, or else a bar for each row. */
export default function Chart({ output: { name, columns }, rows }: { output: Output; rows: Row[] }) {
  const options = columns.map(({ name }, i) => ({ value: String(i), label: name }));
  const numbers = options.filter((_, i) => isNumeric(columns[i]!));
  const firstLabel = columns.findIndex((column) => !isNumeric(column));
  const [xColumn, setXColumn] = useState(Math.max(firstLabel, 0));
  const [chosen, setChosen] = useState(numbers.slice(-1).map(({ value }) => value));
  if (numbers.length === 0) return <Empty icon={IconChartBar} title={m.noNumbers} />;

  const lines = linesOf(columns, rows, xColumn);
  const points = lines ?? barsOf(rows);
  const category = {
    label: columns[xColumn]!.name,
    whole: true,
    format: (x: number) => barLabel(rows[x], xColumn),
  };

  return (
    <div className="chart">
      <Group gap="xs">
        <span className="muted">{m.across}</span>
        <NativeSelect
          aria-label={m.across}
          data={options}
          value={xColumn}
          onChange={(event) => setXColumn(Number(event.target.value))}
        />
        <span className="muted">{m.values}</span>
        <MultiSelect aria-label={m.values} miw={160} data={numbers} value={chosen} onChange={setChosen} />
        {!lines && rows.length > maxBars && <span className="muted">{m.firstBars(maxBars)}</span>}
      </Group>
      <TimeChart
        label={name}
        height="100%"
        times={points.xs}
        series={seriesOf(points, columns, chosen.map(Number))}
        bars={!lines}
        spanGaps={points.groups.size > 1}
        xAxis={lines ? undefined : category}
      />
    </div>
  );
}
