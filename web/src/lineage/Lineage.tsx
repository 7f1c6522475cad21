import "./lineage.css";
import { Button, Select } from "@mantine/core";
import { IconPointer, IconRoute, IconSearch } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { m as jobWords } from "../jobs/messages";
import { stateTones } from "../jobs/StateTag";
import { Empty, Loaded, Note, Page, useParam } from "../ui";
import { Graph as GraphView, type GraphNode } from "../ui/Graph";
import { DatasetPanel, JobPanel } from "./panels";
import { m } from "./messages";
import { around, flowsOf, linksOf, type Column, type Graph } from "./trace";

export default function Lineage() {
  const graph = useQuery({ queryKey: ["lineage"], queryFn: () => body(api.GET("/api/v1/lineage")) });
  const [focus, setFocus] = useParam("focus");
  const [, select] = useParam("node");

  const choices = (list: { id: string; name: string }[] = []) =>
    list.map(({ id, name }) => ({ value: id, label: name }));

  return (
    <Page
      title={m.lineage}
      description={m.about}
      actions={
        <>
          {focus && (
            <Button variant="default" onClick={() => setFocus(null)}>
              {m.everything}
            </Button>
          )}
          <Select
            w={240}
            searchable
            aria-label={m.find}
            placeholder={m.find}
            leftSection={<IconSearch size={14} />}
            value={null}
            limit={50}
            onChange={(id) => {
              setFocus(id);
              select(null);
            }}
            data={[
              { group: m.tables, items: choices(graph.data?.datasets) },
              { group: m.jobs, items: choices(graph.data?.jobs) },
            ]}
          />
        </>
      }
    >
      <Loaded query={graph}>
        {(all) =>
          all.jobs.length > 0 ? (
            <Explorer all={all} />
          ) : (
            <div className="frame">
              <Empty icon={IconRoute} title={m.none} hint={m.noneHint} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

// The style sheet knows a job's card by its id.
const jobPrefix = "job:";
const card = (graph: Graph, id: string): string => (graph.jobs.some((job) => job.id === id) ? jobPrefix + id : id);

/** The graph's cards. Those of the tables that a column passes through list its columns there. */
function nodesOf(graph: Graph, traced: Column[]): GraphNode[] {
  return [
    ...graph.datasets.map(({ id, name, connector }): GraphNode => {
      const columns = new Set(traced.filter((c) => c.dataset === id && c.column).map((c) => c.column!));
      return {
        id,
        title: name,
        detail: connector,
        facts: [...columns].map((column) => [`▸ ${column}`, ""]),
        tone: columns.size > 0 ? "accent" : "neutral",
      };
    }),
    ...graph.jobs.map(({ id, name, state }) => ({
      id: card(graph, id),
      title: name,
      detail: `${m.job} · ${jobWords.states[state]}`,
      tone: stateTones[state],
    })),
  ];
}

function Explorer({ all }: { all: Graph }) {
  const [focus, setFocus] = useParam("focus");
  const focusedJob = all.jobs.find(({ id }) => id === focus);
  const focusedDataset = all.datasets.find(({ id, tables }) => id === focus || tables?.includes(focus));
  const centre = (focusedJob ?? focusedDataset)?.id;
  const [selected, setSelected] = useParam("node", centre);
  const [column, setColumn] = useParam("column");

  const select = (id: string, column: string | null = null) => {
    setSelected(id);
    setColumn(column);
  };

  const graph = centre ? around(all, centre) : all;
  const dataset = all.datasets.find(({ id }) => id === selected);
  const job = all.jobs.find(({ id }) => id === selected);
  const start = dataset?.columns.includes(column) ? { dataset: dataset.id, column } : undefined;
  const trace = start && { upstream: flowsOf(all, start, "upstream"), downstream: flowsOf(all, start, "downstream") };
  const traced = trace
    ? [start, ...trace.upstream.map(({ from }) => from), ...trace.downstream.map(({ to }) => to)]
    : [];
  const focusButton = selected !== centre && (
    <Button variant="default" onClick={() => setFocus(selected)}>
      {m.onlyThis}
    </Button>
  );

  return (
    <>
      {focus && !centre && <Note>{m.notUsed}</Note>}
      <div className="frame lineage">
        <GraphView
          label={m.lineage}
          height="100%"
          cardWidth={156}
          nodes={nodesOf(graph, traced)}
          edges={linksOf(graph).map(({ source, target }) => ({ from: card(graph, source), to: card(graph, target) }))}
          selected={card(graph, selected)}
          onSelect={(id) => select(id.replace(jobPrefix, ""))}
        />
        <aside aria-label={dataset?.name ?? job?.name ?? m.choose}>
          {dataset && (
            <DatasetPanel
              graph={all}
              dataset={dataset}
              column={start?.column}
              trace={trace}
              select={select}
              action={focusButton}
            />
          )}
          {job && <JobPanel graph={all} job={job} select={select} action={focusButton} />}
          {!dataset && !job && <Empty icon={IconPointer} title={m.choose} hint={m.chooseHint} />}
        </aside>
      </div>
    </>
  );
}
