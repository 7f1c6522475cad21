import { IconSend } from "@tabler/icons-react";
import { Link } from "wouter";
import { api, body, type Schemas } from "../api/client";
import { usePaged } from "../api/queries";
import { pollInterval } from "../jobs/queries";
import { EventTag } from "../jobs/StateTag";
import { common, DataTable, Dialog, Empty, Tag, Time } from "../ui";
import { m } from "./messages";

function Outcome({ state }: Schemas["Delivery"]) {
  if (state === "finished") return <Tag tone="success">{m.outcomes.finished}</Tag>;
  if (state === "failed") return <Tag tone="danger">{m.outcomes.failed}</Tag>;
  return <Tag tone="warning">{m.outcomes.pending}</Tag>;
}

export function Deliveries({ hook: { id, name }, onClose }: { hook: Schemas["Webhook"]; onClose: () => void }) {
  const deliveries = usePaged(
    ["deliveries", id],
    (cursor) => body(api.GET("/api/v1/webhooks/{id}/deliveries", { params: { path: { id }, query: { cursor } } })),
    { refetchInterval: pollInterval },
  );
  return (
    <Dialog size={960} title={m.deliveriesOf(name)} onClose={onClose}>
      <DataTable
        label={m.deliveriesOf(name)}
        rows={deliveries}
        rowKey={(d) => d.id}
        empty={<Empty icon={IconSend} title={m.noDeliveries} />}
        columns={[
          { title: common.time, cell: ({ alert }) => <Time value={alert.time} /> },
          { title: m.job, cell: ({ alert }) => <Link href={`/jobs/${alert.job}`}>{alert.jobName}</Link> },
          { title: m.event, cell: ({ alert }) => <EventTag type={alert.type} /> },
          {
            title: m.message,
            width: "40%",
            cell: ({ alert, error }) => (
              <>
                {alert.message}
                {error && <div className="muted">{error}</div>}
              </>
            ),
          },
          { title: m.outcome, cell: (d) => <Outcome {...d} /> },
          { title: m.attempts, align: "right", cell: (d) => d.attempts },
        ]}
      />
    </Dialog>
  );
}
