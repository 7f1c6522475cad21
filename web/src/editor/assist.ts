import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic as EditorDiagnostic, setDiagnostics } from "@codemirror/lint";
import type { EditorView, Tooltip } from "@codemirror/view";
import { api, body, type Diagnostic, type Schemas, type Script } from "../api/client";
import { cursorOf, spanOf } from "./positions";

export function underline(view: EditorView, diagnostics: Diagnostic[], nameFix: (text: string) => string): void {
  const { doc } = view.state;
  const marks = diagnostics.map((diagnostic): EditorDiagnostic => {
    const { severity, message, hint, fix } = diagnostic;

    const apply = () => {
      // A fix's place is only right in the text that was checked.
      if (fix && view.state.doc.eq(doc)) applyFix(view, fix);
    };

    return {
      ...spanOf(doc, diagnostic),
      severity: severity === "error" || severity === "warning" ? severity : "info",
      message: hint ? `${message}\n${hint}` : message,
      actions: fix && [{ name: nameFix(fix.text), apply }],
    };
  });
  view.dispatch(setDiagnostics(view.state, marks));
}

export function reveal(view: EditorView, range: Schemas["DiagRange"]): void {
  const { from, to } = spanOf(view.state.doc, range);
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

export function applyFix(view: EditorView, fix: NonNullable<Diagnostic["fix"]>): void {
  const { from, to } = spanOf(view.state.doc, fix);
  view.dispatch({ changes: { from, to, insert: fix.text }, selection: { anchor: from + fix.text.length } });
  view.focus();
}

export async function complete(context: CompletionContext, script: Script): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[\w.']/)) return null;
  const { doc } = context.state;
  const request = { ...script, sql: doc.toString(), ...cursorOf(doc, context.pos) };
  const found = await body(api.POST("/api/v1/complete", { body: request })).catch(() => null);
  if (!found) return null;

  const options = found.items.map((item) => ({
    label: item.label,
    apply: item.text,
    detail: item.detail,
    info: item.doc,
    type: item.kind,
  }));
  return { ...spanOf(doc, found.replace), filter: false, options };
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export async function describe(
  { state: { doc } }: EditorView,
  offset: number,
  script: Script,
): Promise<Tooltip | null> {
  const request = { ...script, sql: doc.toString(), ...cursorOf(doc, offset) };
  const found = await body(api.POST("/api/v1/hover", { body: request })).catch(() => null);
  if (!found?.item) return null;
  const { item, columns = [] } = found;

  const typed = (name: string, type = "") =>
    element("div", "mono", element("b", "", name), " ", element("span", "tok-typeName", type));

  const heading = item.kind === "function" ? typed(item.detail || item.label) : typed(item.label, item.detail);
  const dom = element(
    "div",
    "hover-card",
    heading,
    ...(item.doc ? [element("p", "", item.doc)] : []),
    ...columns.map(({ name, type }) => element("div", "mono member", name, element("span", "muted", type))),
  );
  const { from, to } = spanOf(doc, found.range);
  return { pos: from, end: to, create: () => ({ dom }) };
}
