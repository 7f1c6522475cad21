import { Checkbox, Group, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconEye, IconHistory } from "@tabler/icons-react";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { usePaged } from "../api/queries";
import { formatTime } from "../i18n/format";
import { common, DataTable, Dialog, Empty, Facts, IconButton, Page, SearchField, Tag, useParam } from "../ui";
import { SqlView } from "../ui/Code";
import { useCaller } from "./identity";
import { m } from "./messages";

type Entry = Schemas["AuditEntry"];

function Outcome({ status }: Entry) {
  if (!status) return <Tag>{m.unfinished}</Tag>;
  if (status < 400) return <Tag tone="success">{m.succeeded}</Tag>;
  if (status === 401 || status === 403) return <Tag tone="danger">{m.refused}</Tag>;

  return (
    <Tag tone="warning">
      {m.failed} {status}
    </Tag>
  );
}

export default function Audit() {
  const caller = useCaller();
  const [user, setUser] = useParam("user");
  const [action, setAction] = useParam("action");
  const [scope, setScope] = useParam("scope");
  const wholeServer = scope === "server";
  const [wantedUser] = useDebouncedValue(user.trim(), 250);
  const [wantedAction] = useDebouncedValue(action.trim(), 250);
  const entries = usePaged(["audit", wholeServer, wantedUser, wantedAction], (cursor) =>
    body(
      api.GET(wholeServer ? "/api/v1/audit/all" : "/api/v1/audit", {
        params: { query: { cursor, user: wantedUser, action: wantedAction } },
      }),
    ),
  );
  const [shown, setShown] = useState<Entry>();

  return (
    <Page title={m.audit} description={m.auditHint}>
      <Group gap="sm">
        <SearchField label={m.user} value={user} onChange={setUser} />
        <SearchField label={m.action} placeholder={m.actionHint} w={240} value={action} onChange={setAction} />
        {caller.admin && (
          <Checkbox
            label={m.wholeServer}
            checked={wholeServer}
            onChange={(event) => setScope(event.target.checked ? "server" : null)}
          />
        )}
      </Group>
      <DataTable
        label={m.audit}
        rows={entries}
        rowKey={(entry) => entry.id}
        empty={<Empty icon={IconHistory} title={m.noEntries} />}
        columns={[
          {
            title: common.time,
            width: 190,
            cell: (entry) => (
              <time dateTime={entry.time} style={{ whiteSpace: "nowrap" }}>
                {formatTime(entry.time)}
              </time>
            ),
          },
          {
            title: m.user,
            cell: (entry) => (
              <>
                {entry.user ?? <span className="muted">{m.unknownUser}</span>} {entry.token && <Tag>{m.token}</Tag>}
              </>
            ),
          },
          ...(wholeServer
            ? [{ title: m.workspace, cell: (entry: Entry) => entry.workspace ?? <span className="muted">–</span> }]
            : []),
          { title: m.action, cell: (entry) => <code>{entry.action}</code> },
          {
            title: m.object,
            cell: (entry) => (
              <div className="clip" style={{ maxWidth: "26vw" }}>
                {entry.object ?? <span className="muted">{entry.path.replace("/api/v1/", "")}</span>}
              </div>
            ),
          },
          { title: m.outcome, cell: (entry) => <Outcome {...entry} /> },
          {
            align: "right",
            cell: (entry) => (
              <Group justify="flex-end">
                <IconButton icon={IconEye} label={m.details} onClick={() => setShown(entry)} />
              </Group>
            ),
          },
        ]}
      />
      {shown && (
        <Dialog title={shown.action} size="xl" onClose={() => setShown(undefined)}>
          <Stack gap="sm">
            <Facts
              items={[
                [common.time, formatTime(shown.time)],
                [m.user, shown.user],
                [m.workspace, shown.workspace],
                [m.address, shown.address],
                [m.outcome, <Outcome {...shown} />],
                [m.path, shown.path],
                [m.object, shown.object],
                [m.token, shown.token],
                [m.requestId, shown.requestId],
              ]}
            />
            {shown.detail && <SqlView label={m.details} sql={shown.detail} maxHeight={320} />}
          </Stack>
        </Dialog>
      )}
    </Page>
  );
}
