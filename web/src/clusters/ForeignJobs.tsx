import { Button } from "@mantine/core";
import { IconActivity } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Needs } from "../access/Needs";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh } from "../api/queries";
import { common, DataTable, Empty, FormDialog, Section, Tag } from "../ui";
import { CodeField } from "../ui/Code";
import { m } from "./messages";
import { healthPollInterval } from "./queries";

type ClusterJob = Schemas["ClusterJob"];

const ended = ["FINISHED", "CANCELED", "FAILED"];

export function ForeignJobs({ cluster }: { cluster: string }) {
  const [adopting, setAdopting] = useState<ClusterJob>();
  const jobs = useQuery({
    queryKey: ["clusters", "jobs", cluster],
    queryFn: () =>
      readAll((cursor) =>
        body(api.GET("/api/v1/clusters/{name}/jobs", { params: { path: { name: cluster }, query: { cursor } } })),
      ),
    select: (all) => all.filter(({ job, state }) => !job && !ended.includes(state)),
    refetchInterval: healthPollInterval,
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
