import { QueryClient, useInfiniteQuery, type QueryKey } from "@tanstack/react-query";
import { Unreachable } from "./client";

export const queries = new QueryClient({
  defaultOptions: {
    // A query that got no answer waits for the connection; a refusal is shown at once.
    queries: { retry: (failures, error) => error instanceof Unreachable && failures < 3, retryDelay: 200 },
    // A change is never sent later than it was asked for.
    mutations: { networkMode: "always" },
  },
});

/** Reloads the queries whose keys start so. */
export function refresh(...queryKey: QueryKey): Promise<void> {
  return queries.invalidateQueries({ queryKey });
}

/** What a table needs of a query. */
export interface Rows<T> {
  data: T[] | undefined;
  error: Error | null;
  refetch: () => unknown;
  hasNextPage?: boolean;
  isFetchingNextPage?: boolean;
  fetchNextPage?: () => unknown;
}

/** Reads one of the API's lists, a page at a time. */
export function usePaged<T>(
  queryKey: QueryKey,
  read: (cursor?: string) => Promise<{ items: T[]; next?: string }>,
  options: { refetchInterval?: number | false; enabled?: boolean } = {},
): Rows<T> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => read(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next || undefined,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    ...options,
  });
}

/** Reads one of the API's lists to its end. */
export async function readAll<T>(read: (cursor?: string) => Promise<{ items: T[]; next?: string }>): Promise<T[]> {
  const all: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    all.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return all;
}
