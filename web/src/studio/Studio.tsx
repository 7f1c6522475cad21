import type { EditorView } from "@codemirror/view";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Refusal } from "../api/client";
import { Results } from "../debug/Results";
import type { DebugRun } from "../debug/run";
import { complete, replaceAll, underline } from "../editor/assist";
import { Editor } from "../editor/Editor";
import * as actions from "./actions";
import { useDraft } from "./draft";
import { Examples } from "./Examples";
import { Problems } from "./Problems";
import { variableNames, Variables } from "./Variables";

function failure(error: Error): actions.Outcome {
  return { failed: true, message: error.message, diagnostics: error instanceof Refusal ? error.diagnostics : [] };
}

export function Studio({ hidden }: { hidden: boolean }) {
  const [view, setView] = useState<EditorView>();
  const [sql, setSQL] = useDraft("script");
  const [jobName, setJobName] = useDraft("jobName");
  const [variables, setVariables] = useState<Record<string, string>>({});
  const [outcome, setOutcome] = useState<actions.Outcome>({});
  const [run, setRun] = useState<DebugRun>();
  const script = { sql, variables };

  const { mutate: perform, isPending } = useMutation({
    mutationFn: async (action: () => Promise<actions.Outcome>) => {
      const before = view?.state.doc;
      const result = await action().catch(failure);
      if (result.run) setRun(result.run);
      // Positions and rewrites belong to the text that was sent.
      if (view?.state.doc !== before) return setOutcome(result.jobId ? result : {});
      if (view && result.sql !== undefined) replaceAll(view, result.sql);
      setOutcome(result);
    },
  });
  useEffect(() => view && underline(view, outcome.diagnostics ?? []), [view, outcome]);
  useEffect(() => () => run?.abandon(), [run]);

  const idle = !isPending && sql.trim() !== "";
  const debug = () => idle && perform(() => actions.debug(script));
  const edited = (text: string) => {
    setSQL(text);
    setOutcome({});
  };
  return (
    <main className="studio" hidden={hidden}>
      <div className="bar">
        <Examples onOpen={(name) => perform(() => actions.openExample(name))} />
        <button disabled={!idle} onClick={() => perform(() => actions.validate(script))}>Validate</button>
        <button disabled={!idle} onClick={debug} className="primary" title="Ctrl+Enter">Debug</button>
        <button disabled={!idle} onClick={() => perform(() => actions.format(script))}>Format</button>
        <button disabled={!idle} onClick={() => perform(() => actions.saveToCatalog(script))}>Save to catalog</button>
        <input className="end" aria-label="Job name" placeholder="Job name" value={jobName} onChange={(event) => setJobName(event.target.value)} />
        <button disabled={!idle} onClick={() => perform(() => actions.submit(script, jobName))}>Submit</button>
      </div>
      <Variables names={variableNames(sql)} values={variables} onChange={setVariables} />
      <Editor initial={sql} onReady={setView} onChange={edited} onRun={debug} complete={(context) => complete(context, variables)} />
      <div role="alert">
        {outcome.message && (
          <p className={`note ${outcome.failed ? "error" : "success"}`}>
            {outcome.message} {outcome.jobId && <a href={`#jobs/${outcome.jobId}`}>Open the job</a>}
          </p>
        )}
      </div>
      {view && <Problems view={view} diagnostics={outcome.diagnostics ?? []} />}
      {run && <Results key={run.id} run={run} />}
    </main>
  );
}
