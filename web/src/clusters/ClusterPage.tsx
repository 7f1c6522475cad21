import { Button } from "@mantine/core";
import { IconActivity, IconPencil, IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { JobTable } from "../jobs/JobTable";
import { pollInterval } from "../jobs/queries";
import { common, confirm, DataTable, Empty, Facts, IconButton, Loaded, Note, Page, Section, Time } from "../ui";
import { HealthTag, Slots } from "./bits";
import { ClusterDialog } from "./ClusterDialog";
import { ForeignJobs } from "./ForeignJobs";
import { m } from "./messages";
import { byName, healthPollInterval, type Kind } from "./queries";

const parent = { title: m.clusters, href: "/clusters" };

export function ClusterPage({ name }: { name: string }) {
  const [, navigate] = useLocation();
  const [editing, setEditing] = useState(false);
  const query = useQuery({
    queryKey: ["clusters", "named", name],
    queryFn: () => body(api.GET("/api/v1/clusters/{name}", byName(name))),
    refetchInterval: healthPollInterval,
  });
  const jobs = usePaged(
    ["jobs", "on", name],
    (cursor) => body(api.GET("/api/v1/jobs", { params: { query: { cluster: name, cursor } } })),
    { refetchInterval: pollInterval },
  );
  const cluster = query.data;
  if (!cluster) {
    return (
      <Page title={name} parent={parent}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  }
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
