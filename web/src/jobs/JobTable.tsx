import "./jobs.css";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Rows } from "../api/queries";
import { formatNumber } from "../i18n/format";
import { common, DataTable, Time, type Column } from "../ui";
import { m } from "./messages";
import type { Job } from "./queries";
import { StateTag } from "./StateTag";

export function EngineOf({ cluster }: { cluster: string | undefined }) {
  return cluster ? (
    <Link href={`/clusters/${encodeURIComponent(cluster)}`}>{cluster}</Link>
  ) : (
    <span style={{ whiteSpace: "nowrap" }}>{m.embedded}</span>
  );
}

const ifRun = (cell: (job: Job) => ReactNode) => (job: Job) => (job.run ? cell(job) : <span className="muted">–</span>);

function NameOf({ job }: { job: Job }) {
  const trouble = job.error ?? (job.report.restarts ? m.restartsN(job.report.restarts) : undefined);
  return (
    <div className="job-name">
      <Link href={`/jobs/${job.id}`} title={job.name}>
        {job.name}
      </Link>
      {trouble && (
        <span className="muted" title={trouble}>
          {trouble}
        </span>
      )}
    </div>
  );
}

export const jobColumns = {
  name: { title: common.name, width: "30%", cell: (job: Job) => <NameOf job={job} /> },
  state: { title: m.state, cell: (job: Job) => <StateTag of={job} /> },
  runsOn: { title: m.runsOn, cell: ifRun((job) => <EngineOf cluster={job.cluster} />) },
  version: { title: m.version, align: "right", cell: (job: Job) => job.version },
  rowsRead: { title: m.rowsRead, align: "right", cell: ifRun((job) => formatNumber(job.report.rowsRead)) },
  rowsWritten: { title: m.rowsWritten, align: "right", cell: ifRun((job) => formatNumber(job.report.rowsWritten)) },
  lastCheckpoint: { title: m.lastCheckpoint, cell: (job: Job) => <Time value={job.report.checkpoint} /> },
  started: { title: m.started, cell: (job: Job) => <Time value={job.started} /> },
} satisfies Record<string, Column<Job>>;

export function JobTable({ label = m.jobs, rows, empty }: { label?: string; rows: Rows<Job>; empty: ReactNode }) {
  return (
    <DataTable label={label} rows={rows} columns={Object.values(jobColumns)} rowKey={(job) => job.id} empty={empty} />
  );
}
