import { Button, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { IconPlugConnected } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, body } from "../api/client";
import { common, confirm, ErrorNote, Note, Page, Section } from "../ui";
import { CodeField, SqlView } from "../ui/Code";
import { Verdict } from "../ui/Verdict";
import { ConnectionNote, parent, RoleField, WithConnectors, WithTable } from "./bits";
import { ColumnsField } from "./ColumnsField";
import { ddlOf, trialOf } from "./ddl";
import { draftOf, newDraft, type Role, type TableDraft } from "./draft";
import { m } from "./messages";
import { optionsFor } from "./options";
import { OptionsField } from "./OptionsField";
import { catalogChanged, useConnectionTest, type Connectors, type Table } from "./queries";

const mask = "******";

export function NewTable() {
  return <WithConnectors title={m.newTable}>{(specs) => <TableForm specs={specs} />}</WithConnectors>;
}

export function EditTable({ id }: { id: string }) {
  return (
    <WithTable id={id}>
      {(table) => (
        <WithConnectors title={m.editTitle(table.name)}>
          {(specs) => <TableForm specs={specs} saved={table} />}
        </WithConnectors>
      )}
    </WithTable>
  );
}

/** Hides the secrets that were typed in. A reference such as ${secret:name} stays. */
function withSecretsMasked(draft: TableDraft, specs: Connectors): TableDraft {
  const options = { ...draft.options };
  for (const { key, secret } of optionsFor(specs, draft)) {
    const value = options[key];
    if (secret && value !== undefined && !value.startsWith("${")) options[key] = mask;
  }
  return { ...draft, options };
}

function TableForm({ specs, saved }: { specs: Connectors; saved?: Table }) {
  const [, navigate] = useLocation();

  const test = useConnectionTest();
  const [draft, setDraft] = useState(() => (saved ? draftOf(saved.definition) : newDraft(specs.starter)));
  const [role, setRole] = useState<Role | undefined>(saved ? saved.role : "source");
  const [handwritten, setHandwritten] = useState<string>();
  const generated = ddlOf(draft);
  const ddl = handwritten ?? generated;
  const complete = handwritten !== undefined || (draft.name !== "" && draft.columns.some((c) => c.name));
  const save = useMutation({
    mutationFn: () =>
      body(
        saved
          ? api.PUT("/api/v1/tables/{id}", { params: { path: { id: saved.id } }, body: { ddl, role } })
          : api.POST("/api/v1/tables", { body: { ddl, role } }),
      ),
    onSuccess: ({ id }) => catalogChanged().then(() => navigate(`/tables/${id}`)),
  });

  const change = (more: Partial<TableDraft>) => {
    setDraft({ ...draft, ...more });
    test.reset();
    save.reset();
  };

  const toForm = () => {
    const discard = () => setHandwritten(undefined);
    if (handwritten === generated) discard();
    else confirm({ title: m.discardTitle, message: m.discardHint, verb: m.discard, action: discard });
  };

  const used = handwritten ?? `${generated};\n${trialOf(draft, role)}`;
  // In an edit, the mask stands for the secret that is stored.
  const checked = saved ? used.replaceAll(mask, "stored") : used;
  const back = saved ? { title: saved.name, href: `/tables/${saved.id}` } : parent;

  return (
    <Page
      title={saved ? m.editTitle(saved.name) : m.newTable}
      parent={back}
      description={saved && m.editHint}
      actions={
        <>
          <Button variant="default" component={Link} href={back.href}>
            {common.cancel}
          </Button>
          {handwritten === undefined && !ddl.includes(mask) && (
            <Button
              variant="default"
              leftSection={<IconPlugConnected size={14} />}
              disabled={!complete}
              loading={test.isPending}
              onClick={() => test.mutate({ sql: ddl, table: [...draft.parent, draft.name].join(".") })}
            >
              {m.test}
            </Button>
          )}
          <Button disabled={!complete} loading={save.isPending} onClick={() => save.mutate()}>
            {common.save}
          </Button>
        </>
      }
    >
      <ErrorNote error={save.error} />
      <ConnectionNote test={test} />
      <div className="form-and-result">
        {handwritten !== undefined ? (
          <Stack>
            <RoleField value={role} onChange={setRole} />
            <CodeField label={m.ddl} height="60vh" value={handwritten} onChange={setHandwritten} />
          </Stack>
        ) : (
          <DraftFields specs={specs} draft={draft} isSaved={!!saved} role={role} onRole={setRole} onChange={change} />
        )}
        <Section
          title={m.ddl}
          actions={
            <Button
              variant="subtle"
              size="compact-xs"
              onClick={handwritten === undefined ? () => setHandwritten(generated) : toForm}
            >
              {handwritten === undefined ? m.editAsSql : m.backToForm}
            </Button>
          }
        >
          {handwritten === undefined && (
            <SqlView label={m.ddl} sql={ddlOf(withSecretsMasked(draft, specs))} maxHeight="56vh" />
          )}
          {complete ? (
            <Verdict
              script={{ sql: checked }}
              valid={handwritten === undefined && role ? m.valid : m.wellFormed}
              expected={saved && "shadows_stored"}
            />
          ) : (
            <Note>{m.incomplete}</Note>
          )}
        </Section>
      </div>
    </Page>
  );
}

interface DraftFieldsProps {
  specs: Connectors;
  draft: TableDraft;
  isSaved: boolean;
  role: Role | undefined;
  onRole: (role: Role) => void;
  onChange: (more: Partial<TableDraft>) => void;
}

function DraftFields({ specs, draft, isSaved, role, onRole, onChange }: DraftFieldsProps) {
  return (
    <Stack gap="lg">
      <SimpleGrid cols={2} verticalSpacing="xs">
        <TextInput
          label={common.name}
          withAsterisk={!isSaved}
          readOnly={isSaved}
          variant={isSaved ? "filled" : undefined}
          value={draft.name}
          onChange={(event) => onChange({ name: event.target.value })}
        />
        <RoleField value={role} onChange={onRole} />
        <TextInput
          style={{ gridColumn: "1 / -1" }}
          label={m.comment}
          value={draft.comment}
          onChange={(event) => onChange({ comment: event.target.value })}
        />
      </SimpleGrid>
      <Section title={m.columns}>
        <ColumnsField draft={draft} onChange={onChange} />
      </Section>
      <Section title={m.options}>
        <OptionsField specs={specs} draft={draft} role={role} onChange={onChange} />
      </Section>
    </Stack>
  );
}
