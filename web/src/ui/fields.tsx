import { Button, Group, Input, Stack, TextInput, type TextInputProps } from "@mantine/core";
import { IconPlus, IconSearch, IconX } from "@tabler/icons-react";
import { useState } from "react";
import { IconButton } from "./bits";
import { common } from "./messages";

/** The data of a select, from its titles by value. */
export const choices = (titles: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(titles).map(([value, label]) => ({ value, label }));

interface SearchFieldProps extends Omit<TextInputProps, "onChange"> {
  label?: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchField({ label = common.search, value, onChange, ...rest }: SearchFieldProps) {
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

interface PairsFieldProps {
  label: string;
  description?: string;
  value: Pairs;
  onChange: (value: Pairs) => void;
}

/** Edits keys and their values. */
export function PairsField({ label, description, value, onChange }: PairsFieldProps) {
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
