import { Button, Group, TextInput } from "@mantine/core";
import { IconArchive, IconArchiveOff, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { refresh, usePaged } from "../api/queries";
import { QuotasButton } from "../quotas/QuotasButton";
import { common, confirm, DataTable, FormDialog, IconButton, Page, Tag } from "../ui";
import { useCaller } from "./identity";
import { m } from "./messages";

const changed = () => Promise.all([refresh("workspaces"), refresh("me")]);

function toggle({ name, archived }: Schemas["WorkspaceInfo"]): void {
  const verb = archived ? m.reopen : m.archive;
  confirm({
    title: `${verb} ${name}`,
    message: archived ? m.reopenHint : m.archiveHint,
    verb,
    danger: !archived,
    action: async () => {
      await body(api.PATCH("/api/v1/workspaces/{name}", { params: { path: { name } }, body: { archived: !archived } }));
      await changed();
    },
  });
}

export default function Workspaces() {
  const { here } = useCaller();
  const workspaces = usePaged(["workspaces"], (cursor) =>
    body(api.GET("/api/v1/workspaces", { params: { query: { cursor } } })),
  );
  const [name, setName] = useState<string>();

  return (
    <Page
      title={m.workspaces}
      description={m.workspacesHint}
      actions={
        <Button leftSection={<IconPlus size={14} />} onClick={() => setName("")}>
          {m.addWorkspace}
        </Button>
      }
    >
      <DataTable
        label={m.workspaces}
        rows={workspaces}
        rowKey={(workspace) => workspace.name}
        columns={[
          {
            title: common.name,
            width: "30%",
            cell: (workspace) => (
              <>
                <b>{workspace.name}</b> {workspace.name === here?.name && <Tag tone="accent">{m.current}</Tag>}
              </>
            ),
          },
          {
            title: m.status,
            cell: ({ archived }) => (
              <Tag dot tone={archived ? "neutral" : "success"}>
                {archived ? m.archived : m.active}
              </Tag>
            ),
          },
          {
            align: "right",
            cell: (workspace) => (
              <Group gap={2} justify="flex-end" wrap="nowrap">
                {workspace.name !== "default" && (
                  <IconButton
                    icon={workspace.archived ? IconArchiveOff : IconArchive}
                    label={`${workspace.archived ? m.reopen : m.archive} ${workspace.name}`}
                    onClick={() => toggle(workspace)}
                  />
                )}
                {!workspace.archived && <QuotasButton workspace={workspace.name} />}
              </Group>
            ),
          },
        ]}
      />
      {name !== undefined && (
        <FormDialog
          title={m.addWorkspace}
          verb={common.create}
          disabled={!name}
          onSubmit={() => body(api.POST("/api/v1/workspaces", { body: { name } })).then(changed)}
          onClose={() => setName(undefined)}
        >
          <TextInput
            label={common.name}
            description={m.workspaceRule}
            data-autofocus
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </FormDialog>
      )}
    </Page>
  );
}
