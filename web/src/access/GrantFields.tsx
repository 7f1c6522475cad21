import { Checkbox, Radio, Stack } from "@mantine/core";
import { Tag } from "../ui";
import { roles, type Role } from "./identity";
import { m } from "./messages";

export interface Grant {
  role: Role;
  jars?: boolean;
}

interface GrantFieldsProps {
  label?: string;
  value: Grant;
  onChange: (value: Grant) => void;
}

export function GrantFields({ label = m.role, value, onChange }: GrantFieldsProps) {
  return (
    <>
      <Radio.Group
        label={label}
        value={value.role}
        onChange={(role) => onChange({ role, jars: value.jars && role !== "viewer" })}
      >
        <Stack gap={8} mt={6}>
          {roles.map((role) => (
            <Radio key={role} size="xs" value={role} label={m.roles[role]} description={m.roleHints[role]} />
          ))}
        </Stack>
      </Radio.Group>
      <Checkbox
        label={m.jars}
        description={m.jarsHint}
        disabled={value.role === "viewer"}
        checked={value.jars ?? false}
        onChange={(event) => onChange({ role: value.role, jars: event.target.checked })}
      />
    </>
  );
}

export function GrantTags({ role, jars }: Grant) {
  return (
    <>
      <Tag tone={role === "viewer" ? "neutral" : "accent"}>{m.roles[role]}</Tag>{" "}
      {jars && <Tag tone="warning">{m.jars}</Tag>}
    </>
  );
}
