import type { Schemas } from "../api/client";

export type Graph = Schemas["LineageGraph"];
export type Column = Schemas["DatasetColumn"];
export type Flow = Schemas["ColumnFlow"] & { job: Schemas["JobLineage"] };
type Way = "upstream" | "downstream";

export const columnKey = (c: Column): string => `${c.dataset}/${c.column ?? ""}`;

/** Walks links from a start, the nearest first, and takes each once, so that a cycle ends. */
function walk<Link>(links: Link[], start: string, near: (link: Link) => string, far: (link: Link) => string): Link[] {
  const leaving = new Map<string, Link[]>();
  for (const link of links) {
    const known = leaving.get(near(link));
    if (known) known.push(link);
    else leaving.set(near(link), [link]);
  }
  const reached = new Set([start]);
  const found: Link[] = [];
  for (const at of reached) {
    for (const link of leaving.get(at) ?? []) {
      found.push(link);
      reached.add(far(link));
    }
  }
  return found;
}

/** Lists the flows that a column comes from, or goes into, through any number of jobs. */
export function flowsOf(graph: Graph, column: Column, way: Way): Flow[] {
  const flows = graph.jobs.flatMap((job) => job.flows.map((flow) => ({ ...flow, job })));
  const from = (flow: Flow): string => columnKey(flow.from);
  const to = (flow: Flow): string => columnKey(flow.to);
  return way === "upstream" ? walk(flows, columnKey(column), to, from) : walk(flows, columnKey(column), from, to);
}

export interface Link {
  source: string;
  target: string;
}

export const linksOf = (graph: Graph): Link[] =>
  graph.jobs.flatMap((job) => [
    ...job.reads.map((source) => ({ source, target: job.id })),
    ...job.writes.map((target) => ({ source: job.id, target })),
  ]);

/** Narrows a graph to what feeds a dataset or a job, and what that feeds. */
export function around(graph: Graph, id: string): Graph {
  const links = linksOf(graph);
  const source = (link: Link): string => link.source;
  const target = (link: Link): string => link.target;
  const kept = new Set([
    id,
    ...walk(links, id, source, target).map(target),
    ...walk(links, id, target, source).map(source),
  ]);

  return {
    datasets: graph.datasets.filter((d) => kept.has(d.id)),
    jobs: graph.jobs
      .filter((job) => kept.has(job.id))
      .map((job) => ({
        ...job,
        reads: job.reads.filter((d) => kept.has(d)),
        writes: job.writes.filter((d) => kept.has(d)),
      })),
  };
}
