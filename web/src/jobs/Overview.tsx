import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { formatDuration, formatNumber } from "../i18n/format";
import { syncFacts } from "../sync/figures";
import { Copyable, Facts, Loaded, Note, Time } from "../ui";
import { Charts, fewestSamples } from "./Charts";
import { Dataflow } from "./Dataflow";
import { EngineOf } from "./JobTable";
import { m } from "./messages";
import { isLive, useDetails, type Run } from "./queries";

export function durationOf({ started, ended }: Run): string | undefined {
  return started && formatDuration((ended ? Date.parse(ended) : Date.now()) - Date.parse(started));
}

export function Overview({ run }: { run: Run }) {
  const details = useDetails(run.id);
  const { report } = run;
  const restored: [string, ReactNode][] = report.restored
    ? [[m.restoredFrom, <Copyable text={report.restored} truncateStart />]]
    : [];
  const failedCheckpoints: [string, ReactNode][] = report.failedCheckpoints
    ? [[m.failedCheckpoints, formatNumber(report.failedCheckpoints)]]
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
          ...failedCheckpoints,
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
