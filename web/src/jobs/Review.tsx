import { Checkbox, Radio, SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { Schemas } from "../api/client";
import { ErrorNote, FormDialog, Loading, Note, Section } from "../ui";
import { Changes } from "./Changes";
import type { DialogProps } from "./lifecycle";
import { m } from "./messages";
import { isLive, refreshJobs, useSavepoints, type Version } from "./queries";

export type Transition = Pick<Schemas["Upgrade"], "state" | "skipUnclaimed" | "force" | "dryRun" | "start">;
type StateChoice = NonNullable<Transition["state"]>;

const tones = { likely: "success", uncertain: "warning", unlikely: "danger" } as const;

interface Props extends DialogProps {
  title: string;
  verb: string;
  before: Version;
  after: Version;
  /** Asks the server to move the job to the version after. */
  move: (transition: Transition) => Promise<Schemas["Upgraded"]>;
  extra?: ReactNode;
  children?: ReactNode;
}

/** The last step of an upgrade or a rollback: what changes, and what becomes of the state. */
export function Review({ job, title, verb, before, after, move, extra, children, onClose }: Props) {
  const [live] = useState(isLive(job.state));
  const savepoints = useSavepoints(job).data;
  const hasState = live || savepoints?.some((p) => p.state === "finished") === true;
  const [choice, setChoice] = useState<StateChoice>("savepoint");
  const [start, setStart] = useState(live);
  const [skipUnclaimed, setSkipUnclaimed] = useState(false);
  const [force, setForce] = useState(false);
  const state = hasState ? choice : "empty";
  const check = useQuery({
    queryKey: ["review", job.id, after],
    queryFn: () => move({ dryRun: true, force: true }),
    gcTime: 0,
    staleTime: Infinity,
  });
  const restores = start && (state === "savepoint" || state === "checkpoint");
  const mayNotRestore = restores && check.data?.verdict === "unlikely";
  const offered: StateChoice[] = live
    ? ["savepoint", "checkpoint", "sources", "empty"]
    : ["savepoint", "sources", "empty"];
  const mayLoseState = start && hasState && (!restores || mayNotRestore);
  const needsConsent = mayNotRestore && !force && !skipUnclaimed;

  const submit = async () => {
    const overrides = { skipUnclaimed: mayNotRestore && skipUnclaimed, force: mayNotRestore && force };
    await move({ state, start, ...overrides });
    await refreshJobs();
  };

  return (
    <FormDialog
      size={880}
      title={title}
      verb={verb}
      extra={extra}
      danger={mayLoseState}
      onClose={onClose}
      disabled={!check.data || !savepoints || needsConsent}
      onSubmit={submit}
    >
      {children}
      <Section title={m.whatChanges}>
        <Changes before={before} after={after} maxHeight={240} />
        {check.data?.warnings?.map((warning, i) => (
          <Note key={i} tone="warning">
            {warning}
          </Note>
        ))}
        <ErrorNote error={check.error} />
      </Section>
      {check.isPending && <Loading />}
      {check.data && hasState && (
        <Section title={m.whatOfState}>
          <Note tone={tones[check.data.verdict]}>
            <b>{m.verdicts[check.data.verdict]}</b>
            {check.data.reasons?.map((reason) => `\n${reason}`)}
          </Note>
          {start && (
            <Radio.Group aria-label={m.whatOfState} value={state} onChange={setChoice}>
              <SimpleGrid cols={2} verticalSpacing="xs" mt={4}>
                {offered.map((keep) => (
                  <Radio key={keep} value={keep} label={m.keep[keep]} description={m.keepHints[keep]} />
                ))}
              </SimpleGrid>
            </Radio.Group>
          )}
          {mayNotRestore && (
            <SimpleGrid cols={2} mt={4}>
              <Checkbox
                label={m.skipUnclaimed}
                checked={skipUnclaimed}
                onChange={(event) => setSkipUnclaimed(event.target.checked)}
              />
              <Checkbox label={m.force} checked={force} onChange={(event) => setForce(event.target.checked)} />
            </SimpleGrid>
          )}
        </Section>
      )}
      {check.data && !live && (
        <Checkbox
          label={m.startNow}
          description={!start && m.notStarted}
          checked={start}
          onChange={(event) => setStart(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}
