import { Button } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { formatTime } from "../i18n/format";
import { download, Empty, Loaded, SearchField, Section, useParam, type Tone } from "../ui";
import { m } from "./messages";
import { byId, isLive, pollInterval, useDetails, type Run } from "./queries";

// Flink's logs are fetched from the cluster each time.
const flinkPollInterval = 15_000;

function toneOf(line: string): Tone | undefined {
  if (/\b(ERROR|failed:|exception:)/.test(line)) return "danger";
  if (/\b(WARN|warning:)/.test(line)) return "warning";
  return undefined;
}

export function Logs({ run }: { run: Run }) {
  const [filter, setFilter] = useParam("filter");
  const log = useQuery({
    queryKey: ["jobs", "log", run.id, run.state],
    queryFn: () => body(api.GET("/api/v1/runs/{id}/log", byId(run.id))),
    refetchInterval: isLive(run.state) && (run.cluster ? flinkPollInterval : pollInterval),
  });
  const exceptions = useDetails(run.id).data?.exceptions ?? [];
  const save = () => download(`${run.id}.log`, `${log.data?.lines.join("\n")}\n`);

  return (
    <>
      {exceptions.length > 0 && (
        <Section title={m.exceptions}>
          <div className="frame">
            {exceptions.map((e, i) => (
              <details key={i} className="exception">
                <summary>
                  <time className="muted">{formatTime(e.time)}</time> {e.message}
                </summary>
                <pre tabIndex={0}>{[e.operator, e.trace ?? e.message].filter(Boolean).join("\n")}</pre>
              </details>
            ))}
          </div>
        </Section>
      )}
      <Section
        title={m.log}
        actions={
          <>
            <SearchField w={200} label={m.filterLines} value={filter} onChange={setFilter} />
            <Button variant="default" leftSection={<IconDownload size={14} />} disabled={!log.data} onClick={save}>
              {m.download}
            </Button>
          </>
        }
      >
        <div className="frame">
          <Loaded query={log}>
            {({ lines }) => {
              const shown = lines.filter((line) => line.toLowerCase().includes(filter.toLowerCase()));
              return shown.length === 0 ? (
                <Empty title={m.noLines} />
              ) : (
                <pre className="log" role="log" aria-live="off" aria-label={m.log} tabIndex={0}>
                  {shown.map((line, i) => (
                    <div key={i} data-tone={toneOf(line)}>
                      {line || " "}
                    </div>
                  ))}
                </pre>
              );
            }}
          </Loaded>
        </div>
      </Section>
    </>
  );
}
