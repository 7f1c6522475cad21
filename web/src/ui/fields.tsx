import { Button, Group, Input, Modal, Stack, TextInput, type TextInputProps } from "@mantine/core";
import { IconPlus, IconSearch, IconX } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { IconButton } from "./bits";
import { common } from "./messages";
import { ErrorNote } from "./states";

/** When the component goes and takes the focus with it, gives the focus back to where it was before. */
export function useReturnFocus(): void {
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    },
    [opener],
  );
}

/** A dialog that is open while it is mounted. */
export function Dialog({
  title,
  size,
  onClose,
  children,
}: {
  title: string;
  size?: string | number;
  onClose: () => void;
  children: ReactNode;
}) {
  useReturnFocus();
  return (
    <Modal opened title={title} size={size} onClose={onClose} closeOnClickOutside={false}>
      {children}
    </Modal>
  );
}

interface FormDialogProps {
  title: string;
  verb?: string;
  danger?: boolean;
  disabled?: boolean;
  size?: string | number;
  /** The dialog closes when this succeeds, and shows the error when it throws. */
  onSubmit: () => unknown;
  onClose: () => void;
  /** More buttons, at the left. */
  extra?: ReactNode;
  children: ReactNode;
}

export function FormDialog({
  title,
  verb = common.save,
  danger,
  disabled,
  size,
  onSubmit,
  onClose,
  extra,
  children,
}: FormDialogProps) {
  const submit = useMutation({ mutationFn: async () => await onSubmit(), onSuccess: onClose });
  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <form onSubmit={(event) => (event.preventDefault(), event.stopPropagation(), submit.mutate())}>
        <Stack gap="sm">
          {children}
          <ErrorNote error={submit.error} />
          <Group gap="xs" mt={4}>
            {extra}
            <Button variant="default" ml="auto" onClick={onClose}>
              {common.cancel}
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} disabled={disabled} loading={submit.isPending}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}

/** The data of a select, from its titles by value. */
export const choices = (titles: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(titles).map(([value, label]) => ({ value, label }));

export function SearchField({
  label = common.search,
  value,
  onChange,
  ...rest
}: { label?: string; value: string; onChange: (value: string) => void } & Omit<TextInputProps, "onChange">) {
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={14} />}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    />
  );
}

type Pairs = Record<string, string>;

const named = (rows: [string, string][]): Pairs =>
  Object.fromEntries(rows.filter(([key]) => key.trim() !== "").map(([key, value]) => [key.trim(), value]));

/** Edits keys and their values. */
export function PairsField({
  label,
  description,
  value,
  onChange,
}: {
  label: string;
  description?: string;
  value: Pairs;
  onChange: (value: Pairs) => void;
}) {
  const [typed, setTyped] = useState(Object.entries(value));
  // The rows as typed hold blank and repeated keys too; they give way when the value changes from outside.
  const same = (a: Pairs, b: Pairs) =>
    JSON.stringify(Object.entries(a).sort()) === JSON.stringify(Object.entries(b).sort());
  const rows = same(named(typed), value) ? typed : Object.entries(value);
  const change = (next: [string, string][]) => {
    setTyped(next);
    onChange(named(next));
  };
  return (
    <Input.Wrapper label={label} description={description} labelElement="div" role="group" aria-label={label}>
      <Stack gap={4} mt={4} align="flex-start">
        {rows.map(([key, text], i) => (
          <Group key={i} gap={4} wrap="nowrap" w="100%">
            <TextInput
              flex={3}
              aria-label={common.key}
              placeholder={common.key}
              value={key}
              onChange={(event) => change(rows.with(i, [event.target.value, text]))}
            />
            <TextInput
              flex={2}
              aria-label={common.value}
              placeholder={common.value}
              value={text}
              onChange={(event) => change(rows.with(i, [key, event.target.value]))}
            />
            <IconButton icon={IconX} label={common.remove} onClick={() => change(rows.toSpliced(i, 1))} />
          </Group>
        ))}
        <Button
          variant="subtle"
          size="compact-xs"
          leftSection={<IconPlus size={14} />}
          onClick={() => change([...rows, ["", ""]])}
        >
          {common.add}
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}
