import { useMutation, useQuery, type UseMutationResult, type UseQueryResult } from "@tanstack/react-query";
import { api, body, type Schemas } from "../api/client";
import { queries } from "../api/queries";

export type Table = Schemas["SavedTable"] & {
  definition: Schemas["Definition"];
};

export type Connectors = Schemas["Connectors"];

export function useTable(id: string): UseQueryResult<Table> {
  return useQuery({
    queryKey: ["tables", id],
    gcTime: 0, // A form must not start from an old definition.
    queryFn: async () => {
      const saved = await body(api.GET("/api/v1/tables/{id}", { params: { path: { id } } }));
      const path = { catalog: saved.catalog, database: saved.database, table: saved.name };
      const definition = await body(
        api.GET("/api/v1/catalogs/{catalog}/databases/{database}/tables/{table}", { params: { path } }),
      );
      return { ...saved, definition };
    },
  });
}

export function useConnectors(): UseQueryResult<Connectors> {
  return useQuery({
    queryKey: ["connectors"],
    queryFn: () => body(api.GET("/api/v1/connectors")),
    staleTime: Infinity,
  });
}

export function useConnectionTest(): UseMutationResult<Schemas["Connection"], Error, Schemas["TableRef"]> {
  return useMutation({
    mutationFn: (table: Schemas["TableRef"]) => body(api.POST("/api/v1/connections/test", { body: table })),
  });
}

/** A change of the catalog may show anywhere, so everything is read again when it is next needed. */
export const catalogChanged = (): Promise<void> => queries.invalidateQueries({ refetchType: "none" });
