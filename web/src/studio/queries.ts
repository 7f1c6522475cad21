import { queryOptions } from "@tanstack/react-query";
import { api, body, type Schemas } from "../api/client";
import { readAll } from "../api/queries";

const page = (cursor?: string) => ({ params: { query: { cursor, limit: 1000 } } });

export const scriptsQuery = queryOptions({
  queryKey: ["studio", "scripts"],
  queryFn: () => readAll((cursor) => body(api.GET("/api/v1/scripts", page(cursor)))),
});
export const jobsQuery = queryOptions({
  queryKey: ["studio", "jobs"],
  queryFn: () => readAll((cursor) => body(api.GET("/api/v1/jobs", page(cursor)))),
});
export const jarsQuery = queryOptions({
  queryKey: ["studio", "jars"],
  queryFn: () => readAll((cursor) => body(api.GET("/api/v1/jars", page(cursor)))),
});

export const readScript = (id: string, version?: number): Promise<Schemas["SavedScript"]> =>
  body(api.GET("/api/v1/scripts/{id}", { params: { path: { id }, query: { version } } }));

/** Reads a job with the version that it is at. */
export async function readJob(id: string): Promise<{ job: Schemas["Job"]; version: Schemas["Version"] }> {
  const job = await body(api.GET("/api/v1/jobs/{id}", { params: { path: { id } } }));
  const versions = await readAll((cursor) =>
    body(api.GET("/api/v1/jobs/{id}/versions", { params: { path: { id }, query: { cursor } } })),
  );
  return { job, version: versions.find(({ number }) => number === job.version)! };
}
