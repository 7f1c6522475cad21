import { Button, Checkbox, Code, Textarea, TextInput } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { Needs } from "../access/Needs";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh, usePaged } from "../api/queries";
import { common, DataTable, Empty, FormDialog, Note, notify, Page, Tag } from "../ui";
import { m } from "./messages";
import { Changed, HostsField, hostsIn, HostTags, monospace, Reference, RowActions } from "./parts";

type Secret = Schemas["Secret"];

const list = (cursor?: string) => body(api.GET("/api/v1/secrets", { params: { query: { cursor } } }));

export default function Secrets() {
  const secrets = usePaged(["secrets"], list);
  const [editing, setEditing] = useState<Secret | "new">();

  const remove = async (name: string) => {
    await body(api.DELETE("/api/v1/secrets/{name}", { params: { path: { name } } }));
    await refresh("secrets");
  };

  return (
    <Page
      title={m.secrets}
      description={m.secretsAbout}
      actions={
        <Needs>
          <Button leftSection={<IconPlus size={14} />} onClick={() => setEditing("new")}>
            {m.newSecret}
          </Button>
        </Needs>
      }
    >
      <DataTable
        label={m.secrets}
        rows={secrets}
        rowKey={(s) => s.name}
        empty={
          <Empty
            icon={IconKey}
            title={m.noSecrets}
            hint={
              <>
                {m.secretsHint}
                <br />
                <Code>{"'password' = '${secret:shop}'"}</Code>
              </>
            }
          />
        }
        columns={[
          { title: m.reference, cell: (s) => <Reference name={s.name} text={`\${secret:${s.name}}`} /> },
          {
            title: m.hosts,
            cell: (s) => (s.hosts ? <HostTags hosts={s.hosts} /> : <Tag tone="warning">{m.anyHost}</Tag>),
          },
          { title: m.description, cell: (s) => s.description },
          { title: m.changed, cell: (s) => <Changed {...s} /> },
          {
            width: 80,
            cell: (s) => (
              <Needs>
                <RowActions
                  name={s.name}
                  consequence={m.deleteSecret}
                  onEdit={() => setEditing(s)}
                  remove={() => remove(s.name)}
                />
              </Needs>
            ),
          },
        ]}
      />
      {editing && <SecretDialog old={editing === "new" ? undefined : editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

function SecretDialog({ old, onClose }: { old?: Secret; onClose: () => void }) {
  const [name, setName] = useState(old?.name ?? "");
  const [value, setValue] = useState("");
  const [multiline, setMultiline] = useState(false);
  const [hosts, setHosts] = useState(old?.hosts?.join("\n") ?? "");
  const [description, setDescription] = useState(old?.description ?? "");

  const save = async () => {
    if (!old && (await readAll(list)).some((s) => s.name === name)) throw new Error(m.taken);
    await body(
      api.PUT("/api/v1/secrets/{name}", {
        params: { path: { name } },
        body: { value, hosts: hostsIn(hosts), description },
      }),
    );
    await refresh("secrets");
    notify(m.saved(name));
  };

  const field = { label: common.value, description: old && m.keepValue, required: !old, value, spellCheck: false };

  return (
    <FormDialog title={old ? m.edit(old.name) : m.newSecret} onSubmit={save} onClose={onClose}>
      {!old && (
        <TextInput
          label={common.name}
          description={m.nameHint}
          required
          data-autofocus
          autoComplete="off"
          value={name}
          onChange={(event) => setName(event.target.value.trim())}
        />
      )}
      {multiline ? (
        <Textarea
          {...field}
          rows={5}
          autoComplete="off"
          styles={monospace}
          onChange={(event) => setValue(event.target.value)}
        />
      ) : (
        <TextInput
          {...field}
          type="password"
          autoComplete="new-password"
          onChange={(event) => setValue(event.target.value)}
        />
      )}
      <Checkbox
        label={m.severalLines}
        checked={multiline}
        onChange={(event) => {
          setMultiline(event.target.checked);
          setValue("");
        }}
      />
      <HostsField label={m.boundTo} value={hosts} onChange={setHosts} />
      {hostsIn(hosts).length === 0 && <Note tone="warning">{m.unbound}</Note>}
      <TextInput label={m.description} value={description} onChange={(event) => setDescription(event.target.value)} />
    </FormDialog>
  );
}
