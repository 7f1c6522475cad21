import { Button, Group } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Output, Row } from "../debug/output";
import { DebugRun } from "../debug/run";
import { DataTable, Empty, Loaded } from "../ui";
import { m } from "./messages";

const maxRows = 100;

/** Runs a query in a debug session to its end. */
async function read(sql: string, signal: AbortSignal): Promise<Output | null> {
  const run = new DebugRun(await body(api.POST("/api/v1/debug", { body: { sql, maxRows, maxTime: "10s" }, signal })));
  signal.addEventListener("abort", () => run.abandon());
  await new Promise<void>((resolve) => run.subscribe(() => run.ended && resolve()));
  if (run.state === "failed") throw new Error(run.error);
  return run.outputs[0] ?? null;
}

export function Preview({ select }: { select: string }) {
  const preview = useQuery({
    queryKey: ["preview", select],
    queryFn: ({ signal }) => read(select, signal),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <>
      <Group justify="space-between">
        <span className="muted">{m.previewHint(maxRows)}</span>
        <Button
          variant="default"
          leftSection={<IconRefresh size={14} />}
          loading={preview.isFetching}
          onClick={() => void preview.refetch()}
        >
          {m.reload}
        </Button>
      </Group>
      <Loaded query={preview.error ? { ...preview, data: undefined } : preview}>
        {(output) => (
          <DataTable<Row>
            label={m.tabs.preview}
            rows={output?.table ?? []}
            rowKey={(_, i) => i}
            empty={<Empty title={m.noRows} />}
            columns={(output?.columns ?? []).map(({ name }, i) => ({
              title: name,
              cell: ({ fields }) => (fields[i] === null ? <i className="muted">NULL</i> : <code>{fields[i]}</code>),
            }))}
          />
        )}
      </Loaded>
    </>
  );
}
