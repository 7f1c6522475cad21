import { Button } from "@mantine/core";
import { IconArrowsExchange, IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, Route, Switch } from "wouter";
import { Needs, PageNeeds } from "../access/Needs";
import { api, body } from "../api/client";
import { readAll } from "../api/queries";
import { formatBytes, formatNumber } from "../i18n/format";
import { jobColumns } from "../jobs/JobTable";
import { pollInterval, type Job } from "../jobs/queries";
import { DataTable, Empty, Page } from "../ui";
import { CopyProgress } from "./figures";
import { m } from "./messages";
import { NewSyncJob } from "./NewSyncJob";

export default function Sync() {
  return (
    <Switch>
      <Route path="/sync/new">
        <PageNeeds>
          <NewSyncJob />
        </PageNeeds>
      </Route>
      <Route component={SyncList} />
    </Switch>
  );
}

function SyncList() {
  const jobs = useQuery({
    queryKey: ["jobs", "sync"],
    queryFn: () =>
      readAll((cursor) => body(api.GET("/api/v1/sync-jobs", { params: { query: { cursor, limit: 1000 } } }))),
    select: (all) => all.toReversed(),
    refetchInterval: 2 * pollInterval,
  });
  const { name, state, rowsRead, rowsWritten, started } = jobColumns;
  return (
    <Page
      title={m.syncJobs}
      description={m.about}
      actions={
        <Needs>
          <Button component={Link} href="/sync/new" leftSection={<IconPlus size={14} />}>
            {m.create}
          </Button>
        </Needs>
      }
    >
      <DataTable
        label={m.syncJobs}
        rows={jobs}
        rowKey={(job) => job.id}
        empty={<Empty icon={IconArrowsExchange} title={m.none} hint={m.noneHint} />}
        columns={[
          name,
          state,
          { title: m.progress, width: 140, cell: (job) => <CopyProgress of={job} /> },
          rowsRead,
          rowsWritten,
          {
            title: m.bytesWritten,
            width: 100,
            align: "right",
            cell: ({ report: { sync } }) => (sync ? formatBytes(sync.bytesWritten) : "–"),
          },
          {
            title: m.dirty,
            width: 110,
            align: "right",
            cell: (job) => <DirtyCount job={job} />,
          },
          started,
        ]}
      />
    </Page>
  );
}

function DirtyCount({ job }: { job: Job }) {
  const { sync } = job.report;
  if (!sync) return "–";
  if (!sync.errors) return 0;
  return <Link href={`/jobs/${job.id}?tab=dirty`}>{formatNumber(sync.errors)}</Link>;
}
