import "../debug/debug.css";
import "./studio.css";
import { Button } from "@mantine/core";
import { IconFileOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef } from "react";
import { Redirect, useRoute, useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { EditorView } from "@codemirror/view";
import { Empty, Failure, Loading, useTitle } from "../ui";
import {
  addressOf,
  asSaved,
  changeDraft,
  isDirty,
  nameOf,
  openDraft,
  useDrafts,
  type Content,
  type Draft,
} from "./drafts";
import { Explorer } from "./Explorer";
import { m } from "./messages";
import { readJob, readScript } from "./queries";
import { newDraft, TabStrip } from "./TabStrip";
import { Welcome } from "./Welcome";
import { Workbench } from "./Workbench";

/** The tab to come back to from another page. */
let lastShown: string | undefined;

export default function Studio() {
  const [, route] = useRoute("/studio/:kind/:id");
  const [params] = useSearchParams();
  const drafts = useDrafts();
  const editor = useRef<EditorView>(undefined);
  // A draft that has just been saved is still found by its key, until the address follows.
  const draft = drafts.find(({ id, key }) => id === route?.id || key === route?.id);
  useTitle(draft ? nameOf(draft) : m.studio);

  useEffect(() => {
    if (!draft) return;
    lastShown = draft.key;
    if (location.pathname !== addressOf(draft) && route?.id === draft.key) {
      navigate(addressOf(draft) + location.search, { replace: true });
    }
  }, [draft, route?.id]);

  const failure = useSavedScript(route?.kind === "scripts" ? route.id : undefined, draft);
  const last = drafts.find(({ key }) => key === lastShown) ?? drafts.at(-1);

  const insert = (text: string) => {
    if (!draft) return newDraft(`SELECT * FROM ${text}`);
    editor.current?.dispatch(editor.current.state.replaceSelection(text));
    editor.current?.focus();
  };

  const setEditor = (view: EditorView) => {
    editor.current = view;
  };

  function content() {
    if (draft) return <Workbench key={draft.key} draft={draft} onEditor={setEditor} />;
    if (route?.kind === "scripts") return failure ?? <Loading />;
    if (route) return <MissingDraft />;
    if (params.has("sql") || params.has("job")) return <DraftFromLink key={params.toString()} params={params} />;
    if (last && !params.has("welcome")) return <Redirect to={addressOf(last)} replace />;
    return <Welcome />;
  }

  return (
    <div className="studio">
      <Explorer current={draft?.id} onInsert={insert} />
      <div className="workbench">
        {drafts.length > 0 && <TabStrip drafts={drafts} current={draft} />}
        {content()}
      </div>
    </div>
  );
}

function MissingDraft() {
  const action = <Button onClick={() => newDraft()}>{m.newScript}</Button>;
  return <Empty icon={IconFileOff} title={m.noDraft} hint={m.noDraftHint} action={action} />;
}

/** Opens a saved script's tab, and keeps a tab with no edits at the latest version. */
function useSavedScript(id: string | undefined, draft: Draft | undefined) {
  const { data, error, refetch } = useQuery({
    queryKey: ["studio", "script", id],
    queryFn: () => readScript(id!),
    enabled: id !== undefined,
    gcTime: 0,
  });
  const follow = useEffectEvent(() => {
    if (!data) return;
    if (!draft) openDraft(data.path, data.content, asSaved(data));
    else if (draft.base && data.version >= draft.base.version) {
      changeDraft(draft.key, isDirty(draft) ? { path: data.path } : asSaved(data));
    }
  });
  useEffect(() => follow(), [data]);
  return error && <Failure error={error} retry={refetch} />;
}

/** Turns what another page has put in the address into a draft. */
function DraftFromLink({ params }: { params: URLSearchParams }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["studio", "handover", params.toString()],
    gcTime: 0,
    queryFn: async (): Promise<[string, Content]> => {
      const id = params.get("job");
      if (!id) return [params.get("name") ?? m.untitled, { sql: params.get("sql") ?? "" }];
      const { job, version } = await readJob(id);
      const { sql, variables, config, jars, tables, cluster, parallelism, recovery, trustFlink } = version;
      return [job.name, { sql, variables, config, jars, tables, cluster, parallelism, recovery, trustFlink, job: id }];
    },
  });

  useEffect(() => {
    if (!data) return;
    const draft = openDraft(...data);
    navigate(addressOf(draft), { replace: true });
  }, [data]);

  return error ? <Failure error={error} retry={refetch} /> : <Loading />;
}
