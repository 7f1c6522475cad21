import { Anchor, Button, Stack } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { Needs } from "../access/Needs";
import { formatTime } from "../i18n/format";
import { DirtyRecords } from "../sync/figures";
import { Empty, Loaded, Note, Page, PageTabs, Section, useParam } from "../ui";
import { SqlView } from "../ui/Code";
import { JobActions, JobDialog, type Intent } from "./JobActions";
import { Logs } from "./Logs";
import { m } from "./messages";
import { Overview } from "./Overview";
import { useEvents, useJob, useRun, useVersions, type Job, type Run } from "./queries";
import { Runs } from "./Runs";
import { Snapshots } from "./Snapshots";
import { StateTag } from "./StateTag";
import { Versions } from "./Versions";

const parent = { title: m.jobs, href: "/jobs" };

export function JobPage({ id }: { id: string }) {
  const job = useJob(id);
  return job.data ? (
    <JobView job={job.data} />
  ) : (
    <Page title={m.job} parent={parent}>
      <Loaded query={job}>{() => null}</Loaded>
    </Page>
  );
}

function JobView({ job }: { job: Job }) {
  const [chosenRun, chooseRun] = useParam("run");
  const [intent, setIntent] = useState<Intent>();
  const runId = chosenRun || job.run;
  const run = useRun(runId);

  const ofRun = (view: (run: Run) => ReactNode) =>
    runId ? (
      <Loaded query={run}>{view}</Loaded>
    ) : (
      <Empty icon={IconPlayerPlay} title={m.neverRun} hint={m.neverRunHint} />
    );

  return (
    <Page
      title={job.name}
      parent={parent}
      status={<StateTag of={job} />}
      actions={<JobActions job={job} open={setIntent} />}
    >
      {run.data && chosenRun && chosenRun !== job.run && (
        <Note tone="accent">
          {m.earlierRun(formatTime(run.data.created))}{" "}
          <Anchor component="button" underline="always" onClick={() => chooseRun(null)}>
            {m.showLatest}
          </Anchor>
        </Note>
      )}
      {run.data?.cause === "rollback" && <RollbackNote job={job} run={run.data} />}
      <PageTabs
        titles={m.tabs}
        views={{
          overview: ofRun((run) => (
            <>
              {run.report.waiting && <WaitNote wait={run.report.waiting} />}
              {run.error && <RootCause job={job} run={run} />}
              <Overview run={run} />
            </>
          )),
          dirty: run.data?.report.sync && <DirtyRecords run={run.data} />,
          state: <Snapshots job={job} run={runId} open={setIntent} />,
          logs: ofRun((run) => <Logs run={run} />),
          runs: <Runs job={job} />,
          versions: <Versions job={job} open={setIntent} />,
        }}
      />
      {intent && <JobDialog job={job} intent={intent} onClose={() => setIntent(undefined)} />}
    </Page>
  );
}

/** Says why Sluice itself has gone back to an earlier version. */
function RollbackNote({ job, run }: { job: Job; run: Run }) {
  const why = useEvents(job).data?.find((event) => event.type === "rolled_back" && event.run === run.id);
  return (
    why && (
      <Note tone="warning">
        <b>{m.wasRolledBack}</b>
        {"\n"}
        {why.message}
      </Note>
    )
  );
}

function WaitNote({ wait }: { wait: NonNullable<Run["report"]["waiting"]> }) {
  return (
    <Note tone="warning">
      <b>{m.waitsFor(wait.for, wait.kind, formatTime(wait.since))}</b>{" "}
      {wait.until ? m.waitsUntil(formatTime(wait.until)) : m.waitsOn}
      {"\n"}
      {wait.error}
    </Note>
  );
}

function RootCause({ job, run }: { job: Job; run: Run }) {
  const line = run.report.diagnostics?.[0]?.line;
  const sql = useVersions(job).data?.find((version) => version.number === run.version)?.sql;
  const fix = line && (
    <Needs>
      <Button component={Link} href={`/studio?job=${job.id}`} variant="default">
        {m.fixIt}
      </Button>
    </Needs>
  );

  return (
    <Section title={m.rootCause} actions={fix}>
      <Stack gap={6}>
        <Note tone={run.state === "failed" ? "danger" : "warning"}>
          {line && (
            <b>
              {m.placeOfFailure(line, run.version)}
              {"\n"}
            </b>
          )}
          {run.error}
        </Note>
        {line && sql && <SqlView label={m.script} sql={sql} line={line} maxHeight={190} />}
      </Stack>
    </Section>
  );
}
