import { useSearchParams } from "wouter";

/** State that lives in the address's query, so that the view can be shared. */
export function useParam(name: string, fallback = ""): [string, (value: string | null) => void] {
  const [params, setParams] = useSearchParams();

  const set = (value: string | null) => {
    const next = new URLSearchParams(location.search);
    if (value === null || value === fallback) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };

  return [params.get(name) ?? fallback, set];
}
