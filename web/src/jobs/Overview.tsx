import { Stack } from "@mantine/core";
import { IconSitemap } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { formatBytes, formatDuration, formatNumber, formatTime } from "../i18n/format";
import { syncFacts } from "../sync/figures";
import { Copyable, DataTable, Empty, Facts, Loaded, Note, Section, Time, type Column } from "../ui";
import { Graph, type GraphNode } from "../ui/Graph";
import { Charts, fewestSamples } from "./Charts";
import { EngineOf } from "./JobTable";
import { m } from "./messages";
import { isLive, useDetails, type Run } from "./queries";

type Operator = Schemas["Details"]["operators"][number];

export function durationOf({ started, ended }: Run): string | undefined {
  return started && formatDuration((ended ? Date.parse(ended) : Date.now()) - Date.parse(started));
}

export function Overview({ run }: { run: Run }) {
  const details = useDetails(run.id);
  const { report } = run;
  const restored: [string, ReactNode][] = report.restored
    ? [[m.restoredFrom, <Copyable text={report.restored} byItsEnd />]]
    : [];
  return (
    <>
      <Facts
        items={[
          [m.runsOn, <EngineOf cluster={run.cluster} />],
          [m.version, run.version],
          [m.started, <Time value={run.started} />],
          run.state === "unreachable" ? [m.lastSeen, <Time value={run.seen} />] : [m.duration, durationOf(run)],
          [m.restarts, report.restarts ?? 0],
          [m.rowsRead, formatNumber(report.rowsRead)],
          [m.rowsWritten, formatNumber(report.rowsWritten)],
          [m.lastCheckpoint, <Time value={report.checkpoint} />],
          ...restored,
          ...syncFacts(run),
        ]}
      />
      {report.warnings && (
        <Stack gap={6}>
          {report.warnings.map((warning, i) => (
            <Note key={i} tone="warning">
              {warning}
            </Note>
          ))}
        </Stack>
      )}
      <Loaded query={details}>
        {({ samples, operators }) => (
          <>
            {(isLive(run.state) || samples.length >= fewestSamples) && (
              <Charts samples={samples} hasBacklog={operators.some((o) => o.metrics?.lag !== undefined)} />
            )}
            <Dataflow operators={operators} />
          </>
        )}
      </Loaded>
    </>
  );
}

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
  return { id, title: name, facts, tone: figures?.lateRows ? "warning" : !inputs || isLast ? "accent" : "neutral" };
}

function Dataflow({ operators }: { operators: Operator[] }) {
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
