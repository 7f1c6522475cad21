import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body, type Script } from "../api/client";
import { Note } from "./bits";
import { Diagnostics, ErrorNote } from "./states";

/** What validation says of a form's script as it changes. `expected` is the code of a warning to leave out. */
export function Verdict({ script, valid, expected }: { script: Script; valid: string; expected?: string }) {
  const [settled] = useDebouncedValue(JSON.stringify(script), 150);
  const { data, error } = useQuery({
    queryKey: ["verdict", settled],
    queryFn: () => body(api.POST("/api/v1/validate", { body: JSON.parse(settled) as Script })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const found = data?.diagnostics.filter(({ code }) => code !== expected);
  if (!found) return <ErrorNote error={error} />;
  if (found.length > 0) return <Diagnostics items={found} />;
  return <Note tone="success">{valid}</Note>;
}
