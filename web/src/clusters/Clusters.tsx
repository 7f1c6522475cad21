import { Button } from "@mantine/core";
import { IconPlus, IconServer2 } from "@tabler/icons-react";
import { useState } from "react";
import { Link, Route, Switch } from "wouter";
import { Needs } from "../access/Needs";
import { common, DataTable, Empty, Page } from "../ui";
import { HealthTag, Slots } from "./bits";
import { ClusterDialog } from "./ClusterDialog";
import { ClusterPage } from "./ClusterPage";
import { m } from "./messages";
import { healthPollInterval, useClusters, type Kind } from "./queries";

export default function Clusters() {
  return (
    <Switch>
      <Route path="/clusters/:name">{({ name }) => <ClusterPage key={name} name={decodeURIComponent(name)} />}</Route>
      <Route component={ClusterList} />
    </Switch>
  );
}

function ClusterList() {
  const [adding, setAdding] = useState(false);
  return (
    <Page
      title={m.clusters}
      description={m.about}
      actions={
        <Needs right="admin">
          <Button leftSection={<IconPlus size={14} />} onClick={() => setAdding(true)}>
            {m.add}
          </Button>
        </Needs>
      }
    >
      <DataTable
        label={m.clusters}
        rows={useClusters(healthPollInterval)}
        rowKey={(c) => c.name}
        empty={<Empty icon={IconServer2} title={m.none} hint={m.noneHint} />}
        columns={[
          { title: common.name, cell: (c) => <Link href={`/clusters/${encodeURIComponent(c.name)}`}>{c.name}</Link> },
          { title: m.health, cell: (c) => <HealthTag cluster={c} /> },
          { title: m.kind, cell: (c) => m.kinds[c.type as Kind] },
          {
            title: m.address,
            cell: (c) => (
              <code>
                {c.urls[0]}
                {c.urls.length > 1 && ` +${c.urls.length - 1}`}
              </code>
            ),
          },
          { title: m.flink, cell: (c) => c.health.version ?? c.flink ?? <span className="muted">–</span> },
          { title: m.slots, cell: (c) => <Slots cluster={c} /> },
          {
            title: m.runningJobs,
            align: "right",
            cell: (c) => (c.health.healthy ? c.health.runningJobs : <span className="muted">–</span>),
          },
        ]}
      />
      {adding && <ClusterDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
