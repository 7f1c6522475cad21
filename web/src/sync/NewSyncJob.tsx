import { Button, Checkbox, FileButton, Menu, NativeSelect, Stack, TextInput } from "@mantine/core";
import { IconChevronDown, IconFileUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/client";
import { useClusters } from "../clusters/queries";
import { m as jobWords } from "../jobs/messages";
import { common, confirm, Diagnostics, Dialog, ErrorNote, notifyFailure, Page, PairsField, Section } from "../ui";
import { CodeField, SqlView } from "../ui/Code";
import { Verdict } from "../ui/Verdict";
import { m } from "./messages";
import { templates } from "./templates";

export function NewSyncJob() {
  const [, navigate] = useLocation();
  const [sql, setSql] = useState(templates.stream);
  const [name, setName] = useState("");
  const [cluster, setCluster] = useState("");
  const [variables, setVariables] = useState<Record<string, string>>({});
  const [start, setStart] = useState(true);
  const clusters = useClusters().data ?? [];
  const convert = useMutation({
    mutationFn: () => body(api.POST("/api/v1/convert", { body: { sql, variables, flink: cluster !== "" } })),
  });
  const submit = useMutation({
    mutationFn: () => body(api.POST("/api/v1/jobs", { body: { sql, variables, name, cluster, start } })),
    onSuccess: ({ id }) => navigate(`/jobs/${id}`),
  });

  const edit = (text: string) => {
    setSql(text);
    convert.reset();
    submit.reset();
  };

  const replace = (text: string) => {
    const unedited = sql === "" || Object.values(templates).includes(sql);
    if (unedited) edit(text);
    else confirm({ title: m.replaceTitle, message: m.replaceHint, verb: m.replace, action: () => edit(text) });
  };

  return (
    <Page
      title={m.create}
      parent={{ title: m.syncJobs, href: "/sync" }}
      actions={
        <>
          <Button variant="default" loading={convert.isPending} onClick={() => convert.mutate()}>
            {m.showSql}
          </Button>
          <Button loading={submit.isPending} onClick={() => submit.mutate()}>
            {start ? m.submit : common.save}
          </Button>
        </>
      }
    >
      <ErrorNote error={submit.error ?? convert.error} />
      <div className="form-and-result">
        <Section
          title={m.jobFile}
          actions={
            <>
              <Menu position="bottom-end">
                <Menu.Target>
                  <Button variant="subtle" size="compact-xs" rightSection={<IconChevronDown size={14} />}>
                    {m.template}
                  </Button>
                </Menu.Target>
                <Menu.Dropdown>
                  {Object.entries(templates).map(([key, text]) => (
                    <Menu.Item key={key} onClick={() => replace(text)}>
                      {m.templates[key as keyof typeof templates]}
                    </Menu.Item>
                  ))}
                </Menu.Dropdown>
              </Menu>
              <FileButton accept=".json" onChange={(file) => void file?.text().then(replace, notifyFailure)}>
                {(props) => (
                  <Button {...props} variant="subtle" size="compact-xs" leftSection={<IconFileUpload size={14} />}>
                    {m.chooseFile}
                  </Button>
                )}
              </FileButton>
            </>
          }
        >
          <CodeField label={m.jobFile} height="calc(100vh - 200px)" value={sql} onChange={edit} />
        </Section>
        <Stack gap="sm">
          <TextInput label={common.name} value={name} onChange={(event) => setName(event.target.value)} />
          <NativeSelect
            label={jobWords.runsOn}
            data={[{ value: "", label: jobWords.embedded }, ...clusters.map((c) => c.name)]}
            value={cluster}
            onChange={(event) => setCluster(event.target.value)}
          />
          <PairsField
            label={jobWords.variables}
            description={m.variablesHint}
            value={variables}
            onChange={setVariables}
          />
          <Checkbox label={m.startNow} checked={start} onChange={(event) => setStart(event.target.checked)} />
          <Verdict script={{ sql, variables }} valid={m.valid} />
        </Stack>
      </div>
      {convert.data && (
        <Dialog size={880} title={m.sql} onClose={convert.reset}>
          <Stack gap="sm">
            <SqlView label={m.sql} sql={convert.data.sql} maxHeight="66vh" />
            <Diagnostics items={convert.data.diagnostics} />
          </Stack>
        </Dialog>
      )}
    </Page>
  );
}
