import { Button, Checkbox, Group, PasswordInput, TextInput } from "@mantine/core";
import { IconPencil, IconPlus, IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { refresh, usePaged } from "../api/queries";
import { common, confirm, DataTable, FormDialog, IconButton, Note, Page, Tag, Time } from "../ui";
import { useCaller } from "./identity";
import { m } from "./messages";

type Account = Schemas["Account"];

function remove({ name }: Account): void {
  confirm({
    title: m.deleteUser,
    message: m.deleteUserHint(name),
    verb: common.delete,
    action: async () => {
      await body(api.DELETE("/api/v1/users/{user}", { params: { path: { user: name } } }));
      await refresh("users");
    },
  });
}

export default function Users() {
  const caller = useCaller();
  const users = usePaged(["users"], (cursor) => body(api.GET("/api/v1/users", { params: { query: { cursor } } })));
  const [editing, setEditing] = useState<Account | "new">();

  return (
    <Page
      title={m.users}
      description={m.usersHint}
      actions={
        <Button leftSection={<IconPlus size={14} />} onClick={() => setEditing("new")}>
          {m.addUser}
        </Button>
      }
    >
      {!caller.login && <Note>{m.noLogin}</Note>}
      <DataTable
        label={m.users}
        rows={users}
        rowKey={(user) => user.name}
        columns={[
          {
            title: common.name,
            width: "30%",
            cell: (user) => (
              <>
                <b>{user.name}</b> {user.admin && <Tag tone="accent">{m.serverAdmin}</Tag>}
              </>
            ),
          },
          { title: m.logsInWith, cell: (user) => m.logins[user.login] },
          {
            title: m.status,
            cell: (user) => (
              <Tag dot tone={user.disabled ? "neutral" : "success"}>
                {user.disabled ? m.disabled : m.active}
              </Tag>
            ),
          },
          { title: m.created, cell: (user) => <Time value={user.created} /> },
          {
            align: "right",
            cell: (user) =>
              user.name !== caller.user && (
                <Group gap={2} justify="flex-end" wrap="nowrap">
                  <IconButton
                    icon={IconPencil}
                    label={`${common.edit} ${user.name}`}
                    onClick={() => setEditing(user)}
                  />
                  <IconButton icon={IconTrash} label={`${common.delete} ${user.name}`} onClick={() => remove(user)} />
                </Group>
              ),
          },
        ]}
      />
      {editing && <UserDialog user={editing === "new" ? undefined : editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

function UserDialog({ user, onClose }: { user?: Account; onClose: () => void }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const [admin, setAdmin] = useState(user?.admin ?? false);
  const [disabled, setDisabled] = useState(user?.disabled ?? false);

  const save = async () => {
    if (user) {
      const params = { path: { user: user.name } };
      await body(api.PATCH("/api/v1/users/{user}", { params, body: { password, admin, disabled } }));
    } else {
      await body(api.POST("/api/v1/users", { body: { name: name.trim().toLowerCase(), password, admin } }));
    }
    await refresh("users");
  };

  return (
    <FormDialog
      title={user?.name ?? m.addUser}
      verb={user ? common.save : common.create}
      disabled={!user && !name.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      {!user && (
        <TextInput
          label={common.name}
          autoComplete="off"
          data-autofocus
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      )}
      {user?.login !== "sso" && (
        <PasswordInput
          label={user ? m.newPassword : m.password}
          description={`${m.passwordRule} ${user ? m.keepPassword : m.noPassword}`}
          autoComplete="new-password"
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      )}
      <Checkbox
        label={m.serverAdmin}
        description={m.serverAdminHint}
        checked={admin}
        onChange={(event) => setAdmin(event.target.checked)}
      />
      {user && (
        <Checkbox
          label={m.disabled}
          description={m.disabledHint}
          checked={disabled}
          onChange={(event) => setDisabled(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}
