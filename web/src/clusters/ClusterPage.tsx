import { Button } from "@mantine/core";
import { IconActivity, IconPencil, IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { Needs } from "../access/Needs";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh, usePaged } from "../api/queries";
import { JobTable } from "../jobs/JobTable";
import { pulse } from "../jobs/queries";
import {
  common,
  confirm,
  DataTable,
  Empty,
  Facts,
  FormDialog,
  IconButton,
  Loaded,
  Note,
  Page,
  Section,
  Tag,
  Time,
} from "../ui";
import { CodeField } from "../ui/Code";
import { HealthTag, Slots } from "./bits";
import { ClusterDialog } from "./ClusterDialog";
import { m } from "./messages";
import { byName, healthPulse, type Kind } from "./queries";

const parent = { title: m.clusters, href: "/clusters" };

export function ClusterPage({ name }: { name: string }) {
  const [, navigate] = useLocation();
  const [editing, setEditing] = useState(false);
  const query = useQuery({
    queryKey: ["clusters", "named", name],
    queryFn: () => body(api.GET("/api/v1/clusters/{name}", byName(name))),
    refetchInterval: healthPulse,
  });
  const jobs = usePaged(
    ["jobs", "on", name],
    (cursor) => body(api.GET("/api/v1/jobs", { params: { query: { cluster: name, cursor } } })),
    { refetchInterval: pulse },
  );
  const cluster = query.data;
  if (!cluster)
    return (
      <Page title={name} parent={parent}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  const { health } = cluster;
  const remove = () =>
    confirm({
      title: m.deleteTitle(name),
      message: m.deleteHint,
      verb: common.remove,
      action: () => body(api.DELETE("/api/v1/clusters/{name}", byName(name))).then(() => navigate("/clusters")),
    });
  return (
    <Page
      title={name}
      parent={parent}
      status={<HealthTag cluster={cluster} />}
      description={<code>{cluster.urls.join(", ")}</code>}
      actions={
        <Needs right="admin">
          <Button variant="default" leftSection={<IconPencil size={14} />} onClick={() => setEditing(true)}>
            {common.edit}
          </Button>
          <IconButton icon={IconTrash} label={common.remove} onClick={remove} />
        </Needs>
      }
    >
      {health.error && <Note tone="danger">{health.error}</Note>}
      <Facts
        items={[
          [m.kind, m.kinds[cluster.type as Kind]],
          [m.flink, health.version ?? cluster.flink],
          [m.taskManagers, health.healthy ? health.taskManagers : undefined],
          [m.slots, <Slots cluster={cluster} />],
          [m.added, <Time value={cluster.created} />],
        ]}
      />
      <Section title={m.jobs}>
        <JobTable label={m.jobs} rows={jobs} empty={<Empty icon={IconActivity} title={m.noJobs} />} />
      </Section>
      {cluster.type === "flink" && health.healthy && <ForeignJobs cluster={name} />}
      {cluster.config && (
        <Section title={m.config}>
          <DataTable
            label={m.config}
            rows={Object.entries(cluster.config)}
            rowKey={([key]) => key}
            columns={[
              { title: common.key, width: "40%", cell: ([key]) => <code>{key}</code> },
              { title: common.value, cell: ([, value]) => <code>{value}</code> },
            ]}
          />
        </Section>
      )}
      {editing && <ClusterDialog cluster={cluster} onClose={() => setEditing(false)} />}
    </Page>
  );
}

type ClusterJob = Schemas["ClusterJob"];

const ended = ["FINISHED", "CANCELED", "FAILED"];

function ForeignJobs({ cluster }: { cluster: string }) {
  const [adopting, setAdopting] = useState<ClusterJob>();
  const jobs = useQuery({
    queryKey: ["clusters", "jobs", cluster],
    queryFn: () =>
      readAll((cursor) =>
        body(api.GET("/api/v1/clusters/{name}/jobs", { params: { path: { name: cluster }, query: { cursor } } })),
      ),
    select: (all) => all.filter(({ job, state }) => !job && !ended.includes(state)),
    refetchInterval: healthPulse,
  });
  return (
    <Section title={m.foreign}>
      <DataTable
        label={m.foreign}
        rows={jobs}
        rowKey={(job) => job.id}
        empty={<Empty icon={IconActivity} title={m.noForeign} />}
        columns={[
          { title: common.name, cell: (job) => job.name },
          { title: m.state, cell: (job) => <Tag>{job.state}</Tag> },
          { title: m.id, cell: (job) => <code>{job.id}</code> },
          {
            align: "right",
            cell: (job) => (
              <Needs>
                <Button variant="default" size="compact-xs" onClick={() => setAdopting(job)}>
                  {m.adopt}
                </Button>
              </Needs>
            ),
          },
        ]}
      />
      {adopting && <AdoptDialog cluster={cluster} job={adopting} onClose={() => setAdopting(undefined)} />}
    </Section>
  );
}

function AdoptDialog({ cluster, job, onClose }: { cluster: string; job: ClusterJob; onClose: () => void }) {
  const [sql, setSql] = useState("");
  const adopt = async () => {
    await body(
      api.POST("/api/v1/clusters/{name}/jobs/{engineId}/adopt", {
        params: { path: { name: cluster, engineId: job.id } },
        body: { sql, name: job.name.slice(0, 200) },
      }),
    );
    await Promise.all([refresh("clusters"), refresh("jobs")]);
  };
  return (
    <FormDialog
      size={760}
      title={m.adoptTitle(job.name)}
      verb={m.adopt}
      disabled={sql.trim() === ""}
      onSubmit={adopt}
      onClose={onClose}
    >
      <div>{m.adoptHint}</div>
      <CodeField label={m.script} height={300} value={sql} onChange={setSql} />
    </FormDialog>
  );
}
