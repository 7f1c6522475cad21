import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh, usePaged, type Rows } from "../api/queries";

export type Job = Schemas["Job"];
export type Run = Schemas["Run"];
export type Version = Schemas["Version"];
export type State = Job["state"];

/** How often a live view asks again, in milliseconds. */
export const pollInterval = 1500;

export const isLive = (state: State): boolean => ["pending", "running", "restarting", "unreachable"].includes(state);

export const byId = (id: string) => ({ params: { path: { id } } });

const pageOf = (id: string, cursor?: string) => ({ params: { path: { id }, query: { cursor } } });

export const refreshJobs = (): Promise<void> => refresh("jobs");

export function useJob(id: string): UseQueryResult<Job> {
  return useQuery({
    queryKey: ["jobs", id],
    queryFn: () => body(api.GET("/api/v1/jobs/{id}", byId(id))),
    refetchInterval: pollInterval,
  });
}

export function useRun(id: string | undefined): UseQueryResult<Run> {
  return useQuery({
    queryKey: ["jobs", "run", id],
    queryFn: () => body(api.GET("/api/v1/runs/{id}", byId(id!))),
    enabled: !!id,
    refetchInterval: pollInterval,
  });
}

export function useDetails(run: string | undefined): UseQueryResult<Schemas["Details"]> {
  return useQuery({
    queryKey: ["jobs", "details", run],
    queryFn: () => body(api.GET("/api/v1/runs/{id}/details", byId(run!))),
    enabled: !!run,
    refetchInterval: pollInterval,
  });
}

/** Reads all versions, the oldest first. */
export function useVersions(job: Job): UseQueryResult<Version[]> {
  return useQuery({
    queryKey: ["jobs", job.id, "versions", job.version],
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/jobs/{id}/versions", pageOf(job.id, cursor)))),
  });
}

export function useSavepoints(job: Job): Rows<Schemas["Savepoint"]> {
  return usePaged(
    ["jobs", job.id, "savepoints"],
    (cursor) => body(api.GET("/api/v1/jobs/{id}/savepoints", pageOf(job.id, cursor))),
    { refetchInterval: pollInterval },
  );
}

export function useEvents(job: Job): Rows<Schemas["Event"]> {
  return usePaged(
    ["jobs", job.id, "events"],
    (cursor) => body(api.GET("/api/v1/jobs/{id}/events", pageOf(job.id, cursor))),
    { refetchInterval: pollInterval },
  );
}

export function useRuns(job: Job): Rows<Run> {
  return usePaged(
    ["jobs", job.id, "runs"],
    (cursor) => body(api.GET("/api/v1/jobs/{id}/runs", pageOf(job.id, cursor))),
    { refetchInterval: pollInterval },
  );
}
