import { Button, Checkbox, Group } from "@mantine/core";
import { IconCode } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body, type Schemas } from "../api/client";
import { readAll } from "../api/queries";
import { common, DataTable, ErrorNote, IconButton, Note, notify, Section, Tag } from "../ui";
import { SqlView } from "../ui/Code";
import { RoleField } from "./bits";
import type { Role } from "./draft";
import { m } from "./messages";
import { catalogChanged } from "./queries";

interface FoundTablesProps {
  found: Schemas["Imported"];
  request: Schemas["Import"];
}

export function FoundTables({ found: { items, warnings = [] }, request }: FoundTablesProps) {
  const [, navigate] = useLocation();
  const saved = useQuery({
    queryKey: ["tables", "all"],
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/tables", { params: { query: { cursor, limit: 1000 } } }))),
  });
  const existing = new Set(saved.data?.map(({ id }) => id));
  const importable = items.filter(({ id }) => !existing.has(id)).map(({ name }) => name);
  const [excluded, setExcluded] = useState<string[]>([]);
  const [role, setRole] = useState<Role>("source");
  const [shown, setShown] = useState(items[0]);
  const names = importable.filter((name) => !excluded.includes(name));
  const save = useMutation({
    mutationFn: () => body(api.POST("/api/v1/imports", { body: { ...request, names, role, save: true } })),
    onSuccess: async ({ items }) => {
      await catalogChanged();
      notify(m.imported(items.length));
      navigate(items.length === 1 ? `/tables/${items[0]!.id}` : "/tables");
    },
  });

  return (
    <Section
      title={m.found}
      actions={
        <Checkbox
          label={m.chooseAll}
          checked={excluded.length === 0}
          indeterminate={excluded.length > 0 && names.length > 0}
          onChange={(event) => setExcluded(event.target.checked ? [] : importable)}
        />
      }
    >
      <div className="found">
        <DataTable
          label={m.found}
          rows={items}
          rowKey={(t) => t.id}
          columns={[
            {
              title: common.name,
              cell: ({ id, name }) => (
                <Checkbox
                  label={name}
                  disabled={existing.has(id)}
                  checked={names.includes(name)}
                  onChange={(event) =>
                    setExcluded(event.target.checked ? excluded.filter((n) => n !== name) : [...excluded, name])
                  }
                />
              ),
            },
            { title: m.comment, cell: (t) => (existing.has(t.id) ? <Tag>{m.exists}</Tag> : t.comment) },
            {
              width: 44,
              cell: (t) => (
                <IconButton
                  icon={IconCode}
                  label={m.showSql(t.name)}
                  variant={t === shown ? "default" : "subtle"}
                  onClick={() => setShown(t)}
                />
              ),
            },
          ]}
        />
      </div>
      {shown && <SqlView label={m.ddl} sql={shown.ddl.trimEnd()} maxHeight="40vh" />}
      {warnings.map((warning, i) => (
        <Note key={i} tone="warning">
          {warning}
        </Note>
      ))}
      <ErrorNote error={save.error} />
      <Group justify="space-between" align="flex-end">
        <RoleField value={role} onChange={setRole} />
        <Button disabled={names.length === 0} loading={save.isPending} onClick={() => save.mutate()}>
          {m.importN(names.length)}
        </Button>
      </Group>
    </Section>
  );
}
