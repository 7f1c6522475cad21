import type { EditorView } from "@codemirror/view";
import { Button, Stack, Tabs } from "@mantine/core";
import {
  IconCircleCheck,
  IconPlayerPause,
  IconPlayerPlay,
  IconPlayerStop,
  IconSitemap,
  IconTable,
} from "@tabler/icons-react";
import { lazy, Suspense, useSyncExternalStore } from "react";
import { holds, useCaller } from "../access/identity";
import { Refusal } from "../api/client";
import { m as debug } from "../debug/messages";
import { OutputView } from "../debug/OutputView";
import type { DebugRun } from "../debug/run";
import { applyFix, reveal } from "../editor/assist";
import { formatNumber } from "../i18n/format";
import {
  Diagnostics,
  Empty,
  ErrorNote,
  Failure,
  IconButton,
  Loading,
  Note,
  notifyFailure,
  Tag,
  useParam,
  type Tone,
} from "../ui";
import { toneIcons } from "../ui/bits";
import { toneOf } from "../ui/states";
import { m } from "./messages";
import type { Verdict } from "./useValidation";

const Dataflow = lazy(() => import("../debug/Dataflow"));
const never = () => () => undefined;
const tones: Partial<Record<DebugRun["state"], Tone>> = {
  running: "accent",
  finished: "success",
  failed: "danger",
  reconnecting: "warning",
};

interface Props {
  view: EditorView;
  verdict: Verdict;
  run: DebugRun | undefined;
  /** Why the last run did not start. */
  refusal: Error | null;
}

/** The panel under the editor. */
export function Dock({ view, verdict, run, refusal }: Props) {
  useSyncExternalStore(run?.subscribe ?? never, () => run?.version);
  const [asked, setPanel] = useParam("panel");
  const develops = holds(useCaller(), "developer");
  const outputs = run?.outputs ?? [];
  const problems = verdict.result?.diagnostics ?? [];
  const panels = [
    ...(outputs.length > 0 ? outputs.map((_, i) => String(i)) : ["0"]),
    ...(run ? ["dataflow"] : []),
    "problems",
  ];
  const panel = panels.includes(asked)
    ? asked
    : !run && !refusal && (problems.length > 0 || verdict.error instanceof Refusal)
      ? "problems"
      : "0";
  const output = outputs[Number(panel)];
  const silences =
    panel === "dataflow" ? [...new Set(outputs.flatMap((each) => run?.silenceOf(each)?.message ?? []))] : [];
  const order = (what: "stop" | "pause" | "resume") => void run?.order(what).catch(notifyFailure);
  return (
    <Tabs className="dock" role="region" aria-label={m.results} value={panel} onChange={setPanel}>
      <div className="dock-head">
        <Tabs.List>
          {outputs.length === 0 && (
            <Tabs.Tab value="0" leftSection={<IconTable size={14} />}>
              {m.results}
            </Tabs.Tab>
          )}
          {outputs.map(({ name, table }, i) => (
            <Tabs.Tab key={i} value={String(i)} leftSection={<IconTable size={14} />}>
              {name} <small className="muted">{formatNumber(table.length)}</small>
            </Tabs.Tab>
          ))}
          {run && (
            <Tabs.Tab value="dataflow" leftSection={<IconSitemap size={14} />}>
              {debug.dataflow}
            </Tabs.Tab>
          )}
          <Tabs.Tab value="problems">
            {m.problems} {problems.length > 0 && <small className="muted">{problems.length}</small>}
          </Tabs.Tab>
        </Tabs.List>
        <VerdictTag verdict={verdict} />
        {run && !(refusal && run.ended) && (
          <span role="status">
            <Tag dot tone={tones[run.state]}>
              {debug.states[run.state]}
            </Tag>
          </span>
        )}
        {run && !run.ended && (
          <>
            {run.state === "paused" ? (
              <IconButton icon={IconPlayerPlay} label={debug.resume} onClick={() => order("resume")} />
            ) : (
              <IconButton icon={IconPlayerPause} label={debug.pause} onClick={() => order("pause")} />
            )}
            <IconButton icon={IconPlayerStop} label={debug.stop} onClick={() => order("stop")} />
          </>
        )}
      </div>
      <Tabs.Panel value={panel} className="dock-body">
        {panel !== "problems" && (refusal || run?.error || run?.warnings[0] || silences[0]) && (
          <Stack gap={6} p={8} pb={panel === "dataflow" ? 8 : 0} className="run-notes" tabIndex={0}>
            <ErrorNote error={refusal} />
            {run?.diagnostics.length ? (
              <Diagnostics items={run.diagnostics} />
            ) : (
              run?.error && <Note tone="danger">{run.error}</Note>
            )}
            {run?.warnings.map((warning, i) => (
              <Note key={i} tone="warning">
                {warning}
              </Note>
            ))}
            {silences.map((why) => (
              <Note key={why}>
                <b>{debug.noRows}</b> — {why}
              </Note>
            ))}
          </Stack>
        )}
        <Suspense fallback={<Loading />}>
          {panel === "problems" ? (
            <Problems view={view} verdict={verdict} />
          ) : !run ? (
            !refusal && <Empty icon={IconPlayerPlay} title={m.noRun} hint={develops ? m.noRunHint : m.viewerHint} />
          ) : panel === "dataflow" ? (
            <Dataflow operators={run.operators} />
          ) : output ? (
            <OutputView
              key={`${run.id} ${panel}`}
              run={run}
              output={output}
              onReveal={(range) => reveal(view, range)}
              onShowFlow={() => setPanel("dataflow")}
            />
          ) : !run.ended ? (
            <Loading />
          ) : (
            !run.error && <Empty icon={IconTable} title={debug.noRows} hint={debug.nothingToShow} />
          )}
        </Suspense>
      </Tabs.Panel>
    </Tabs>
  );
}

function VerdictTag({ verdict: { result, error } }: { verdict: Verdict }) {
  if (error instanceof Refusal) return <Tag tone="danger">{m.errors(1)}</Tag>;
  if (!result || (result.valid && result.statements.length === 0)) return null;
  if (!result.valid)
    return (
      <Tag tone="danger">{m.errors(result.diagnostics.filter(({ severity }) => severity === "error").length)}</Tag>
    );
  return (
    <>
      <Tag>{m.valid(result.statements.length)}</Tag>
      {!result.embedded && <Tag tone="warning">{m.needsFlink}</Tag>}
    </>
  );
}

function Problems({ view, verdict: { result, fresh, error, again } }: { view: EditorView; verdict: Verdict }) {
  if (error instanceof Refusal)
    return (
      <Stack p={8}>
        <ErrorNote error={error} />
      </Stack>
    );
  if (!result) return error ? <Failure error={error} retry={again} /> : <Loading />;
  if (result.diagnostics.length === 0)
    return <Empty icon={IconCircleCheck} title={m.noProblems} hint={m.noProblemsHint} />;
  return (
    <ul className="problems" aria-label={m.problems}>
      {result.diagnostics.map((d, i) => {
        const Mark = toneIcons[toneOf(d)];
        return (
          <li key={i} data-tone={toneOf(d)}>
            <button onClick={() => reveal(view, d)}>
              <Mark size={15} />{" "}
              <code className="muted">
                {d.line}:{d.column}
              </code>{" "}
              <span>
                {d.message} {d.hint && <span className="muted">— {d.hint}</span>}
              </span>
            </button>
            {d.fix && (
              <Button
                size="compact-xs"
                variant="default"
                disabled={!fresh}
                title={m.replaceWith(d.fix.text)}
                onClick={() => applyFix(view, d.fix!)}
              >
                {m.fix}
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
