import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  completionKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyField, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  hoverTooltip,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Script } from "../api/client";
import { messages } from "../i18n";
import { complete, describe } from "./assist";
import { flinkSQL } from "./language";
import { hasSelection } from "./selection";

// Enter always starts a new line, and Tab takes a completion or else leaves the editor.
const completionKeys = [
  ...completionKeymap.filter((binding) => binding.key !== "Enter"),
  { key: "Tab", run: acceptCompletion },
];
// Mod-Enter is the page's, for running.
const editingKeys = defaultKeymap.filter((binding) => binding.key !== "Mod-Enter");

const phrases = messages<Record<string, string>>(
  {},
  {
    Find: "查找",
    Replace: "替换",
    next: "下一个",
    previous: "上一个",
    all: "全部",
    "match case": "区分大小写",
    regexp: "正则",
    "by word": "全词",
    replace: "替换",
    "replace all": "全部替换",
    close: "关闭",
    Completions: "补全",
    Diagnostics: "问题",
    "No diagnostics": "没有问题",
  },
);

/** The selection and the undo history of editors that are out of sight. */
const hiddenEditors = new Map<string, unknown>();
const fields = { history: historyField };

export function forgetEditor(id: string): void {
  hiddenEditors.delete(id);
}

interface Props {
  id: string;
  label: string;
  hint: string;
  script: Script;
  onReady: (view: EditorView) => void;
  onChange: (text: string) => void;
  onSelect: (any: boolean) => void;
}

export function Editor(props: Props) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const current = useEffectEvent(() => props);

  useEffect(() => {
    const { id, label, hint, script } = current();
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      highlightActiveLineGutter(),
      highlightSelectionMatches({ minSelectionLength: 2 }),
      bracketMatching(),
      closeBrackets(),
      flinkSQL,
      placeholder(hint),
      autocompletion({ defaultKeymap: false, override: [(context) => complete(context, current().script)] }),
      hoverTooltip(
        (view, offset, side) => describe(view, side < 0 ? Math.max(offset - 1, 0) : offset, current().script),
        { hideOnChange: true },
      ),
      keymap.of([
        ...completionKeys,
        ...closeBracketsKeymap,
        ...editingKeys,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorState.phrases.of(phrases),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) current().onChange(state.doc.toString());
        if (docChanged || selectionSet) current().onSelect(hasSelection(state));
      }),
    ];
    const state = hiddenEditors.has(id)
      ? EditorState.fromJSON(hiddenEditors.get(id), { extensions }, fields)
      : EditorState.create({ doc: script.sql, extensions });
    const view = new EditorView({
      parent: host.current!,
      state,
      scrollTo: EditorView.scrollIntoView(state.selection.main.head),
    });
    editor.current = view;
    current().onReady(view);
    current().onSelect(hasSelection(state));
    if (script.sql === "") view.focus();

    return () => {
      hiddenEditors.set(id, view.state.toJSON(fields));
      view.destroy();
    };
  }, []);

  const { sql } = props.script;

  useEffect(() => {
    const view = editor.current!;
    if (view.state.doc.toString() !== sql) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: sql }, selection: { anchor: 0 } });
    }
  }, [sql]);

  return <div className="code" ref={host} />;
}
