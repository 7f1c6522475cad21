import { Button, Checkbox, Group, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { IconBell, IconPlus, IconTrash } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { Needs } from "../access/Needs";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh, usePaged } from "../api/queries";
import { byId, type Job } from "../jobs/queries";
import { eventNames } from "../jobs/StateTag";
import {
  choices,
  common,
  confirm,
  DataTable,
  Empty,
  FormDialog,
  IconButton,
  notify,
  notifyFailure,
  Page,
  useParam,
} from "../ui";
import { Deliveries } from "./Deliveries";
import { m } from "./messages";

type Webhook = Schemas["Webhook"];
type Format = keyof typeof m.formats;

const alerts: Webhook["events"] = [
  "failed",
  "repeated_restarts",
  "stale_checkpoint",
  "long_unreachable",
  "rolled_back",
  "lagging",
  "recovered",
];

const mailExample = "smtp://user@mail.example.com:587?from=sluice@example.com&to=ops@example.com";

export default function Webhooks() {
  const [adding, setAdding] = useState(false);
  const [opened, open] = useParam("deliveries");
  const hooks = usePaged(["webhooks"], (cursor) =>
    body(api.GET("/api/v1/webhooks", { params: { query: { cursor } } })),
  );
  const jobs =
    useQuery({
      queryKey: ["jobs", "all"],
      queryFn: () => readAll((cursor) => body(api.GET("/api/v1/jobs", { params: { query: { cursor, limit: 1000 } } }))),
    }).data ?? [];
  const shown = hooks.data?.find(({ id }) => id === opened);

  const remove = ({ id, name }: Webhook) =>
    confirm({
      title: m.deleteTitle(name),
      message: m.deleteHint,
      verb: common.delete,
      action: () => body(api.DELETE("/api/v1/webhooks/{id}", byId(id))).then(() => refresh("webhooks")),
    });

  return (
    <Page
      title={m.webhooks}
      description={m.about}
      actions={
        <Needs>
          <Button leftSection={<IconPlus size={14} />} onClick={() => setAdding(true)}>
            {m.add}
          </Button>
        </Needs>
      }
    >
      <DataTable
        label={m.webhooks}
        rows={hooks}
        rowKey={(hook) => hook.id}
        empty={<Empty icon={IconBell} title={m.none} hint={m.noneHint} />}
        columns={[
          {
            title: common.name,
            width: "18%",
            cell: (hook) => (
              <Link href={`/webhooks?deliveries=${hook.id}`} replace>
                {hook.name || hook.id}
              </Link>
            ),
          },
          { title: m.format, width: 90, cell: (hook) => m.formats[hook.format as Format] },
          {
            title: m.events,
            cell: (hook) => <span className="muted">{hook.events.map((type) => eventNames[type]).join(", ")}</span>,
          },
          {
            title: m.job,
            width: "15%",
            cell: ({ job }) =>
              job ? <Link href={`/jobs/${job}`}>{jobs.find(({ id }) => id === job)?.name ?? m.job}</Link> : m.allJobs,
          },
          {
            width: 160,
            cell: (hook) => (
              <Needs>
                <Group gap={6} wrap="nowrap" justify="flex-end">
                  <TestButton id={hook.id} />
                  <IconButton icon={IconTrash} label={m.deleteHook(hook.name)} onClick={() => remove(hook)} />
                </Group>
              </Needs>
            ),
          },
        ]}
      />
      {adding && <AddDialog jobs={jobs} onClose={() => setAdding(false)} />}
      {shown && <Deliveries hook={shown} onClose={() => open(null)} />}
    </Page>
  );
}

function TestButton({ id }: { id: string }) {
  const test = useMutation({
    mutationFn: () => body(api.POST("/api/v1/webhooks/{id}/test", byId(id))),
    onSuccess: ({ error }) => (error ? notifyFailure(new Error(error)) : notify(m.delivered)),
    onError: notifyFailure,
  });
  return (
    <Button variant="default" size="compact-xs" loading={test.isPending} onClick={() => test.mutate()}>
      {m.test}
    </Button>
  );
}

function AddDialog({ jobs, onClose }: { jobs: Job[]; onClose: () => void }) {
  const [hook, setHook] = useState({
    name: "",
    url: "",
    secret: "",
    job: "",
    format: "json" as Format,
    events: alerts,
  });

  const field = (key: Exclude<keyof typeof hook, "events">) => ({
    value: hook[key],
    onChange: (event: { target: { value: string } }) => setHook({ ...hook, [key]: event.target.value }),
  });

  const add = () => body(api.POST("/api/v1/webhooks", { body: hook })).then(() => refresh("webhooks"));
  const isEmail = hook.format === "email";
  const events = new Set([...alerts, ...(Object.keys(eventNames) as Webhook["events"])]);

  return (
    <FormDialog
      size={600}
      title={m.add}
      verb={common.add}
      disabled={hook.events.length === 0}
      onSubmit={add}
      onClose={onClose}
    >
      <SimpleGrid cols={2}>
        <TextInput required data-autofocus label={common.name} {...field("name")} />
        <NativeSelect label={m.format} data={choices(m.formats)} {...field("format")} />
      </SimpleGrid>
      <TextInput
        required
        type="url"
        label={m.url}
        description={isEmail ? m.mailUrlHint : m.neverShown}
        placeholder={isEmail ? mailExample : undefined}
        {...field("url")}
      />
      <TextInput
        required={hook.format === "json"}
        type="password"
        autoComplete="new-password"
        label={m.secret}
        description={isEmail ? m.mailSecretHint : m.secretHint}
        {...field("secret")}
      />
      <NativeSelect
        label={m.job}
        data={[{ value: "", label: m.allJobs }, ...jobs.map(({ id, name }) => ({ value: id, label: name }))]}
        {...field("job")}
      />
      <Checkbox.Group label={m.events} value={hook.events} onChange={(chosen) => setHook({ ...hook, events: chosen })}>
        <SimpleGrid cols={3} verticalSpacing={8} mt={6}>
          {[...events].map((type) => (
            <Checkbox key={type} value={type} label={eventNames[type]} />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
    </FormDialog>
  );
}
