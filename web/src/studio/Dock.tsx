import type { EditorView } from "@codemirror/view";
import { Stack, Tabs } from "@mantine/core";
import { IconPlayerPause, IconPlayerPlay, IconPlayerStop, IconSitemap, IconTable } from "@tabler/icons-react";
import { lazy, Suspense, useSyncExternalStore } from "react";
import { holds, useCaller } from "../access/identity";
import { ApiError } from "../api/client";
import { m as debug } from "../debug/messages";
import { OutputView } from "../debug/OutputView";
import type { Command, DebugRun } from "../debug/run";
import { reveal } from "../editor/assist";
import { formatNumber } from "../i18n/format";
import {
  Diagnostics,
  Empty,
  ErrorNote,
  IconButton,
  Loading,
  Note,
  notifyFailure,
  Tag,
  useParam,
  type Tone,
} from "../ui";
import { m } from "./messages";
import { Problems, VerdictTag } from "./Problems";
import type { Verdict } from "./useValidation";

const Dataflow = lazy(() => import("../debug/Dataflow"));
const subscribeToNothing = () => () => undefined;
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
  startError: Error | null;
}

/** The panel under the editor. */
export function Dock(props: Props) {
  const { verdict, run, startError } = props;
  useSyncExternalStore(run?.subscribe ?? subscribeToNothing, () => run?.version);
  const [asked, setPanel] = useParam("panel");
  const outputs = run?.outputs ?? [];
  const problems = verdict.result?.diagnostics ?? [];
  const panel = panelToShow(asked, props);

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
        {run && !(startError && run.ended) && (
          <span role="status">
            <Tag dot tone={tones[run.state]}>
              {debug.states[run.state]}
            </Tag>
          </span>
        )}
        {run && !run.ended && <RunControls run={run} />}
      </div>
      <Tabs.Panel value={panel} className="dock-body">
        {panel !== "problems" && <RunNotes run={run} startError={startError} panel={panel} />}
        <Suspense fallback={<Loading />}>
          <PanelContent {...props} panel={panel} onShowFlow={() => setPanel("dataflow")} />
        </Suspense>
      </Tabs.Panel>
    </Tabs>
  );
}

/** A panel is "problems", "dataflow", or the index of an output. The first output's is there before any run. */
function panelToShow(asked: string, { verdict, run, startError }: Props): string {
  const panels = ["0", "problems"];
  if (run) panels.push("dataflow", ...run.outputs.map((_, i) => String(i)));
  if (panels.includes(asked)) return asked;

  const hasProblems = Boolean(verdict.result?.diagnostics.length) || verdict.error instanceof ApiError;
  return hasProblems && !run && !startError ? "problems" : "0";
}

function RunControls({ run }: { run: DebugRun }) {
  const send = (command: Command) => void run.send(command).catch(notifyFailure);
  return (
    <>
      {run.state === "paused" ? (
        <IconButton icon={IconPlayerPlay} label={debug.resume} onClick={() => send("resume")} />
      ) : (
        <IconButton icon={IconPlayerPause} label={debug.pause} onClick={() => send("pause")} />
      )}
      <IconButton icon={IconPlayerStop} label={debug.stop} onClick={() => send("stop")} />
    </>
  );
}

/** A run's errors and warnings. Above the dataflow, it also says why outputs are empty. */
function RunNotes({ run, startError, panel }: Pick<Props, "run" | "startError"> & { panel: string }) {
  const { error = "", diagnostics = [], warnings = [], outputs = [] } = run ?? {};
  const onDataflow = panel === "dataflow";
  const emptyReasons = onDataflow ? outputs.flatMap((output) => run?.whyEmpty(output)?.message ?? []) : [];
  if (!startError && !error && warnings.length === 0 && emptyReasons.length === 0) return null;

  return (
    <Stack gap={6} p={8} pb={onDataflow ? 8 : 0} className="run-notes" tabIndex={0}>
      <ErrorNote error={startError} />
      <Diagnostics items={diagnostics} />
      {error && diagnostics.length === 0 && <Note tone="danger">{error}</Note>}
      {warnings.map((warning, i) => (
        <Note key={i} tone="warning">
          {warning}
        </Note>
      ))}
      {[...new Set(emptyReasons)].map((reason) => (
        <Note key={reason}>
          <b>{debug.noRows}</b> — {reason}
        </Note>
      ))}
    </Stack>
  );
}

interface PanelProps extends Props {
  panel: string;
  onShowFlow: () => void;
}

function PanelContent({ view, verdict, run, startError, panel, onShowFlow }: PanelProps) {
  const isDeveloper = holds(useCaller(), "developer");
  if (panel === "problems") return <Problems view={view} verdict={verdict} />;
  if (!run) {
    const hint = isDeveloper ? m.noRunHint : m.viewerHint;
    return startError ? null : <Empty icon={IconPlayerPlay} title={m.noRun} hint={hint} />;
  }
  if (panel === "dataflow") return <Dataflow operators={run.operators} />;

  const output = run.outputs[Number(panel)];
  if (output) {
    return (
      <OutputView
        key={`${run.id} ${panel}`}
        run={run}
        output={output}
        onReveal={(range) => reveal(view, range)}
        onShowFlow={onShowFlow}
      />
    );
  }
  if (!run.ended) return <Loading />;
  return run.error ? null : <Empty icon={IconTable} title={debug.noRows} hint={debug.nothingToShow} />;
}
