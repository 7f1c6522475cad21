import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { api, body, type Schemas } from "../api/client";
import { Review, type Transition } from "../jobs/Review";
import { Diagnostics, Dialog, Facts, FormDialog, Loaded, Note, notify, Section } from "../ui";
import { changeContent, nameOf, scriptOf, type Draft } from "./drafts";
import { m } from "./messages";
import { nextVersion, upgradeOf } from "./nextVersion";
import { jarsQuery, jobsQuery, readJob } from "./queries";
import { ClusterField } from "./Settings";

const size = 880;

interface Props {
  draft: Draft;
  onClose: () => void;
}

function announce(draft: Draft, job: Schemas["Job"], message: string): void {
  changeContent(draft.key, { job: job.id });
  notify(
    <>
      {message} <Link href={`/jobs/${job.id}`}>{m.openJob}</Link>
    </>,
  );
}

export function SubmitDialog({ draft, onClose }: Props) {
  const jobs = useQuery({ ...jobsQuery, gcTime: 0 });
  const [chosen, choose] = useState(draft.content.job ?? "");
  const id = jobs.data?.some((job) => job.id === chosen) ? chosen : "";
  const running = useQuery({
    queryKey: ["studio", "job", id],
    queryFn: () => readJob(id),
    enabled: id !== "",
    gcTime: 0,
    staleTime: Infinity,
  });
  const targets = [
    { value: "", label: m.newJob },
    ...(jobs.data ?? []).map((job) => ({ value: job.id, label: `${m.upgrade} ${job.name}` })),
  ];
  // The dialog changes with the target, and the keyboard stays on this field.
  const [touched, setTouched] = useState(false);
  const target = (
    <NativeSelect
      label={m.target}
      data-autofocus={touched || id !== "" || undefined}
      data={targets}
      value={id}
      onChange={(event) => {
        choose(event.target.value);
        setTouched(true);
      }}
    />
  );
  if (jobs.data && !id) return <NewJob draft={draft} target={target} onClose={onClose} />;
  if (running.data) return <Upgrade key={id} draft={draft} target={target} {...running.data} onClose={onClose} />;

  return (
    <Dialog title={m.review} size={size} onClose={onClose}>
      {id && target}
      <Loaded<unknown> query={id ? running : jobs}>{() => null}</Loaded>
    </Dialog>
  );
}

function NewJob({ draft, target, onClose }: Props & { target: ReactNode }) {
  const { content } = draft;
  const { cluster } = content;
  const [name, setName] = useState(draft.base ? nameOf(draft) : "");
  // Pressing again after a lost answer must not start a second job.
  const [idempotencyKey] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const request = { ...scriptOf(content), cluster };
  const check = useQuery({
    queryKey: ["studio", "review", request],
    queryFn: () => body(api.POST("/api/v1/validate", { body: request })),
    gcTime: 0,
  });

  const submit = async () => {
    const job = await body(
      api.POST("/api/v1/jobs", {
        params: { header: { "Idempotency-Key": idempotencyKey } },
        body: { ...content, ...{ job: undefined }, name },
      }),
    );
    announce(draft, job, m.submitted(job.name));
  };

  const needsCluster = check.data?.valid && !check.data.embedded && !cluster;
  const ready = check.data && !needsCluster && (check.data.valid || (cluster && content.trustFlink));

  return (
    <FormDialog title={m.review} size={size} verb={m.submit} disabled={!ready} onSubmit={submit} onClose={onClose}>
      <SimpleGrid cols={3}>
        {target}
        <TextInput
          label={m.jobName}
          placeholder={m.jobNameHint}
          data-autofocus
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <ClusterField draft={draft} />
      </SimpleGrid>
      <Facts
        items={[
          [m.parallelism, content.parallelism ?? m.byDefault],
          [m.checkpoints, content.checkpointInterval ?? m.byDefault],
          [m.stateTtl, content.stateTtl ?? m.byDefault],
          [m.recovery, m.recoveries[content.recovery ?? "lost"]],
        ]}
      />
      <Section title={m.warnings}>
        <Loaded query={check}>
          {({ diagnostics }) =>
            diagnostics.length > 0 ? (
              <Diagnostics items={diagnostics} />
            ) : (
              !needsCluster && <Note tone="success">{m.noWarnings}</Note>
            )
          }
        </Loaded>
        {needsCluster && <Note tone="danger">{m.embeddedCannot}</Note>}
      </Section>
      <Section title={m.state}>
        <Note>{m.freshState}</Note>
      </Section>
    </FormDialog>
  );
}

interface UpgradeProps extends Props {
  target: ReactNode;
  job: Schemas["Job"];
  version: Schemas["Version"];
}

function Upgrade({ draft, target, job, version, onClose }: UpgradeProps) {
  const { content } = draft;
  const after = nextVersion(content, version, useQuery(jarsQuery).data ?? []);

  const move = async (transition: Transition) => {
    const outcome = await body(
      api.POST("/api/v1/jobs/{id}/upgrade", {
        params: { path: { id: job.id } },
        body: { ...upgradeOf(content, version), ...transition },
      }),
    );
    if (!transition.dryRun) {
      announce(draft, outcome.job, outcome.run ? m.upgraded(job.name) : m.adopted(job.name, outcome.job.version));
    }
    return outcome;
  };

  return (
    <Review job={job} title={m.review} verb={m.upgrade} before={version} after={after} move={move} onClose={onClose}>
      <SimpleGrid cols={2} style={{ alignItems: "end" }}>
        {target}
        <Facts
          items={[
            [m.cluster, after.cluster ?? m.embedded],
            [m.currentVersion, version.number],
          ]}
        />
      </SimpleGrid>
    </Review>
  );
}
