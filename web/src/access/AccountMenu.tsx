import { Button, Menu, PasswordInput } from "@mantine/core";
import {
  IconCheck,
  IconChevronDown,
  IconId,
  IconLock,
  IconLogout,
  IconStack2,
  IconUserCircle,
} from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, body } from "../api/client";
import { FormDialog, notify, notifyFailure } from "../ui";
import { useCaller } from "./identity";
import { m } from "./messages";
import { switchWorkspace } from "./workspace";

export function logOut(): void {
  body(api.POST("/api/v1/logout")).then(() => location.assign("/"), notifyFailure);
}

export function WorkspaceMenu() {
  const { here, workspaces, login } = useCaller();
  if (!here || (!login && workspaces.length === 1)) return null;
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <Button
          variant="default"
          aria-label={`${m.workspace}: ${here.name}`}
          leftSection={<IconStack2 size={15} />}
          rightSection={<IconChevronDown size={13} />}
        >
          {here.name}
        </Button>
      </Menu.Target>
      <Menu.Dropdown miw={220} mah="70vh" style={{ overflowY: "auto" }}>
        {workspaces.map(({ name, role }) => (
          <Menu.Item
            key={name}
            leftSection={<IconCheck size={14} opacity={name === here.name ? 1 : 0} />}
            rightSection={<span className="muted">{m.roles[role]}</span>}
            onClick={() => name !== here.name && switchWorkspace(name)}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function AccountMenu() {
  const { user, login } = useCaller();
  const [changing, setChanging] = useState(false);
  return (
    login && (
      <>
        <Menu position="bottom-end">
          <Menu.Target>
            <Button variant="subtle" color="gray" maw={260} leftSection={<IconUserCircle size={16} />}>
              {user}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item component={Link} href="/tokens" leftSection={<IconId size={14} />}>
              {m.tokens}
            </Menu.Item>
            <Menu.Item leftSection={<IconLock size={14} />} onClick={() => setChanging(true)}>
              {m.changePassword}
            </Menu.Item>
            <Menu.Item leftSection={<IconLogout size={14} />} onClick={logOut}>
              {m.logOut}
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
        {changing && <PasswordDialog onClose={() => setChanging(false)} />}
      </>
    )
  );
}

function PasswordDialog({ onClose }: { onClose: () => void }) {
  const [change, setChange] = useState({ old: "", new: "" });

  const save = async () => {
    await body(api.PUT("/api/v1/me/password", { body: change }));
    notify(m.passwordChanged);
  };

  return (
    <FormDialog title={m.changePassword} onSubmit={save} onClose={onClose}>
      <PasswordInput
        label={m.oldPassword}
        autoComplete="current-password"
        data-autofocus
        value={change.old}
        onChange={(event) => setChange({ ...change, old: event.target.value })}
      />
      <PasswordInput
        label={m.newPassword}
        description={m.passwordRule}
        autoComplete="new-password"
        value={change.new}
        onChange={(event) => setChange({ ...change, new: event.target.value })}
      />
    </FormDialog>
  );
}
