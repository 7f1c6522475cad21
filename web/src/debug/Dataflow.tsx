import { IconSitemap } from "@tabler/icons-react";
import type { Schemas } from "../api/client";
import { formatNumber } from "../i18n/format";
import { Empty } from "../ui";
import { Graph, type GraphNode } from "../ui/Graph";
import { m } from "./messages";

const lastDate = Date.UTC(9999, 11, 31);

function stepOf(
  { id, name, inputs, rowsIn, rowsOut, metrics = {} }: Schemas["ExecutorVertex"],
  isLast: boolean,
): GraphNode {
  const { watermark, lateRows } = metrics;
  const facts: [string, string][] = [];
  if (inputs?.length) facts.push([m.rowsIn, formatNumber(rowsIn)]);
  if (!isLast) facts.push([m.rowsOut, formatNumber(rowsOut)]);
  if (watermark !== undefined && watermark > -lastDate)
    facts.push([
      m.watermark,
      watermark > lastDate ? m.endOfTime : new Date(watermark).toISOString().slice(5, 19).replace("T", " "),
    ]);
  if (lateRows) facts.push([m.late, formatNumber(lateRows)]);
  const swallows = !isLast && rowsOut === 0 && (rowsIn > 0 || !inputs?.length);
  return {
    id,
    title: name,
    facts,
    tone: lateRows || swallows ? "warning" : rowsIn + rowsOut > 0 ? "accent" : "neutral",
  };
}

export default function Dataflow({ operators }: { operators: Schemas["ExecutorVertex"][] }) {
  if (operators.length === 0) return <Empty icon={IconSitemap} title={m.noFlow} />;
  const edges = operators.flatMap(({ id, inputs = [] }) => inputs.map((from) => ({ from, to: id })));
  return (
    <Graph
      label={m.dataflow}
      height="100%"
      wraps
      edges={edges}
      nodes={operators.map((operator) => stepOf(operator, !edges.some(({ from }) => from === operator.id)))}
    />
  );
}
