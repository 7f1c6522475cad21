import { Anchor, Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { StateTag } from "../jobs/StateTag";
import { Note, Section, Tag } from "../ui";
import { m } from "./messages";
import type { Column, Flow, Graph } from "./trace";

interface Shared {
  graph: Graph;
  select: (id: string, column?: string | null) => void;
}

function Jump({ graph, select, to }: Shared & { to: Column }) {
  const name = graph.datasets.find(({ id }) => id === to.dataset)?.name;
  return (
    <Anchor component="button" ta="left" onClick={() => select(to.dataset, to.column)}>
      {to.column ? `${name}.${to.column}` : name}
    </Anchor>
  );
}

interface FlowsProps extends Shared {
  title: string;
  none: string;
  flows: Flow[];
  end: "from" | "to";
}

function Flows({ title, none, flows, end, ...shared }: FlowsProps) {
  return (
    <Section title={title}>
      {flows.length === 0 ? (
        <span className="muted">{none}</span>
      ) : (
        <ul aria-label={title}>
          {flows.map((flow, i) => (
            <li key={i}>
              <div>
                <Jump {...shared} to={flow[end]} />
                <div className="muted clip">{flow.job.name}</div>
              </div>
              <Tag tone={flow.kind === "derived" ? "accent" : "neutral"}>{m.kinds[flow.kind]}</Tag>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

interface DatasetPanelProps extends Shared {
  dataset: Schemas["Dataset"];
  column?: string;
  trace?: Record<"upstream" | "downstream", Flow[]>;
  action: ReactNode;
}

export function DatasetPanel({ dataset, column, trace, action, ...shared }: DatasetPanelProps) {
  return (
    <>
      <header>
        <h2>{dataset.name}</h2>
        {dataset.connector && <Tag>{dataset.connector}</Tag>}
        {dataset.location && <code className="muted">{dataset.location}</code>}
      </header>
      <Section title={m.columns}>
        <div className="column-chips" role="group" aria-label={m.columns}>
          {dataset.columns.map((name) => (
            <button
              key={name}
              aria-pressed={name === column}
              onClick={() => shared.select(dataset.id, name === column ? null : name)}
            >
              {name}
            </button>
          ))}
        </div>
      </Section>
      {trace && <Flows {...shared} title={m.upstream} none={m.noUpstream} flows={trace.upstream} end="from" />}
      {trace && <Flows {...shared} title={m.downstream} none={m.noDownstream} flows={trace.downstream} end="to" />}
      <Group gap="xs" mt="auto">
        {dataset.tables && (
          <Button variant="default" component={Link} href={`/tables/${dataset.tables[0]}`}>
            {m.openTable}
          </Button>
        )}
        {action}
      </Group>
    </>
  );
}

export function JobPanel({ job, action, ...shared }: Shared & { job: Schemas["JobLineage"]; action: ReactNode }) {
  const datasets = (title: string, ids: string[]) =>
    ids.length > 0 && (
      <Section title={title}>
        <ul aria-label={title}>
          {ids.map((dataset) => (
            <li key={dataset}>
              <Jump {...shared} to={{ dataset }} />
            </li>
          ))}
        </ul>
      </Section>
    );
  return (
    <>
      <header>
        <h2>{job.name}</h2>
        <StateTag of={job} />
      </header>
      {job.incomplete && <Note tone="warning">{m.incomplete}</Note>}
      {datasets(m.reads, job.reads)}
      {datasets(m.writes, job.writes)}
      <Group gap="xs" mt="auto">
        <Button variant="default" component={Link} href={`/jobs/${job.id}`}>
          {m.openJob}
        </Button>
        {action}
      </Group>
    </>
  );
}
