import type { EditorView } from "@codemirror/view";
import { Button, Divider, VisuallyHidden } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import {
  IconAdjustmentsHorizontal,
  IconChecks,
  IconDeviceFloppy,
  IconIndentIncrease,
  IconPlayerPlayFilled,
  IconRocket,
} from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { holds, useCaller } from "../access/identity";
import { api, body, ApiError, type Schemas } from "../api/client";
import { Editor } from "../editor/Editor";
import { common, IconButton, notify, notifyFailure, useParam } from "../ui";
import { Dock } from "./Dock";
import { changeContent, currentDraft, isDirty, nameOf, scriptOf, type Draft } from "./drafts";
import { HistoryDialog } from "./HistoryDialog";
import { m } from "./messages";
import { MoreMenu } from "./MoreMenu";
import { runOnOpen, runs, startRun } from "./runs";
import { ConflictDialog, PathDialog, saveDraft, type Naming } from "./saving";
import { Setup } from "./Setup";
import { Splitter } from "./Splitter";
import { SubmitDialog } from "./SubmitDialog";
import { useShortcuts } from "./useShortcuts";
import { useValidation } from "./useValidation";

/** One open script: its toolbar, editor, setup and results. */
export function Workbench({ draft, onEditor }: { draft: Draft; onEditor: (view: EditorView) => void }) {
  const { key, content } = draft;
  const [view, setView] = useState<EditorView>();
  const [selecting, setSelecting] = useState(false);
  const [dialog, setDialog] = useParam("dialog");
  const [, setPanel] = useParam("panel");
  const [naming, setNaming] = useState<Naming>();
  const [theirs, setTheirs] = useState<Schemas["SavedScript"]>();
  const [setupShown, showSetup] = useLocalStorage({
    key: "sluice.setup",
    defaultValue: true,
    getInitialValueInEffect: false,
  });
  const [share, setShare] = useLocalStorage({ key: "sluice.dock", defaultValue: 42, getInitialValueInEffect: false });
  const verdict = useValidation(content, view);
  const isDeveloper = holds(useCaller(), "developer");
  const blank = content.sql.trim() === "";

  const debug = useMutation({
    mutationFn: () => startRun(currentDraft(key)!, view?.state),
    onSettled: () => setPanel(null),
  });
  const save = useMutation({
    mutationFn: () => saveDraft(currentDraft(key)!),
    onSuccess: setTheirs,
    onError: notifyFailure,
  });
  const format = useMutation({
    mutationFn: async ({ sql }: { sql: string }) => {
      const formatted = await body(api.POST("/api/v1/format", { body: { sql } }));
      if (currentDraft(key)?.content.sql === sql) changeContent(key, formatted);
    },
    onError: (error) => {
      if (error instanceof ApiError) setPanel("problems");
      notifyFailure(error);
    },
  });

  const validate = async () => {
    setPanel("problems");
    const { data } = await verdict.recheck();
    if (data?.valid) notify(m.valid(data.statements.length));
  };

  const onSave = () => {
    if (!isDeveloper) return;
    if (!draft.base) setNaming("first");
    else if (isDirty(draft) && !save.isPending) save.mutate();
  };

  const onDebug = () => {
    if (isDeveloper && !blank && !debug.isPending) debug.mutate();
  };

  const onFormat = () => format.mutate(content);
  useShortcuts({ onDebug, onSave, onFormat });

  const runIfAsked = useEffectEvent(() => {
    if (!runOnOpen.has(key)) return;
    runOnOpen.delete(key);
    onDebug();
  });
  useEffect(() => runIfAsked(), []);

  return (
    <>
      <VisuallyHidden component="h1">{nameOf(draft)}</VisuallyHidden>
      <div className="bar toolbar">
        {isDeveloper && (
          <Button
            leftSection={<IconPlayerPlayFilled size={13} />}
            disabled={blank}
            loading={debug.isPending}
            onClick={onDebug}
          >
            {selecting ? m.debugSelection : m.debug}
          </Button>
        )}
        <Button
          variant="default"
          leftSection={<IconChecks size={15} />}
          disabled={blank}
          onClick={() => void validate()}
        >
          {m.validate}
        </Button>
        {isDeveloper && (
          <Button
            variant="default"
            leftSection={<IconRocket size={15} />}
            disabled={blank}
            onClick={() => setDialog("submit")}
          >
            {m.submit}
          </Button>
        )}
        <Divider orientation="vertical" my={4} mx={2} />
        {isDeveloper && (
          <IconButton icon={IconDeviceFloppy} label={common.save} loading={save.isPending} onClick={onSave} />
        )}
        <IconButton icon={IconIndentIncrease} label={m.format} onClick={onFormat} />
        <MoreMenu draft={draft} onName={setNaming} onHistory={() => setDialog("history")} />
        <span className="muted clip" style={{ marginLeft: "auto" }}>
          {draft.base ? `${draft.path} · ${m.version(draft.base.version)}` : m.draft}
        </span>
        <IconButton
          icon={IconAdjustmentsHorizontal}
          label={m.setup}
          aria-pressed={setupShown}
          onClick={() => showSetup(!setupShown)}
        />
      </div>
      <div className="panes" style={{ gridTemplateRows: `minmax(0, ${100 - share}fr) 1px minmax(0, ${share}fr)` }}>
        <div className="upper">
          <Editor
            id={key}
            label={m.editor}
            hint={m.placeholder}
            script={scriptOf(content)}
            onSelect={setSelecting}
            onReady={(ready) => {
              setView(ready);
              onEditor(ready);
            }}
            onChange={(sql) => changeContent(key, { sql })}
          />
          {setupShown && <Setup draft={draft} />}
        </div>
        <Splitter label={m.resize} share={share} onChange={setShare} />
        {view && <Dock view={view} verdict={verdict} run={runs.get(key)} startError={debug.error} />}
      </div>
      {naming && <PathDialog draft={draft} naming={naming} onClose={() => setNaming(undefined)} />}
      {theirs && <ConflictDialog key={theirs.version} draft={draft} theirs={theirs} onChange={setTheirs} />}
      {dialog === "history" && draft.base && <HistoryDialog draft={draft} onClose={() => setDialog(null)} />}
      {dialog === "submit" && isDeveloper && <SubmitDialog draft={draft} onClose={() => setDialog(null)} />}
    </>
  );
}
