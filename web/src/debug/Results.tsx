import { useMutation } from "@tanstack/react-query";
import { useState, useSyncExternalStore } from "react";
import { Grid } from "./Grid";
import type { DebugRun } from "./run";

export function Results({ run }: { run: DebugRun }) {
  useSyncExternalStore(run.subscribe, () => run.version);
  const [chosen, choose] = useState(0);
  const [changelog, setChangelog] = useState(false);
  const stop = useMutation({ mutationFn: () => run.stop() });
  const output = run.outputs[chosen];
  return (
    <section className="results" aria-label="Results">
      <div className="bar">
        <div role="tablist">
          {run.outputs.map(({ name, table }, i) => (
            <button role="tab" key={i} aria-selected={i === chosen} onClick={() => choose(i)}>
              {name} <small>{table.length.toLocaleString()}</small>
            </button>
          ))}
        </div>
        <label>
          <input type="checkbox" checked={changelog} onChange={(event) => setChangelog(event.target.checked)} /> Changelog
        </label>
        <span role="status" className={`end ${run.state}`}>{stop.error?.message ?? run.status}</span>
        {run.state === "running" && <button onClick={() => stop.mutate()}>Stop</button>}
      </div>
      {run.diagnostics.map((d, i) => <p className="note error" key={i}>Line {d.line}: {d.message} {d.hint}</p>)}
      {run.warnings.map((warning, i) => <p className="note warning" key={i}>{warning}</p>)}
      {output && <Grid key={chosen} output={output} changelog={changelog} />}
      {!output && run.state === "done" && <p className="note">The script has no query or INSERT, so there is nothing to show.</p>}
    </section>
  );
}
