import type { EditorState } from "@codemirror/state";
import { api, body, type Schemas } from "../api/client";
import { inputsOf } from "../debug/inputs";
import { DebugRun } from "../debug/run";
import { hasSelection, isolate } from "../editor/selection";
import { scriptOf, type Draft } from "./drafts";

/** Each tab's latest run, which goes on while another tab or page is shown. */
export const runs = new Map<string, DebugRun>();

/** The tabs that run as soon as they are shown. */
export const runOnOpen = new Set<string>();

export function endRun(key: string): void {
  runs.get(key)?.abandon();
  runs.delete(key);
}

/** With an editor's state, the request is for its selection, if it has one. */
export async function debugRequest(draft: Draft, editor?: EditorState): Promise<Schemas["DebugRequest"]> {
  const script = scriptOf(draft.content);
  const outline = () => body(api.POST("/api/v1/outline", { body: script }));
  const partial = editor && hasSelection(editor);
  if (partial) {
    const { from, to } = editor.selection.main;
    const { statements } = await outline();
    script.sql = isolate(editor.doc, from, to, statements);
  }

  let inputs: Schemas["DebugRequest"]["inputs"];
  if (Object.keys(draft.inputs).length > 0) {
    const { sources } = await outline();
    inputs = inputsOf(sources, draft.inputs);
  }

  return {
    ...script,
    inputs,
    watch: partial ? undefined : draft.watch,
    cluster: draft.debugOnCluster ? draft.content.cluster : undefined,
  };
}

export async function startRun(draft: Draft, editor?: EditorState): Promise<DebugRun> {
  const request = await debugRequest(draft, editor);
  endRun(draft.key);
  const run = new DebugRun(await body(api.POST("/api/v1/debug", { body: request })));
  runs.set(draft.key, run);
  return run;
}
