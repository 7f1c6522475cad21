import { Autocomplete, Button, Group, Stack, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, body, ApiError, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { common, Dialog, ErrorNote, FormDialog, Note, notify } from "../ui";
import { DiffView } from "../ui/Code";
import { asSaved, changeDraft, folderOf, nameOf, openDraft, textOf, type Draft } from "./drafts";
import { m } from "./messages";
import { readScript, scriptsQuery } from "./queries";

type Saved = Schemas["SavedScript"];

/** What was typed while the request was under way stays in the draft. */
function noteSaved({ key, content }: Draft, { id, path, version }: Saved): void {
  changeDraft(key, { id, path, base: { version, content } });
  notify(m.saved(version));
  void refresh("studio", "scripts");
}

/**
 * Saves the next version. If someone else has saved one since `base`, it returns theirs instead.
 * A script that was deleted becomes a draft again.
 */
export async function saveDraft(draft: Draft, base = draft.base!.version): Promise<Saved | undefined> {
  try {
    const params = { path: { id: draft.id } };
    const saved = await body(api.PUT("/api/v1/scripts/{id}", { params, body: { base, content: draft.content } }));
    noteSaved(draft, saved);
  } catch (error) {
    if (error instanceof ApiError && error.status === 409) return readScript(draft.id);
    if (error instanceof ApiError && error.status === 404) {
      changeDraft(draft.key, { id: draft.key, base: undefined });
      navigate(`/studio/drafts/${draft.key}`, { replace: true });
      void refresh("studio", "scripts");
      throw new Error(m.deleted);
    }
    throw error;
  }
}

export type Naming = "first" | "copy" | "move";

export function PathDialog({ draft, naming, onClose }: { draft: Draft; naming: Naming; onClose: () => void }) {
  const [name, setName] = useState(nameOf(draft));
  const [folder, setFolder] = useState(folderOf(draft));
  const folders = [...new Set(useQuery(scriptsQuery).data?.map(folderOf))].filter(Boolean);

  const submit = async () => {
    const path = folder.trim() ? `${folder}/${name}` : name;
    if (naming === "move") {
      const moved = await body(
        api.PATCH("/api/v1/scripts/{id}", { params: { path: { id: draft.id } }, body: { path } }),
      );
      changeDraft(draft.key, { path: moved.path });
    } else {
      const saved = await body(
        api.POST("/api/v1/scripts", {
          body: { path, content: naming === "copy" ? { ...draft.content, job: undefined } : draft.content },
        }),
      );
      if (naming === "first") return noteSaved(draft, saved);
      navigate(`/studio/scripts/${saved.id}`);
    }
    void refresh("studio", "scripts");
  };

  return (
    <FormDialog
      title={{ first: m.saveTitle, copy: m.saveAs, move: m.rename }[naming]}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextInput
        label={common.name}
        required
        withAsterisk={false}
        data-autofocus
        value={name}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setName(event.target.value)}
      />
      <Autocomplete label={m.folder} description={m.folderHint} data={folders} value={folder} onChange={setFolder} />
    </FormDialog>
  );
}

interface ConflictDialogProps {
  draft: Draft;
  theirs: Saved;
  onChange: (theirs: Saved | undefined) => void;
}

export function ConflictDialog({ draft, theirs, onChange }: ConflictDialogProps) {
  const overwrite = useMutation({ mutationFn: () => saveDraft(draft, theirs.version), onSuccess: onChange });

  const takeTheirs = () => {
    openDraft(m.mine(nameOf(draft)), draft.content);
    changeDraft(draft.key, asSaved(theirs));
    onChange(undefined);
  };

  return (
    <Dialog title={m.conflictTitle} size={820} onClose={() => onChange(undefined)}>
      <Stack gap="sm">
        <Note tone="warning">{m.conflict(theirs.version, theirs.author ?? "")}</Note>
        <DiffView
          label={m.differences}
          before={textOf(theirs.content)}
          after={textOf(draft.content)}
          maxHeight="50vh"
        />
        <ErrorNote error={overwrite.error} />
        <Group gap="xs" justify="flex-end">
          <Button variant="default" onClick={() => onChange(undefined)}>
            {common.cancel}
          </Button>
          <Button variant="default" onClick={takeTheirs}>
            {m.takeTheirs}
          </Button>
          <Button loading={overwrite.isPending} onClick={() => overwrite.mutate()}>
            {m.keepMine}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
