import { IconSitemap } from "@tabler/icons-react";
import type { Schemas } from "../api/client";
import { formatNumber } from "../i18n/format";
import { Empty, type Tone } from "../ui";
import { Graph, type GraphNode } from "../ui/Graph";
import { m } from "./messages";

const lastDate = Date.UTC(9999, 11, 31);

type Operator = Schemas["ExecutorVertex"];

function formatWatermark(watermark: number): string {
  if (watermark > lastDate) return m.endOfTime;
  return new Date(watermark).toISOString().slice(5, 19).replace("T", " ");
}

function toneOf({ inputs, rowsIn, rowsOut, metrics }: Operator, isLast: boolean): Tone {
  const shouldEmit = !isLast && (rowsIn > 0 || !inputs?.length);
  if (metrics?.lateRows || (shouldEmit && rowsOut === 0)) return "warning";
  return rowsIn + rowsOut > 0 ? "accent" : "neutral";
}

function nodeOf(operator: Operator, isLast: boolean): GraphNode {
  const { id, name, inputs, rowsIn, rowsOut, metrics = {} } = operator;
  const { watermark, lateRows } = metrics;
  const facts: [string, string][] = [];
  if (inputs?.length) facts.push([m.rowsIn, formatNumber(rowsIn)]);
  if (!isLast) facts.push([m.rowsOut, formatNumber(rowsOut)]);
  if (watermark !== undefined && watermark > -lastDate) {
    facts.push([m.watermark, formatWatermark(watermark)]);
  }
  if (lateRows) facts.push([m.late, formatNumber(lateRows)]);
  return { id, title: name, facts, tone: toneOf(operator, isLast) };
}

export default function Dataflow({ operators }: { operators: Operator[] }) {
  if (operators.length === 0) return <Empty icon={IconSitemap} title={m.noFlow} />;
  const edges = operators.flatMap(({ id, inputs = [] }) => inputs.map((from) => ({ from, to: id })));
  return (
    <Graph
      label={m.dataflow}
      height="100%"
      wraps
      edges={edges}
      nodes={operators.map((operator) => nodeOf(operator, !edges.some(({ from }) => from === operator.id)))}
    />
  );
}
