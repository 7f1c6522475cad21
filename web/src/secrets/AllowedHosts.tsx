import { Button, Group, Radio, Stack } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { holds, useCaller } from "../access/identity";
import { api, body, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { common, ErrorNote, Loaded, Note, notify, Page, Section } from "../ui";
import { m } from "./messages";
import { HostsField, hostsIn, HostTags } from "./parts";

export default function AllowedHosts() {
  const limits = useQuery({ queryKey: ["allowed-hosts"], queryFn: () => body(api.GET("/api/v1/allowed-hosts")) });
  const isAdmin = holds(useCaller(), "admin");
  return (
    <Page title={m.allowedHosts} description={m.hostsAbout}>
      <Loaded query={limits}>
        {(stored) => (
          <>
            <Section title={m.workspace}>
              {isAdmin ? <LimitForm key={JSON.stringify(stored)} stored={stored} /> : <Limit {...stored} />}
            </Section>
            <Section title={m.server}>
              <div className="muted">{stored.server ? m.serverHint : m.noServerLimit}</div>
              {stored.server && <HostTags hosts={stored.server} />}
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Limit({ limited, hosts }: Schemas["AllowedHosts"]) {
  if (limited && hosts.length === 0) return <Note tone="warning">{m.nothingAllowed}</Note>;
  return (
    <>
      <div className="muted">{limited ? m.limited : m.anyHost}</div>
      {limited && <HostTags hosts={hosts} />}
    </>
  );
}

function LimitForm({ stored }: { stored: Schemas["AllowedHosts"] }) {
  const [limited, setLimited] = useState(stored.limited);
  const [text, setText] = useState(stored.hosts.join("\n"));
  const save = useMutation({
    mutationFn: () =>
      body(api.PUT("/api/v1/allowed-hosts", { body: { limited, hosts: limited ? hostsIn(text) : stored.hosts } })),
    onSuccess: () => {
      notify(m.limitSaved);
      return refresh("allowed-hosts");
    },
  });

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <Stack gap="sm" maw={640}>
        <Radio.Group
          aria-label={m.workspace}
          value={String(limited)}
          onChange={(choice) => setLimited(choice === "true")}
        >
          <Stack gap={8}>
            <Radio value="false" label={m.anyHost} />
            <Radio value="true" label={m.limited} />
          </Stack>
        </Radio.Group>
        {limited && <HostsField label={m.hosts} more={m.brokersHint} value={text} onChange={setText} />}
        {limited && hostsIn(text).length === 0 && <Note tone="warning">{m.nothingAllowed}</Note>}
        <ErrorNote error={save.error} />
        <Group>
          <Button type="submit" loading={save.isPending}>
            {common.save}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
