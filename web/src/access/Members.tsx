import { Autocomplete, Button, Group } from "@mantine/core";
import { IconPencil, IconPlus, IconUserMinus, IconUsers } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh, usePaged } from "../api/queries";
import { common, confirm, DataTable, Empty, FormDialog, IconButton, Page } from "../ui";
import { GrantFields, GrantTags, type Grant } from "./GrantFields";
import { holds, useCaller } from "./identity";
import { m } from "./messages";

type Member = Schemas["Member"];

const changed = () => Promise.all([refresh("members"), refresh("me")]);

function remove({ user }: Member): void {
  confirm({
    title: m.removeMember,
    message: m.removeMemberHint(user),
    verb: common.remove,
    action: () => body(api.DELETE("/api/v1/members/{user}", { params: { path: { user } } })).then(changed),
  });
}

export default function Members() {
  const caller = useCaller();
  const isAdmin = holds(caller, "admin");
  const members = usePaged(["members"], (cursor) =>
    body(api.GET("/api/v1/members", { params: { query: { cursor } } })),
  );
  const [editing, setEditing] = useState<Member | "new">();

  return (
    <Page
      title={m.members}
      description={m.membersHint(caller.here?.name ?? "")}
      actions={
        isAdmin && (
          <Button leftSection={<IconPlus size={14} />} onClick={() => setEditing("new")}>
            {m.addMember}
          </Button>
        )
      }
    >
      <DataTable
        label={m.members}
        rows={members}
        rowKey={(member) => member.user}
        empty={<Empty icon={IconUsers} title={m.noMembers} />}
        columns={[
          { title: m.user, width: "30%", cell: (member) => <b>{member.user}</b> },
          { title: m.role, width: "30%", cell: (member) => <GrantTags {...member} /> },
          { title: m.givenBy, cell: (member) => (member.byGroup ? m.byGroup : m.byAdmin) },
          {
            align: "right",
            cell: (member) =>
              isAdmin && (
                <Group gap={2} justify="flex-end" wrap="nowrap">
                  <IconButton
                    icon={IconPencil}
                    label={`${common.edit} ${member.user}`}
                    onClick={() => setEditing(member)}
                  />
                  <IconButton
                    icon={IconUserMinus}
                    label={`${common.remove} ${member.user}`}
                    onClick={() => remove(member)}
                  />
                </Group>
              ),
          },
        ]}
      />
      {editing && (
        <MemberDialog member={editing === "new" ? undefined : editing} onClose={() => setEditing(undefined)} />
      )}
    </Page>
  );
}

interface UserFieldProps {
  description?: string;
  value: string;
  onChange: (value: string) => void;
}

/** Offers the users' names to an admin of the server. Nobody else may list them. */
export function UserField({ description, value, onChange }: UserFieldProps) {
  const users = useQuery({
    queryKey: ["users", "all"],
    enabled: useCaller().admin,
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/users", { params: { query: { cursor } } }))),
  });
  const names = (users.data ?? []).map(({ name }) => name);
  return (
    <Autocomplete
      label={m.user}
      description={description}
      data={value && !names.includes(value) ? names : []}
      limit={8}
      value={value}
      onChange={onChange}
    />
  );
}

function MemberDialog({ member, onClose }: { member?: Member; onClose: () => void }) {
  const [user, setUser] = useState(member?.user ?? "");
  const [grant, setGrant] = useState<Grant>({ role: member?.role ?? "developer", jars: member?.jars });

  const save = async () => {
    await body(
      api.PUT("/api/v1/members/{user}", { params: { path: { user: user.trim().toLowerCase() } }, body: grant }),
    );
    await changed();
  };

  return (
    <FormDialog title={member?.user ?? m.addMember} disabled={!user.trim()} onSubmit={save} onClose={onClose}>
      {!member && <UserField value={user} onChange={setUser} />}
      <GrantFields value={grant} onChange={setGrant} />
    </FormDialog>
  );
}
