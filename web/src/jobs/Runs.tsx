import { IconPlayerPlay } from "@tabler/icons-react";
import { Link } from "wouter";
import { formatNumber, formatTime } from "../i18n/format";
import { common, DataTable, Empty, Section } from "../ui";
import { m } from "./messages";
import { durationOf } from "./Overview";
import { useEvents, useRuns, type Job } from "./queries";
import { EventTag, StateTag } from "./StateTag";

/** The path of a savepoint would take three lines of a message. */
const shortened = (message: string): string => message.replace(/\S+\/[0-9a-f]{26}(?=[0-9a-f]{6}\b)/g, "…");

export function Runs({ job }: { job: Job }) {
  return (
    <>
      <DataTable
        label={m.tabs.runs}
        rows={useRuns(job)}
        rowKey={(run) => run.id}
        empty={<Empty icon={IconPlayerPlay} title={m.neverRun} />}
        columns={[
          {
            title: m.run,
            width: 190,
            cell: (run) => <Link href={`/jobs/${job.id}?run=${run.id}`}>{formatTime(run.created)}</Link>,
          },
          { title: m.state, width: 160, cell: (run) => <StateTag of={run} /> },
          {
            title: m.cause,
            cell: (run) => (
              <div className="job-name">
                {m.causes[run.cause]}
                {run.error && (
                  <span className="muted" title={run.error}>
                    {run.error}
                  </span>
                )}
              </div>
            ),
          },
          { title: m.version, width: 80, align: "right", cell: (run) => run.version },
          { title: m.duration, width: 100, align: "right", cell: (run) => durationOf(run) ?? "–" },
          { title: m.rowsRead, width: 120, align: "right", cell: (run) => formatNumber(run.report.rowsRead) },
          { title: m.rowsWritten, width: 120, align: "right", cell: (run) => formatNumber(run.report.rowsWritten) },
        ]}
      />
      <Section title={m.history}>
        <DataTable
          label={m.history}
          rows={useEvents(job)}
          rowKey={(event) => event.id}
          columns={[
            { title: common.time, width: 190, cell: (event) => formatTime(event.time) },
            { title: m.event, width: 160, cell: (event) => <EventTag type={event.type} /> },
            {
              title: m.message,
              cell: (event) => (
                <span title={event.message} style={{ overflowWrap: "anywhere" }}>
                  {shortened(event.message)}
                </span>
              ),
            },
          ]}
        />
      </Section>
    </>
  );
}
