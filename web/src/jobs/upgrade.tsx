import { Button, Group, Input, NativeSelect, SimpleGrid, Stack } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { api, body } from "../api/client";
import { difference } from "../api/difference";
import { formatTime } from "../i18n/format";
import { common, Dialog, Facts, Loaded, PairsField } from "../ui";
import { CodeField } from "../ui/Code";
import { ParallelismField, type DialogProps } from "./lifecycle";
import { m } from "./messages";
import { byId, useVersions, type Version } from "./queries";
import { Review, type Transition } from "./Review";

interface WithVersionsProps extends DialogProps {
  title: string;
  children: (versions: Version[], current: Version) => ReactNode;
}

/** Waits for the versions, and holds them still while the dialog is open. */
function WithVersions({ job, title, onClose, children }: WithVersionsProps) {
  const [opened] = useState(job);
  const versions = useVersions(opened);
  const current = versions.data?.find(({ number }) => number === opened.version);

  return current ? (
    children(versions.data!, current)
  ) : (
    <Dialog size={880} title={title} onClose={onClose}>
      <Loaded query={versions}>{() => null}</Loaded>
    </Dialog>
  );
}

function Target({ version: { cluster } }: { version: Version }) {
  return <Facts items={[[m.runsOn, cluster ?? m.embedded]]} />;
}

export function UpgradeDialog({ job, onClose }: DialogProps) {
  const title = m.upgradeTitle(job.name);
  const [edits, setEdits] = useState<Partial<Version>>({});
  const [reviewing, setReviewing] = useState(false);
  const edit = (more: Partial<Version>) => setEdits((edits) => ({ ...edits, ...more }));

  return (
    <WithVersions job={job} title={title} onClose={onClose}>
      {(_, current) => {
        const next = { ...current, ...edits };
        const request = {
          sql: edits.sql,
          parallelism: edits.parallelism,
          variables: difference(current.variables, next.variables),
          config: difference(current.config, next.config),
        };

        const move = (transition: Transition) =>
          body(api.POST("/api/v1/jobs/{id}/upgrade", { ...byId(job.id), body: { ...request, ...transition } }));

        return reviewing ? (
          <Review
            job={job}
            title={title}
            verb={m.upgrade}
            before={current}
            after={{ ...next, parallelism: next.parallelism ?? current.parallelism }}
            move={move}
            onClose={onClose}
            extra={
              <Button variant="default" onClick={() => setReviewing(false)}>
                {m.back}
              </Button>
            }
          >
            <Target version={current} />
          </Review>
        ) : (
          <Dialog size={880} title={title} onClose={onClose}>
            <Stack gap="sm">
              <Input.Wrapper
                label={m.script}
                labelElement="div"
                description={current.sql.includes("******") && m.maskHint}
              >
                <CodeField label={m.script} height={340} value={next.sql} onChange={(sql) => edit({ sql })} />
              </Input.Wrapper>
              <SimpleGrid cols={2}>
                <PairsField
                  label={m.variables}
                  value={next.variables ?? {}}
                  onChange={(variables) => edit({ variables })}
                />
                <PairsField label={m.config} value={next.config ?? {}} onChange={(config) => edit({ config })} />
              </SimpleGrid>
              <ParallelismField
                label={m.parallelism}
                placeholder={m.unchanged}
                value={next.parallelism}
                onChange={(parallelism) => edit({ parallelism })}
              />
              <Group gap="xs" justify="flex-end">
                <Button variant="default" onClick={onClose}>
                  {common.cancel}
                </Button>
                <Button disabled={next.sql.trim() === ""} onClick={() => setReviewing(true)}>
                  {m.review}
                </Button>
              </Group>
            </Stack>
          </Dialog>
        );
      }}
    </WithVersions>
  );
}

export function RollBackDialog({ job, version: given, onClose }: DialogProps & { version?: number }) {
  const title = m.rollBackTitle(job.name);
  const [chosen, choose] = useState(given);
  return (
    <WithVersions job={job} title={title} onClose={onClose}>
      {(versions, current) => {
        const others = versions.filter((version) => version !== current).toReversed();
        const target = others.find(({ number }) => (chosen ? number === chosen : number < current.number)) ?? current;

        const move = (transition: Transition) =>
          body(
            api.POST("/api/v1/jobs/{id}/rollback", {
              ...byId(job.id),
              body: { version: target.number, ...transition },
            }),
          );

        return (
          <Review
            job={job}
            title={title}
            verb={m.rollBack}
            before={current}
            after={target}
            move={move}
            onClose={onClose}
          >
            <NativeSelect
              w={320}
              label={m.rollBackTo}
              value={target.number}
              onChange={(event) => choose(Number(event.target.value))}
              data={others.map(({ number, created }) => ({
                value: String(number),
                label: [m.versionN(number), created && formatTime(created)].filter(Boolean).join(" · "),
              }))}
            />
            <Target version={target} />
          </Review>
        );
      }}
    </WithVersions>
  );
}
