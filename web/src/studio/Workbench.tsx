import type { EditorView } from "@codemirror/view";
import { Button, Divider, VisuallyHidden } from "@mantine/core";
import { useLocalStorage, useWindowEvent } from "@mantine/hooks";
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
import { api, body, Refusal, type Schemas } from "../api/client";
import { Editor } from "../editor/Editor";
import { common, IconButton, notify, notifyFailure, useParam } from "../ui";
import { Dock } from "./Dock";
import { changeContent, currentDraft, isDirty, nameOf, scriptOf, type Draft } from "./drafts";
import { HistoryDialog } from "./HistoryDialog";
import { m } from "./messages";
import { MoreMenu } from "./MoreMenu";
import { eager, runs, startRun } from "./runs";
import { ConflictDialog, PathDialog, saveDraft, type Naming } from "./saving";
import { Setup } from "./Setup";
import { Splitter } from "./Splitter";
import { SubmitDialog } from "./SubmitDialog";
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
  const develops = holds(useCaller(), "developer");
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
    onError: (error) => (error instanceof Refusal && setPanel("problems"), notifyFailure(error)),
  });
  const validate = async () => {
    setPanel("problems");
    const { data } = await verdict.again();
    if (data?.valid) notify(m.valid(data.statements.length));
  };
  const onSave = () =>
    develops && (draft.base ? isDirty(draft) && !save.isPending && save.mutate() : setNaming("first"));
  const onDebug = () => develops && !blank && !debug.isPending && debug.mutate();

  const runIfEager = useEffectEvent(() => eager.delete(key) && onDebug());
  useEffect(() => void runIfEager(), []);
  useWindowEvent("keydown", (event) => {
    const mod = event.ctrlKey || event.metaKey;
    const act =
      mod && event.key === "Enter"
        ? onDebug
        : mod && event.key === "s"
          ? onSave
          : event.shiftKey && event.altKey && event.code === "KeyF"
            ? () => format.mutate(content)
            : undefined;
    if (!act || document.querySelector("[aria-modal]")) return;
    event.preventDefault();
    act();
  });

  return (
    <>
      <VisuallyHidden component="h1">{nameOf(draft)}</VisuallyHidden>
      <div className="bar toolbar">
        {develops && (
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
        {develops && (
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
        {develops && (
          <IconButton icon={IconDeviceFloppy} label={common.save} loading={save.isPending} onClick={onSave} />
        )}
        <IconButton icon={IconIndentIncrease} label={m.format} onClick={() => format.mutate(content)} />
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
            onReady={(ready) => (setView(ready), onEditor(ready))}
            onChange={(sql) => changeContent(key, { sql })}
          />
          {setupShown && <Setup draft={draft} />}
        </div>
        <Splitter label={m.resize} share={share} onChange={setShare} />
        {view && <Dock view={view} verdict={verdict} run={runs.get(key)} refusal={debug.error} />}
      </div>
      {naming && <PathDialog draft={draft} naming={naming} onClose={() => setNaming(undefined)} />}
      {theirs && <ConflictDialog key={theirs.version} draft={draft} theirs={theirs} onChange={setTheirs} />}
      {dialog === "history" && draft.base && <HistoryDialog draft={draft} onClose={() => setDialog(null)} />}
      {dialog === "submit" && develops && <SubmitDialog draft={draft} onClose={() => setDialog(null)} />}
    </>
  );
}
