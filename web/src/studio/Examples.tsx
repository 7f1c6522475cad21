import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";

export function Examples({ onOpen }: { onOpen: (name: string) => void }) {
  const { data } = useQuery({ queryKey: ["examples"], queryFn: () => body(api.GET("/api/v1/examples")), staleTime: Infinity });
  return (
    <select aria-label="Open an example" value="" onChange={(event) => onOpen(event.target.value)}>
      <option value="" disabled>Open an example…</option>
      {data?.items.map(({ name, title }) => <option key={name} value={name}>{title}</option>)}
    </select>
  );
}
