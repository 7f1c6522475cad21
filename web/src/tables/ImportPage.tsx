import { Button, FileButton, Group, Input, SegmentedControl, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { IconDatabaseImport, IconFileUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { Empty, ErrorNote, notifyFailure, Page, PairsField, useParam } from "../ui";
import { CodeField } from "../ui/Code";
import { parent } from "./bits";
import { FoundTables } from "./FoundTables";
import { m } from "./messages";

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
        <form
          onSubmit={(event) => {
            event.preventDefault();
            find.mutate(request);
          }}
        >
          <Stack gap="sm">
            <SegmentedControl
              aria-label={m.from}
              data={sources.map((value) => ({ value, label: m.sources[value] }))}
              value={source}
              onChange={(value) => {
                setFrom(value);
                find.reset();
              }}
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
          <FoundTables found={find.data} request={find.variables} />
        ) : (
          <div className="frame">
            <Empty icon={IconDatabaseImport} title={m.nothingFound} hint={m.foundHints[source]} />
          </div>
        )}
      </div>
    </Page>
  );
}
