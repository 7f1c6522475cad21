import { Button, CopyButton, Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { IconId, IconPlus, IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { refresh, usePaged } from "../api/queries";
import { formatTime } from "../i18n/format";
import { common, confirm, DataTable, Dialog, Empty, FormDialog, IconButton, Note, Page, Tag, Time } from "../ui";
import { GrantFields, GrantTags, type Grant } from "./GrantFields";
import { useCaller } from "./identity";
import { UserField } from "./Members";
import { m } from "./messages";

function revoke({ id, name }: Schemas["Token"]): void {
  confirm({
    title: m.revokeToken,
    message: m.revokeHint(name),
    verb: m.revoke,
    action: () => body(api.DELETE("/api/v1/tokens/{id}", { params: { path: { id } } })).then(() => refresh("tokens")),
  });
}

function Expiry({ time }: { time: string | undefined }) {
  const [now] = useState(Date.now);
  if (!time) return m.never;
  return Date.parse(time) < now ? <Tag tone="danger">{m.expired}</Tag> : formatTime(time);
}

export default function Tokens() {
  const tokens = usePaged(["tokens"], (cursor) => body(api.GET("/api/v1/tokens", { params: { query: { cursor } } })));
  const [adding, setAdding] = useState(false);
  const [secret, setSecret] = useState<string>();

  return (
    <Page
      title={m.tokens}
      description={m.tokensHint}
      actions={
        <Button leftSection={<IconPlus size={14} />} onClick={() => setAdding(true)}>
          {m.addToken}
        </Button>
      }
    >
      <DataTable
        label={m.tokens}
        rows={tokens}
        rowKey={(token) => token.id}
        empty={<Empty icon={IconId} title={m.noTokens} />}
        columns={[
          { title: common.name, cell: (token) => <b>{token.name}</b> },
          { title: m.user, cell: (token) => token.user },
          { title: m.workspace, cell: (token) => token.workspace ?? <span className="muted">{m.anyWorkspace}</span> },
          {
            title: m.highestRole,
            cell: (token) => (token.admin ? <Tag tone="warning">{m.serverAdmin}</Tag> : <GrantTags {...token} />),
          },
          { title: m.expires, cell: (token) => <Expiry time={token.expires} /> },
          { title: m.lastUsed, cell: (token) => <Time value={token.used} /> },
          {
            align: "right",
            cell: (token) => (
              <Group justify="flex-end">
                <IconButton icon={IconTrash} label={`${m.revoke} ${token.name}`} onClick={() => revoke(token)} />
              </Group>
            ),
          },
        ]}
      />
      {adding && <TokenDialog onIssued={setSecret} onClose={() => setAdding(false)} />}
      {secret && !adding && (
        <Dialog title={m.yourToken} size="lg" onClose={() => setSecret(undefined)}>
          <Stack gap="sm">
            <Note tone="warning">{m.shownOnce}</Note>
            <TextInput
              aria-label={m.token}
              readOnly
              data-autofocus
              classNames={{ input: "mono" }}
              value={secret}
              onFocus={(event) => event.target.select()}
            />
            <Group gap="xs" justify="flex-end">
              <Button variant="default" onClick={() => setSecret(undefined)}>
                {m.done}
              </Button>
              {isSecureContext && (
                <CopyButton value={secret}>
                  {({ copied, copy }) => <Button onClick={copy}>{copied ? common.copied : common.copy}</Button>}
                </CopyButton>
              )}
            </Group>
          </Stack>
        </Dialog>
      )}
    </Page>
  );
}

const lifetimes = [7, 30, 90, 365].map((days) => ({ value: `${days * 24}h`, label: m.days(days) }));

function TokenDialog({ onIssued, onClose }: { onIssued: (secret: string) => void; onClose: () => void }) {
  const caller = useCaller();
  const [name, setName] = useState("");
  const [user, setUser] = useState(caller.login ? (caller.user ?? "") : "");
  const [workspace, setWorkspace] = useState(caller.here?.name ?? "");
  const [grant, setGrant] = useState<Grant>({ role: "developer" });
  const [lifetime, setLifetime] = useState("2160h");

  const create = async () => {
    const request = { name, user, workspace, ...grant, lifetime: lifetime || undefined };
    const { secret } = await body(api.POST("/api/v1/tokens", { body: request }));
    onIssued(secret);
    await refresh("tokens");
  };

  return (
    <FormDialog title={m.addToken} verb={common.create} disabled={!name.trim()} onSubmit={create} onClose={onClose}>
      <TextInput
        label={common.name}
        description={m.tokenNameHint}
        data-autofocus
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      {caller.admin && <UserField value={user} onChange={setUser} />}
      <Group grow gap="sm">
        <NativeSelect
          label={m.workspace}
          data={[...caller.workspaces.map((w) => w.name), { value: "", label: m.anyWorkspace }]}
          value={workspace}
          onChange={(event) => setWorkspace(event.target.value)}
        />
        <NativeSelect
          label={m.expires}
          data={[...lifetimes, { value: "", label: m.never }]}
          value={lifetime}
          onChange={(event) => setLifetime(event.target.value)}
        />
      </Group>
      <GrantFields label={m.highestRole} value={grant} onChange={setGrant} />
    </FormDialog>
  );
}
