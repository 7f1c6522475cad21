import {
  Button,
  Checkbox,
  FileButton,
  Group,
  Input,
  SegmentedControl,
  SimpleGrid,
  Stack,
  TextInput,
} from "@mantine/core";
import { IconCode, IconDatabaseImport, IconFileUpload } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body, type Schemas } from "../api/client";
import { readAll } from "../api/queries";
import {
  common,
  DataTable,
  Empty,
  ErrorNote,
  IconButton,
  Note,
  notify,
  notifyFailure,
  Page,
  PairsField,
  Section,
  Tag,
  useParam,
} from "../ui";
import { CodeField, SqlView } from "../ui/Code";
import { parent, RoleField } from "./bits";
import type { Role } from "./draft";
import { m } from "./messages";
import { catalogChanged } from "./queries";

const sources = ["mysql", "ddl", "kafka"] as const;
const servers = "properties.bootstrap.servers";

export function ImportPage() {
  const [from, setFrom] = useParam("from", "mysql");
  const source = sources.find((s) => s === from) ?? "mysql";
  const [fields, setFields] = useState<Record<string, string>>({});
  const [others, setOthers] = useState<Record<string, string>>({});
  const [dump, setDump] = useState("");
  const find = useMutation({
    mutationFn: (request: Schemas["Import"]) => body(api.POST("/api/v1/imports", { body: request })),
  });
  const keys = source === "kafka" ? [servers, "topic"] : ["url", "username", "password"];
  const request: Schemas["Import"] = {
    options: {
      ...others,
      ...Object.fromEntries(Object.entries(fields).filter(([key, value]) => value && keys.includes(key))),
    },
    mysql: source === "ddl" ? dump : undefined,
    names: source === "kafka" && fields.name ? [fields.name] : undefined,
  };
  const field = (key: string) => ({
    value: fields[key] ?? "",
    onChange: (event: { target: { value: string } }) => setFields({ ...fields, [key]: event.target.value }),
  });
  return (
    <Page title={m.importTitle} parent={parent} description={m.importHint}>
      <div className="form-and-result" data-narrow-form>
        <form onSubmit={(event) => (event.preventDefault(), find.mutate(request))}>
          <Stack gap="sm">
            <SegmentedControl
              aria-label={m.from}
              data={sources.map((value) => ({ value, label: m.sources[value] }))}
              value={source}
              onChange={(value) => (setFrom(value), find.reset())}
            />
            {source === "kafka" ? (
              <>
                <TextInput required label={m.servers} placeholder="kafka-1:9092,kafka-2:9092" {...field(servers)} />
                <SimpleGrid cols={2}>
                  <TextInput required label={m.topic} {...field("topic")} />
                  <TextInput label={m.tableName} placeholder={fields.topic} {...field("name")} />
                </SimpleGrid>
              </>
            ) : (
              <>
                <TextInput required label={m.url} placeholder="jdbc:mysql://host:3306/shop" {...field("url")} />
                <SimpleGrid cols={2}>
                  <TextInput label={m.user} autoComplete="off" {...field("username")} />
                  <TextInput label={m.password} type="password" autoComplete="new-password" {...field("password")} />
                </SimpleGrid>
              </>
            )}
            {source === "ddl" && (
              <Input.Wrapper label={m.dump} labelElement="div">
                <CodeField label={m.dump} value={dump} onChange={setDump} />
              </Input.Wrapper>
            )}
            <PairsField label={m.otherOptions} value={others} onChange={setOthers} />
            <ErrorNote error={find.error} />
            <Group gap="xs">
              <Button
                type="submit"
                variant={find.data ? "default" : "filled"}
                disabled={source === "ddl" && dump.trim() === ""}
                loading={find.isPending}
              >
                {m.find}
              </Button>
              {source === "ddl" && (
                <FileButton accept=".sql,.txt" onChange={(file) => void file?.text().then(setDump, notifyFailure)}>
                  {(props) => (
                    <Button {...props} variant="default" leftSection={<IconFileUpload size={14} />}>
                      {m.chooseFile}
                    </Button>
                  )}
                </FileButton>
              )}
            </Group>
          </Stack>
        </form>
        {find.data ? (
          <Found found={find.data} request={find.variables} />
        ) : (
          <div className="frame">
            <Empty icon={IconDatabaseImport} title={m.nothingFound} hint={m.foundHints[source]} />
          </div>
        )}
      </div>
    </Page>
  );
}

function Found({
  found: { items, warnings = [] },
  request,
}: {
  found: Schemas["Imported"];
  request: Schemas["Import"];
}) {
  const [, navigate] = useLocation();
  const saved = useQuery({
    queryKey: ["tables", "all"],
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/tables", { params: { query: { cursor, limit: 1000 } } }))),
  });
  const taken = new Set(saved.data?.map(({ id }) => id));
  const free = items.filter(({ id }) => !taken.has(id)).map(({ name }) => name);
  const [left, setLeft] = useState<string[]>([]);
  const [role, setRole] = useState<Role>("source");
  const [shown, show] = useState(items[0]);
  const names = free.filter((name) => !left.includes(name));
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
          checked={left.length === 0}
          indeterminate={left.length > 0 && names.length > 0}
          onChange={(event) => setLeft(event.target.checked ? [] : free)}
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
                  disabled={taken.has(id)}
                  checked={names.includes(name)}
                  onChange={(event) => setLeft(event.target.checked ? left.filter((n) => n !== name) : [...left, name])}
                />
              ),
            },
            { title: m.comment, cell: (t) => (taken.has(t.id) ? <Tag>{m.exists}</Tag> : t.comment) },
            {
              width: 44,
              cell: (t) => (
                <IconButton
                  icon={IconCode}
                  label={m.showSql(t.name)}
                  variant={t === shown ? "default" : "subtle"}
                  onClick={() => show(t)}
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
