import { IconSitemap } from "@tabler/icons-react";
import type { Schemas } from "../api/client";
import { formatBytes, formatNumber, formatTime } from "../i18n/format";
import { DataTable, Empty, Section, type Column } from "../ui";
import { Graph, type GraphNode } from "../ui/Graph";
import { m } from "./messages";

type Operator = Schemas["Details"]["operators"][number];

const formatWatermark = (at: number): string => (Math.abs(at) < 2 ** 47 ? formatTime(at) : "–");

const metrics: [name: string, title: string, format: (value: number) => string][] = [
  ["lateRows", m.lateRows, formatNumber],
  ["lag", m.lag, formatNumber],
  ["stateBytes", m.stateSize, formatBytes],
  ["busy", m.busy, (share) => `${Math.round(share * 100)}%`],
  ["watermark", m.watermark, formatWatermark],
];

function nodeOf(
  { id, name, parallelism, inputs, rowsIn, rowsOut, metrics: figures }: Operator,
  isLast: boolean,
): GraphNode {
  const facts: GraphNode["facts"] = [[m.parallelism, String(parallelism)]];
  if (inputs) facts.push([m.rowsIn, formatNumber(rowsIn)]);
  if (!isLast) facts.push([m.rowsOut, formatNumber(rowsOut)]);
  if (figures?.lateRows) facts.push([m.lateRows, formatNumber(figures.lateRows)]);

  const isSourceOrSink = !inputs || isLast;
  const usualTone = isSourceOrSink ? "accent" : "neutral";
  return { id, title: name, facts, tone: figures?.lateRows ? "warning" : usualTone };
}

export function Dataflow({ operators }: { operators: Operator[] }) {
  const edges = operators.flatMap(({ id, inputs = [] }) => inputs.map((from) => ({ from, to: id })));
  const isLast = ({ id }: Operator) => !edges.some(({ from }) => from === id);
  const none = <span className="muted">–</span>;
  const columns: Column<Operator>[] = [
    { title: m.operator, cell: (o) => <span style={{ overflowWrap: "anywhere" }}>{o.name}</span> },
    { title: m.parallelism, align: "right", cell: (o) => o.parallelism },
    { title: m.rowsIn, align: "right", cell: (o) => (o.inputs || o.rowsIn ? formatNumber(o.rowsIn) : none) },
    { title: m.rowsOut, align: "right", cell: (o) => (!isLast(o) || o.rowsOut ? formatNumber(o.rowsOut) : none) },
    ...metrics
      .filter(([name]) => operators.some((o) => o.metrics?.[name] !== undefined))
      .map(([name, title, format]): Column<Operator> => ({
        title,
        align: "right",
        cell: ({ metrics }) => (metrics?.[name] === undefined ? none : format(metrics[name])),
      })),
  ];

  return (
    <Section title={m.dataflow}>
      {operators.length > 0 && (
        <div className="frame">
          <Graph
            label={m.dataflow}
            height={260}
            cardWidth={164}
            nodes={operators.map((o) => nodeOf(o, isLast(o)))}
            edges={edges}
          />
        </div>
      )}
      <DataTable
        label={m.dataflow}
        rows={operators}
        columns={columns}
        rowKey={(o) => o.id}
        empty={<Empty icon={IconSitemap} title={m.noGraph} />}
      />
    </Section>
  );
}
