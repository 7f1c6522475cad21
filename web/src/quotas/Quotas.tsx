import { Progress } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useCaller } from "../access/identity";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { DataTable, Loaded, Page } from "../ui";
import { m } from "./messages";
import { formatQuota, quotas, QuotasButton } from "./QuotasButton";

export default function Quotas() {
  const workspace = useCaller().here?.name ?? "";
  const report = useQuery({ queryKey: ["quotas"], queryFn: () => body(api.GET("/api/v1/quotas")) });
  return (
    <Page
      title={m.quotas}
      description={m.usageOf(workspace)}
      actions={
        <Needs right="server-admin">
          <QuotasButton workspace={workspace} labelled />
        </Needs>
      }
    >
      <Loaded query={report}>
        {({ used, limits }) => (
          <DataTable
            label={m.quotas}
            rows={[...quotas]}
            rowKey={(quota) => quota}
            columns={[
              { title: m.quota, cell: (quota) => m[quota] },
              { title: m.inUse, align: "right", cell: (quota) => formatQuota(quota, used[quota]) },
              {
                title: m.limit,
                align: "right",
                cell: (quota) =>
                  limits[quota] ? formatQuota(quota, limits[quota]) : <span className="muted">{m.none}</span>,
              },
              {
                title: m.share,
                width: "40%",
                cell: (quota) =>
                  !limits[quota] ? (
                    <span className="muted">–</span>
                  ) : (
                    <Progress
                      aria-label={m[quota]}
                      color={used[quota] >= limits[quota] ? "red" : undefined}
                      value={(100 * used[quota]) / limits[quota]}
                    />
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
