import { Button, Code, Text, Textarea, TextInput } from "@mantine/core";
import { IconPlus, IconVariable } from "@tabler/icons-react";
import { useState } from "react";
import { Needs } from "../access/Needs";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh, usePaged } from "../api/queries";
import { common, DataTable, Empty, FormDialog, notify, Page } from "../ui";
import { m } from "./messages";
import { Changed, monospace, Reference, RowActions } from "./parts";

type Variable = Schemas["Variable"];

const list = (cursor?: string) => body(api.GET("/api/v1/variables", { params: { query: { cursor } } }));

export default function Variables() {
  const variables = usePaged(["variables"], list);
  const [editing, setEditing] = useState<Variable | "new">();

  const remove = async (name: string) => {
    await body(api.DELETE("/api/v1/variables/{name}", { params: { path: { name } } }));
    await refresh("variables");
  };

  return (
    <Page
      title={m.variables}
      description={m.variablesAbout}
      actions={
        <Needs>
          <Button leftSection={<IconPlus size={14} />} onClick={() => setEditing("new")}>
            {m.newVariable}
          </Button>
        </Needs>
      }
    >
      <DataTable
        label={m.variables}
        rows={variables}
        rowKey={(v) => v.name}
        empty={
          <Empty
            icon={IconVariable}
            title={m.noVariables}
            hint={
              <>
                {m.variablesHint}
                <br />
                <Code>{"WITH (${shop}, 'table-name' = 'orders')"}</Code>
              </>
            }
          />
        }
        columns={[
          { title: m.reference, width: "20%", cell: (v) => <Reference name={v.name} text={`\${${v.name}}`} /> },
          {
            title: common.value,
            width: "40%",
            cell: (v) => (
              <Text ff="monospace" size="xs" lineClamp={4} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
                {v.value}
              </Text>
            ),
          },
          { title: m.description, cell: (v) => v.description },
          { title: m.changed, cell: (v) => <Changed {...v} /> },
          {
            width: 80,
            cell: (v) => (
              <Needs>
                <RowActions
                  name={v.name}
                  consequence={m.deleteVariable}
                  onEdit={() => setEditing(v)}
                  remove={() => remove(v.name)}
                />
              </Needs>
            ),
          },
        ]}
      />
      {editing && (
        <VariableDialog old={editing === "new" ? undefined : editing} onClose={() => setEditing(undefined)} />
      )}
    </Page>
  );
}

function VariableDialog({ old, onClose }: { old?: Variable; onClose: () => void }) {
  const [name, setName] = useState(old?.name ?? "");
  const [value, setValue] = useState(old?.value ?? "");
  const [description, setDescription] = useState(old?.description ?? "");

  const save = async () => {
    if (!old && (await readAll(list)).some((v) => v.name === name)) throw new Error(m.taken);
    await body(api.PUT("/api/v1/variables/{name}", { params: { path: { name } }, body: { value, description } }));
    await refresh("variables");
    notify(m.saved(name));
  };

  return (
    <FormDialog title={old ? m.edit(old.name) : m.newVariable} size="lg" onSubmit={save} onClose={onClose}>
      {!old && (
        <TextInput
          label={common.name}
          description={m.nameHint}
          required
          data-autofocus
          value={name}
          onChange={(event) => setName(event.target.value.trim())}
        />
      )}
      <Textarea
        label={common.value}
        description={m.valueHint}
        rows={5}
        resize="vertical"
        spellCheck={false}
        styles={monospace}
        value={value}
        onChange={(event) => setValue(event.target.value)}
      />
      <TextInput label={m.description} value={description} onChange={(event) => setDescription(event.target.value)} />
    </FormDialog>
  );
}
