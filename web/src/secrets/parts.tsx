import { Code, CopyButton, Group, Textarea } from "@mantine/core";
import { IconCheck, IconCopy, IconPencil, IconTrash } from "@tabler/icons-react";
import { confirm, common, IconButton, Tag, Time } from "../ui";
import { m } from "./messages";

/** What a script writes, ready to be copied. */
export function Reference({ name, text }: { name: string; text: string }) {
  return (
    <Group gap={4} wrap="nowrap">
      <Code style={{ overflowWrap: "anywhere" }}>{text}</Code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <IconButton
            icon={copied ? IconCheck : IconCopy}
            label={copied ? common.copied : m.copyReference(name)}
            onClick={copy}
          />
        )}
      </CopyButton>
    </Group>
  );
}

export function Changed({ changed, author }: { changed: string; author: string }) {
  return (
    <>
      <Time value={changed} /> <span className="muted">· {author}</span>
    </>
  );
}

interface RowActionsProps {
  name: string;
  consequence: string;
  onEdit: () => void;
  remove: () => Promise<unknown>;
}

export function RowActions({ name, consequence, onEdit, remove }: RowActionsProps) {
  return (
    <Group gap={2} justify="flex-end" wrap="nowrap">
      <IconButton icon={IconPencil} label={m.edit(name)} onClick={onEdit} />
      <IconButton
        icon={IconTrash}
        label={m.remove(name)}
        onClick={() => confirm({ title: m.remove(name), message: consequence, verb: common.delete, action: remove })}
      />
    </Group>
  );
}

export function HostTags({ hosts }: { hosts: string[] }) {
  return (
    <Group gap={4}>
      {hosts.map((host) => (
        <Tag key={host}>{host}</Tag>
      ))}
    </Group>
  );
}

export const hostsIn = (text: string): string[] => [...new Set(text.split(/[\s,]+/).filter((host) => host !== ""))];

export const monospace = { input: { fontFamily: "var(--mantine-font-family-monospace)" } };

interface HostsFieldProps {
  label: string;
  more?: string;
  value: string;
  onChange: (text: string) => void;
}

export function HostsField({ label, more, value, onChange }: HostsFieldProps) {
  return (
    <Textarea
      label={label}
      description={`${m.hostsHint} ${more ?? ""}`}
      rows={4}
      resize="vertical"
      spellCheck={false}
      styles={monospace}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
