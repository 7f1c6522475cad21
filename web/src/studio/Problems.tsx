import type { EditorView } from "@codemirror/view";
import type { Diagnostic } from "../api/client";
import { applyFix, reveal } from "../editor/assist";

export function Problems({ view, diagnostics }: { view: EditorView; diagnostics: Diagnostic[] }) {
  return diagnostics.length > 0 && (
    <ul className="problems" aria-label="Problems">
      {diagnostics.map((d, i) => (
        <li key={i} className={`note ${d.severity}`}>
          <button className="link" onClick={() => reveal(view, d)}>{d.line}:{d.column}</button> {d.message} <span className="hint">{d.hint}</span>{" "}
          {d.fix && <button onClick={() => applyFix(view, d.fix!)}>Fix</button>}
        </li>
      ))}
    </ul>
  );
}
