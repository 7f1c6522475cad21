import type { EditorView } from "@codemirror/view";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, body, type Schemas } from "../api/client";
import { underline } from "../editor/assist";
import { scriptOf, type Content } from "./drafts";
import { m } from "./messages";

const typingPause = 120;

export interface Verdict {
  result: Schemas["Validation"] | undefined;
  /** Whether the result is for the text as it is now. */
  fresh: boolean;
  error: Error | null;
  recheck: () => Promise<{ data?: Schemas["Validation"] }>;
}

/** Checks a script whenever the typing pauses, and underlines what is wrong. */
export function useValidation(content: Content, view: EditorView | undefined): Verdict {
  const [settled] = useDebouncedValue(content, typingPause);
  const request = { ...scriptOf(settled), cluster: settled.cluster };
  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: ["studio", "validation", request],
    queryFn: ({ signal }) => body(api.POST("/api/v1/validate", { body: request, signal })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const fresh = settled === content && !isPlaceholderData;

  useEffect(() => {
    if (view && fresh) underline(view, data?.diagnostics ?? [], m.replaceWith);
  }, [view, fresh, data]);

  return { result: data, fresh, error, recheck: refetch };
}
