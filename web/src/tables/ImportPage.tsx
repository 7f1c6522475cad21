import { Button, FileButton, Group, Input, NativeSelect, Stack, TextInput } from "@mantine/core";
import { IconDatabaseImport, IconFileUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { Empty, ErrorNote, notifyFailure, Page, PairsField, useParam } from "../ui";
import { CodeField } from "../ui/Code";
import { parent, WithConnectors } from "./bits";
import { FoundTables } from "./FoundTables";
import { m } from "./messages";

type Form = Schemas["ConnectorImportForm"];

export function ImportPage() {
  return <WithConnectors title={m.importTitle}>{({ imports }) => <Importer forms={imports} />}</WithConnectors>;
}

function Importer({ forms }: { forms: Form[] }) {
  const [from, setFrom] = useParam("from", "");
  const [name, setName] = useState("");
  const [fields, setFields] = useState<Record<string, string>>({});
  const [others, setOthers] = useState<Record<string, string>>({});
  const [dump, setDump] = useState("");
  const find = useMutation({
    mutationFn: (request: Schemas["Import"]) => body(api.POST("/api/v1/imports", { body: request })),
  });
  const form = forms.find(({ id, ddl }) => id === from || (ddl && from === "ddl")) ?? forms[0];
  if (!form) return null;

  const filled = Object.entries(fields).filter(([key, value]) => value && form.fields.some((f) => f.key === key));
  const request: Schemas["Import"] = {
    options: { connector: form.connector, ...others, ...Object.fromEntries(filled) },
    mysql: form.ddl ? dump : undefined,
    names: form.named && name ? [name] : undefined,
  };

  return (
    <Page title={m.importTitle} parent={parent} description={m.importHint}>
      <div className="form-and-result" data-narrow-form>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            find.mutate(request);
          }}
        >
          <Stack gap="sm">
            <NativeSelect
              label={m.from}
              data={forms.map(({ id, title }) => ({ value: id, label: m.formText(title) }))}
              value={form.id}
              onChange={(event) => {
                setFrom(event.target.value);
                find.reset();
              }}
            />
            {form.fields.map(({ key, label, placeholder, required, secret }) => (
              <TextInput
                key={key}
                label={m.formText(label)}
                placeholder={placeholder}
                required={required}
                type={secret ? "password" : "text"}
                autoComplete={secret ? "new-password" : "off"}
                value={fields[key] ?? ""}
                onChange={(event) => setFields({ ...fields, [key]: event.target.value })}
              />
            ))}
            {form.named && (
              <TextInput label={m.tableName} value={name} onChange={(event) => setName(event.target.value)} />
            )}
            {form.ddl && (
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
                disabled={form.ddl && dump.trim() === ""}
                loading={find.isPending}
              >
                {m.find}
              </Button>
              {form.ddl && (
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
          <FoundTables found={find.data} request={find.variables} />
        ) : (
          <div className="frame">
            <Empty icon={IconDatabaseImport} title={m.nothingFound} hint={m.formText(form.hint)} />
          </div>
        )}
      </div>
    </Page>
  );
}
