import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import { flinkSQL } from "../editor/language";
import { Note } from "./bits";
import { common } from "./messages";

const basics = (label: string): Extension => [
  lineNumbers(),
  flinkSQL,
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
];

interface ViewProps {
  label: string;
  maxHeight?: number | string;
}

/** SQL to read. A given line is marked as the place of an error, and scrolled to. */
export function SqlView({ sql, line, label, maxHeight = 480 }: ViewProps & { sql: string; line?: number }) {
  const host = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const doc = EditorState.create({ doc: sql }).doc;
    const at = line && line <= doc.lines ? doc.line(line).from : undefined;
    const errorLine = Decoration.set(at === undefined ? [] : Decoration.line({ class: "error-line" }).range(at));
    const view = new EditorView({
      parent: host.current!,
      doc,
      scrollTo: at === undefined ? undefined : EditorView.scrollIntoView(at, { yMargin: 60 }),
      extensions: [basics(label), EditorState.readOnly.of(true), EditorView.decorations.of(errorLine)],
    });
    return () => view.destroy();
  }, [sql, line, label]);

  return <div className="code frame" style={{ maxHeight }} ref={host} />;
}

export function DiffView({ before, after, label, maxHeight = 480 }: ViewProps & { before: string; after: string }) {
  const host = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (!host.current) return;
    const view = new EditorView({
      parent: host.current,
      doc: after,
      extensions: [
        basics(label),
        EditorState.readOnly.of(true),
        EditorState.phrases.of({ "$ unchanged lines": common.unchanged }),
        unifiedMergeView({ original: before, mergeControls: false, collapseUnchanged: { margin: 3 } }),
      ],
    });
    return () => view.destroy();
  }, [before, after, label]);

  return before === after ? (
    <Note>{common.noChanges}</Note>
  ) : (
    <div className="code frame" style={{ maxHeight }} ref={host} />
  );
}

interface CodeFieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  height?: number | string;
}

/** A small editor for a form. */
export function CodeField({ label, value, onChange, height = 220 }: CodeFieldProps) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const current = useEffectEvent(() => ({ value, onChange }));

  useEffect(() => {
    const view = new EditorView({
      parent: host.current!,
      doc: current().value,
      extensions: [
        basics(label),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          const text = state.doc.toString();
          if (text !== current().value) current().onChange(text);
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label]);

  useEffect(() => {
    const view = editor.current!;
    if (view.state.doc.toString() !== value) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
    }
  }, [value]);

  return <div className="code frame" style={{ height }} ref={host} />;
}
