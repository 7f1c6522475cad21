import { Group, Progress } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { formatBytes, formatNumber } from "../i18n/format";
import { isLive, pollInterval, type Job, type Run } from "../jobs/queries";
import { DataTable, Empty, Tag } from "../ui";
import { m } from "./messages";

/** How far a copy has come, where its reader can estimate that. */
export function CopyProgress({ of: { state, report } }: { of: Pick<Job, "state" | "report"> }) {
  const expected = report.sync?.expectedRows;
  const percent = state === "finished" ? 100 : expected && Math.min(Math.floor((100 * report.rowsRead) / expected), 99);
  return percent === undefined ? (
    <span className="muted">–</span>
  ) : (
    <Group gap="xs" wrap="nowrap">
      <Progress w={72} size="sm" aria-label={m.progress} value={percent} /> {percent}%
    </Group>
  );
}

export function syncFacts(run: Run): [string, ReactNode][] {
  const { sync } = run.report;
  if (!sync) return [];
  const locations: [string, ReactNode][] = sync.endLocation
    ? [
        [m.startLocation, sync.startLocation],
        [m.endLocation, sync.endLocation],
      ]
    : [];

  return [
    [m.progress, <CopyProgress of={run} />],
    [m.bytesRead, formatBytes(sync.bytesRead)],
    [m.bytesWritten, formatBytes(sync.bytesWritten)],
    [m.dirty, formatNumber(sync.errors)],
    ...locations,
  ];
}

export function DirtyRecords({ run }: { run: Run }) {
  const records = usePaged(
    ["jobs", "dirty", run.id, run.state],
    (cursor) =>
      body(api.GET("/api/v1/runs/{id}/dirty", { params: { path: { id: run.id }, query: { cursor, limit: 100 } } })),
    {
      refetchInterval: isLive(run.state) && pollInterval,
    },
  );
  const total = run.report.sync?.errors ?? 0;
  return (
    <>
      {total > 1000 && <div className="muted">{m.firstOf(total)}</div>}
      <DataTable
        label={m.dirty}
        rows={records}
        rowKey={(_, i) => i}
        empty={<Empty icon={IconCircleCheck} title={m.noDirty} hint={m.noDirtyHint} />}
        columns={[
          { title: m.side, width: 80, cell: (d) => m.sides[d.side] },
          { title: m.kind, width: 120, cell: (d) => <Tag tone="warning">{d.kind}</Tag> },
          { title: m.error, width: "40%", cell: (d) => d.error },
          { title: m.row, cell: (d) => <code style={{ overflowWrap: "anywhere" }}>{d.row}</code> },
        ]}
      />
    </>
  );
}
