import { Button, NumberInput } from "@mantine/core";
import { IconGauge, IconPencil } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { formatBytes, formatNumber } from "../i18n/format";
import { common, FormDialog, IconButton, Loaded } from "../ui";
import { m } from "./messages";

export const quotas = ["jobs", "runs", "debugSessions", "samples", "jarBytes"] as const;

export const formatQuota = (quota: (typeof quotas)[number], amount: number): string =>
  quota === "jarBytes" ? formatBytes(amount) : formatNumber(amount);

/** Lets an admin of the server see and change a workspace's quotas. */
export function QuotasButton({ workspace, labelled }: { workspace: string; labelled?: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {labelled ? (
        <Button leftSection={<IconPencil size={14} />} onClick={() => setOpen(true)}>
          {common.edit}
        </Button>
      ) : (
        <IconButton icon={IconGauge} label={m.quotasOf(workspace)} onClick={() => setOpen(true)} />
      )}
      {open && <QuotasDialog workspace={workspace} onClose={() => setOpen(false)} />}
    </>
  );
}

function QuotasDialog({ workspace, onClose }: { workspace: string; onClose: () => void }) {
  const params = { path: { name: workspace } };
  const report = useQuery({
    queryKey: ["quotas", workspace],
    queryFn: () => body(api.GET("/api/v1/workspaces/{name}/quotas", { params })),
    gcTime: 0,
  });
  const [changes, setChanges] = useState<Schemas["OwnQuotas"]>({});
  const own = { ...report.data?.own, ...changes };

  return (
    <FormDialog
      title={m.quotasOf(workspace)}
      disabled={!report.data}
      onClose={onClose}
      onSubmit={async () => {
        await body(api.PUT("/api/v1/workspaces/{name}/quotas", { params, body: own }));
        await refresh("quotas");
      }}
    >
      <div className="muted">{m.about}</div>
      <Loaded query={report}>
        {({ used, limits }) =>
          quotas.map((quota) => {
            const format = (amount: number) => formatQuota(quota, amount);
            return (
              <NumberInput
                key={quota}
                label={m[quota]}
                description={m.used(format(used[quota]), limits[quota] ? format(limits[quota]) : m.none)}
                placeholder={m.byDefault}
                allowNegative={false}
                allowDecimal={false}
                hideControls
                value={own[quota] ?? ""}
                onChange={(value) => setChanges({ ...changes, [quota]: value === "" ? undefined : Number(value) })}
              />
            );
          })
        }
      </Loaded>
    </FormDialog>
  );
}
