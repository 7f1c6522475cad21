import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, body, type Schemas } from "../api/client";
import { readAll } from "../api/queries";

export type Cluster = Schemas["Cluster"];
export type Kind = NonNullable<Schemas["NewCluster"]["type"]>;

/** Each reading asks the clusters themselves how they are. */
export const healthPollInterval = 10_000;

export const byName = (name: string) => ({ params: { path: { name } } });

export function useClusters(refetchInterval?: number): UseQueryResult<Cluster[]> {
  return useQuery({
    queryKey: ["clusters", "all"],
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/clusters", { params: { query: { cursor } } }))),
    refetchInterval,
  });
}
