import { Button, SegmentedControl } from "@mantine/core";
import { IconArrowBackUp } from "@tabler/icons-react";
import { Needs } from "../access/Needs";
import { DataTable, common, Loaded, Section, Tag, Time, useParam } from "../ui";
import { SqlView } from "../ui/Code";
import { Changes, settingsOf } from "./Changes";
import type { Intent } from "./JobActions";
import { m } from "./messages";
import { useVersions, type Job } from "./queries";

export function Versions({ job, open }: { job: Job; open: (intent: Intent) => void }) {
  const [chosen, choose] = useParam("version", String(job.version));
  const [view, setView] = useParam("view", "script");
  return (
    <Loaded query={useVersions(job)}>
      {(versions) => {
        const shown = versions.find(({ number }) => String(number) === chosen) ?? versions.at(-1)!;
        const previous = versions.findLast(({ number }) => number < shown.number);
        return (
          <div className="versions">
            <div className="frame picks" role="group" aria-label={m.versions}>
              {versions.toReversed().map(({ number, created }) => (
                <button key={number} aria-pressed={number === shown.number} onClick={() => choose(String(number))}>
                  <span>
                    <b>{m.versionN(number)}</b> {number === job.version && <Tag tone="accent">{m.current}</Tag>}
                  </span>
                  <span className="muted">
                    <Time value={created} />
                  </span>
                </button>
              ))}
            </div>
            <Section
              title={m.versionN(shown.number)}
              actions={
                <>
                  {previous && (
                    <SegmentedControl
                      aria-label={m.view}
                      value={view}
                      onChange={setView}
                      data={[
                        { value: "script", label: m.script },
                        { value: "changes", label: m.changesSince(previous.number) },
                      ]}
                    />
                  )}
                  {shown.number !== job.version && (
                    <Needs>
                      <Button
                        variant="default"
                        leftSection={<IconArrowBackUp size={14} />}
                        onClick={() => open({ to: "rollBack", version: shown.number })}
                      >
                        {m.rollBack}
                      </Button>
                    </Needs>
                  )}
                </>
              }
            >
              {previous && view === "changes" ? (
                <Changes before={previous} after={shown} maxHeight="60vh" />
              ) : (
                <>
                  <SqlView label={m.script} sql={shown.sql} maxHeight="60vh" />
                  <DataTable
                    label={m.setting}
                    rows={[...settingsOf(shown)]}
                    rowKey={([name]) => name}
                    columns={[
                      { title: m.setting, width: "40%", cell: ([name]) => name },
                      { title: common.value, cell: ([, value]) => value },
                    ]}
                  />
                </>
              )}
            </Section>
          </div>
        );
      }}
    </Loaded>
  );
}
