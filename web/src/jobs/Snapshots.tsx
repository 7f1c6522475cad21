import { Button } from "@mantine/core";
import { IconDeviceFloppy, IconFlag } from "@tabler/icons-react";
import { Needs } from "../access/Needs";
import { formatBytes, formatDuration, formatTime } from "../i18n/format";
import { Copyable, DataTable, Empty, Section, Tag } from "../ui";
import type { Intent } from "./JobActions";
import { m } from "./messages";
import { isLive, useDetails, useSavepoints, type Job } from "./queries";

const tones = { pending: "accent", completed: "success", failed: "danger" } as const;

function Attempt({ state }: { state: string }) {
  const known = state === "pending" || state === "failed" ? state : "completed";
  return <Tag tone={tones[known]}>{m.attempts[known]}</Tag>;
}

const whereOrWhy = ({ path, error }: { path?: string; error?: string }) =>
  error ?? (path && <Copyable text={path} truncateStart />);

export function Snapshots({ job, run, open }: { job: Job; run: string | undefined; open: (intent: Intent) => void }) {
  const details = useDetails(run);
  return (
    <>
      <Section title={m.savepoints}>
        <DataTable
          label={m.savepoints}
          rows={useSavepoints(job)}
          rowKey={(p) => p.id}
          empty={<Empty icon={IconDeviceFloppy} title={m.noSavepoints} hint={m.noSavepointsHint} />}
          columns={[
            { title: m.taken, width: 190, cell: (p) => formatTime(p.created) },
            { title: m.state, width: 120, cell: (p) => <Attempt state={p.state} /> },
            { title: m.kind, width: 130, cell: (p) => m.kinds[p.kind] },
            { title: m.version, width: 80, align: "right", cell: (p) => p.version },
            { title: m.path, cell: whereOrWhy },
            {
              width: 100,
              align: "right",
              cell: (p) =>
                p.state === "finished" &&
                !isLive(job.state) && (
                  <Needs>
                    <Button variant="default" size="compact-xs" onClick={() => open({ to: "start", savepoint: p.id })}>
                      {m.restore}
                    </Button>
                  </Needs>
                ),
            },
          ]}
        />
      </Section>
      <Section title={m.checkpoints}>
        <DataTable
          label={m.checkpoints}
          rows={run ? { data: details.data?.checkpoints, error: details.error, refetch: details.refetch } : []}
          rowKey={(c) => c.number}
          empty={<Empty icon={IconFlag} title={m.noCheckpoints} hint={m.noCheckpointsHint} />}
          columns={[
            { title: m.started, width: 190, cell: (c) => formatTime(c.started) },
            { title: m.state, width: 120, cell: (c) => <Attempt state={c.state} /> },
            {
              title: m.number,
              width: 130,
              cell: (c) => (
                <>
                  {c.number} {c.savepoint && <Tag>{m.savepoint}</Tag>}
                </>
              ),
            },
            { title: m.duration, width: 80, align: "right", cell: (c) => formatDuration(c.millis) },
            { title: m.size, width: 100, align: "right", cell: (c) => formatBytes(c.bytes) },
            { title: m.path, cell: whereOrWhy },
          ]}
        />
      </Section>
    </>
  );
}
