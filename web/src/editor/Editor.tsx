import { acceptCompletion, autocompletion, completionKeymap, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { MySQL, SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

const flinkSQL = SQLDialect.define({
  keywords: `${MySQL.spec.keywords} watermark metadata virtual descriptor partition over qualify match_recognize`,
  types: `${MySQL.spec.types} string bytes array map multiset timestamp_ltz`,
  identifierQuotes: "`",
});

// Enter always starts a new line, and Tab takes a completion.
const completionKeys = [...completionKeymap.filter((binding) => binding.key !== "Enter"), { key: "Tab", run: acceptCompletion }];

interface Props {
  initial: string;
  onReady: (view: EditorView) => void;
  onChange: (text: string) => void;
  onRun: () => void;
  complete: CompletionSource;
}

export function Editor(props: Props) {
  const host = useRef<HTMLDivElement>(null);
  const current = useEffectEvent(() => props);
  useEffect(() => {
    const view = new EditorView({
      parent: host.current!,
      doc: current().initial,
      extensions: [
        lineNumbers(),
        lintGutter(),
        history(),
        highlightActiveLine(),
        bracketMatching(),
        flinkSQL.language,
        syntaxHighlighting(classHighlighter),
        placeholder("Write Flink SQL, or open an example."),
        autocompletion({ defaultKeymap: false, icons: false, override: [(context) => current().complete(context)] }),
        keymap.of([{ key: "Mod-Enter", run: () => (current().onRun(), true) }, ...completionKeys, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorView.contentAttributes.of({ "aria-label": "SQL script" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) current().onChange(update.state.doc.toString());
        }),
      ],
    });
    current().onReady(view);
    return () => view.destroy();
  }, []);
  return <div className="editor" ref={host} />;
}
