import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import { api, body, type Diagnostic, type Script } from "../api/client";
import { cursorOf, spanOf } from "./positions";

export function underline(view: EditorView, diagnostics: Diagnostic[]): void {
  const marks = diagnostics.map((d) => ({
    ...spanOf(view.state.doc, d),
    severity: d.severity === "error" || d.severity === "warning" ? d.severity : ("info" as const),
    message: d.hint ? `${d.message}\n${d.hint}` : d.message,
  } as const));
  view.dispatch(setDiagnostics(view.state, marks));
}

export function reveal(view: EditorView, diagnostic: Diagnostic): void {
  const { from, to } = spanOf(view.state.doc, diagnostic);
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

export function applyFix(view: EditorView, fix: NonNullable<Diagnostic["fix"]>): void {
  view.dispatch({ changes: { ...spanOf(view.state.doc, fix), insert: fix.text } });
  view.focus();
}

export function replaceAll(view: EditorView, text: string): void {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, selection: { anchor: 0 }, scrollIntoView: true });
}

export async function complete(context: CompletionContext, variables: Script["variables"]): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[\w.]/)) return null;
  const { doc } = context.state;
  const request = { sql: doc.toString(), variables, ...cursorOf(doc, context.pos) };
  const found = await body(api.POST("/api/v1/complete", { body: request })).catch(() => null);
  return found && {
    ...spanOf(doc, found.replace),
    filter: false,
    options: found.items.map((item) => ({ label: item.label, apply: item.text, detail: item.detail, info: item.doc })),
  };
}
