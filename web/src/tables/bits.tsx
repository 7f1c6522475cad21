import { Input, SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";
import { ErrorNote, Loaded, Note, Page, Tag } from "../ui";
import type { Role } from "./draft";
import { m } from "./messages";
import { useConnectors, useTable, type Connectors, type Table, type useConnectionTest } from "./queries";

export const parent = { title: m.tables, href: "/tables" };
export const roles: Role[] = ["source", "sink", "dimension"];
export const roleChoices = roles.map((value) => ({ value, label: m.roles[value] }));

const tones = { source: "accent", sink: "success", dimension: "warning" } as const;

export function RoleTag({ role }: { role: Role | undefined }) {
  return role && <Tag tone={tones[role]}>{m.roles[role]}</Tag>;
}

export function RoleField({ value, onChange }: { value: Role | undefined; onChange: (role: Role) => void }) {
  return (
    <Input.Wrapper label={m.role} labelElement="div">
      <SegmentedControl
        fullWidth
        miw={240}
        aria-label={m.role}
        data={roleChoices}
        value={value ?? ""}
        onChange={(role) => onChange(role as Role)}
      />
    </Input.Wrapper>
  );
}

export function ConnectionNote({ test: { data, error } }: { test: ReturnType<typeof useConnectionTest> }) {
  return data ? (
    <Note tone={data.ok ? "success" : "danger"}>{data.problem ?? m.reachable}</Note>
  ) : (
    <ErrorNote error={error} />
  );
}

export function WithTable({ id, children }: { id: string; children: (table: Table) => ReactNode }) {
  const table = useTable(id);
  return table.data ? (
    children(table.data)
  ) : (
    <Page title={m.table} parent={parent}>
      <Loaded query={table}>{() => null}</Loaded>
    </Page>
  );
}

interface WithConnectorsProps {
  title: string;
  children: (specs: Connectors) => ReactNode;
}

/** Shows a page once the server has said what its connectors offer. */
export function WithConnectors({ title, children }: WithConnectorsProps) {
  const specs = useConnectors();
  if (specs.data) return children(specs.data);
  return (
    <Page title={title} parent={parent}>
      <Loaded query={specs}>{() => null}</Loaded>
    </Page>
  );
}
