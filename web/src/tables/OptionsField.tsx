import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { PairsField } from "../ui";
import type { Role, TableDraft } from "./draft";
import { m } from "./messages";
import { appliesTo, isUsual, optionsFor, specRole, withConnector, type Option } from "./options";

function choicesOf({ type, values }: Option): string[] | undefined {
  if (type === "boolean") return ["true", "false"];
  return type === "enum" || type === "format" ? values : undefined;
}

interface OptionFieldProps {
  option: Option;
  value: string | undefined;
  onChange: (value: string) => void;
}

function OptionField({ option, value = "", onChange }: OptionFieldProps) {
  const shared = {
    label: option.key,
    withAsterisk: option.required,
    value,
    inputWrapperOrder: ["label" as const, "input" as const, "description" as const],
    description: option.flinkOnly ? `${option.doc} (${m.flinkOnly})` : option.doc,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  const choices = choicesOf(option);
  return choices ? (
    <NativeSelect
      {...shared}
      data={[
        { value: "", label: option.default ? `(${option.default})` : "" },
        ...new Set([...choices, value].filter(Boolean)),
      ]}
    />
  ) : (
    <TextInput
      {...shared}
      placeholder={option.default}
      type={option.secret && !value.startsWith("${") ? "password" : "text"}
      autoComplete={option.secret ? "new-password" : "off"}
    />
  );
}

interface OptionsFieldProps {
  specs: Schemas["Connectors"];
  draft: TableDraft;
  role: Role | undefined;
  onChange: (more: Partial<TableDraft>) => void;
}

/** The WITH clause, as a form that follows from the connector's spec. */
export function OptionsField({ specs, draft, role, onChange }: OptionsFieldProps) {
  const { connector = "", ...options } = draft.options;
  const [initialOptions] = useState(options);
  const [expanded, setExpanded] = useState(false);
  const declared = optionsFor(specs, draft).filter(
    (o) => !role || appliesTo(o, role) || o.key in options || o.key in initialOptions,
  );
  const isMain = (o: Option) => isUsual(o) || o.key in initialOptions;
  const rest = declared.filter((o) => !isMain(o));

  const partOf = (listed: boolean) =>
    Object.fromEntries(Object.entries(options).filter(([key]) => declared.some((o) => o.key === key) === listed));

  const set = (key: string, value: string) => {
    const next = { ...draft.options, [key]: value };
    if (value === "") delete next[key];
    onChange({ options: next });
  };

  const fields = (list: Option[]) =>
    list.length > 0 && (
      <SimpleGrid cols={2} verticalSpacing="sm">
        {list.map((o) => (
          <OptionField key={o.key} option={o} value={options[o.key]} onChange={(value) => set(o.key, value)} />
        ))}
      </SimpleGrid>
    );

  const checked = specs.connectors
    .filter((c) => !role || c.roles.includes(specRole[role]) || c.name === connector)
    .map((c) => c.name);
  const unchecked = [...new Set([...specs.otherConnectors, connector])].filter((name) => !checked.includes(name));

  return (
    <>
      <NativeSelect
        label={m.connector}
        value={connector}
        description={specs.connectors.find((c) => c.name === connector)?.doc}
        inputWrapperOrder={["label", "input", "description"]}
        data={[
          { group: m.checkedGroup, items: checked },
          { group: m.uncheckedGroup, items: unchecked },
        ]}
        onChange={(event) => onChange(withConnector(specs, draft, event.target.value))}
      />
      {fields(declared.filter(isMain))}
      {rest.length > 0 && (
        <details className="more-options" onToggle={(event) => setExpanded(event.currentTarget.open)}>
          <summary>{m.moreOptions(rest.length)}</summary>
          {expanded && fields(rest)}
        </details>
      )}
      <PairsField
        label={m.otherOptions}
        description={m.otherOptionsHint}
        value={partOf(false)}
        onChange={(others) => onChange({ options: { ...(connector && { connector }), ...partOf(true), ...others } })}
      />
    </>
  );
}
