import { Button, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { IconPlugConnected } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, body } from "../api/client";
import { common, confirm, ErrorNote, Loaded, Note, Page, Section } from "../ui";
import { CodeField, SqlView } from "../ui/Code";
import { Verdict } from "../ui/Verdict";
import { ConnectionNote, parent, RoleField, WithTable } from "./bits";
import { ColumnsField } from "./ColumnsField";
import { ddlOf, draftOf, newDraft, trialOf, type Role, type TableDraft } from "./draft";
import { m } from "./messages";
import { optionsFor } from "./options";
import { OptionsField } from "./OptionsField";
import { catalogChanged, useConnectionTest, useConnectors, type Table } from "./queries";

const mask = "******";

export function NewTable() {
  return <TableForm />;
}

export function EditTable({ id }: { id: string }) {
  return <WithTable id={id}>{(table) => <TableForm saved={table} />}</WithTable>;
}

function TableForm({ saved }: { saved?: Table }) {
  const [, navigate] = useLocation();
  const specs = useConnectors();
  const test = useConnectionTest();
  const [draft, setDraft] = useState(() => (saved ? draftOf(saved.definition) : newDraft()));
  const [role, setRole] = useState<Role | undefined>(saved ? saved.role : "source");
  const [typed, setTyped] = useState<string>();
  const generated = ddlOf(draft);
  const ddl = typed ?? generated;
  const complete = typed !== undefined || (draft.name !== "" && draft.columns.some((c) => c.name));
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
  const toForm = () =>
    typed === generated
      ? setTyped(undefined)
      : confirm({ title: m.discardTitle, message: m.discardHint, verb: m.discard, action: () => setTyped(undefined) });
  const secrets = (specs.data ? optionsFor(specs.data, draft) : []).filter(
    (o) => o.secret && draft.options[o.key]?.startsWith("${") === false,
  );
  const shown = ddlOf({
    ...draft,
    options: { ...draft.options, ...Object.fromEntries(secrets.map((o) => [o.key, mask])) },
  });
  const used = typed ?? `${generated};\n${trialOf(draft, role)}`;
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
          {typed === undefined && !ddl.includes(mask) && (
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
        {typed !== undefined ? (
          <Stack>
            <RoleField value={role} onChange={setRole} />
            <CodeField label={m.ddl} height="60vh" value={typed} onChange={setTyped} />
          </Stack>
        ) : (
          <Stack gap="lg">
            <SimpleGrid cols={2} verticalSpacing="xs">
              <TextInput
                label={common.name}
                withAsterisk={!saved}
                readOnly={!!saved}
                variant={saved && "filled"}
                value={draft.name}
                onChange={(event) => change({ name: event.target.value })}
              />
              <RoleField value={role} onChange={setRole} />
              <TextInput
                style={{ gridColumn: "1 / -1" }}
                label={m.comment}
                value={draft.comment}
                onChange={(event) => change({ comment: event.target.value })}
              />
            </SimpleGrid>
            <Section title={m.columns}>
              <ColumnsField draft={draft} onChange={change} />
            </Section>
            <Section title={m.options}>
              <Loaded query={specs}>
                {(specs) => <OptionsField specs={specs} draft={draft} role={role} onChange={change} />}
              </Loaded>
            </Section>
          </Stack>
        )}
        <Section
          title={m.ddl}
          actions={
            <Button
              variant="subtle"
              size="compact-xs"
              onClick={typed === undefined ? () => setTyped(generated) : toForm}
            >
              {typed === undefined ? m.editAsSql : m.backToForm}
            </Button>
          }
        >
          {typed === undefined && <SqlView label={m.ddl} sql={shown} maxHeight="56vh" />}
          {complete ? (
            <Verdict
              script={{ sql: checked }}
              valid={typed === undefined && role ? m.valid : m.wellFormed}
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
