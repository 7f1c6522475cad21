import type { Schemas } from "../api/client";
import type { Role, TableDraft } from "./draft";

export type Option = Schemas["OptionSpec"];

/** A table's role, as the connectors' specs name it. */
export const specRole = { source: "source", sink: "sink", dimension: "lookup" } as const satisfies Record<Role, string>;

// Not required by themselves, since another key can stand in for each, but what most tables set.
const usual = new Set([
  "topic",
  "format",
  "username",
  "password",
  "properties.group.id",
  "scan.startup.mode",
  "rows-per-second",
  "number-of-rows",
]);

export const isUsual = (o: Option): boolean => o.required === true || usual.has(o.key);

/** Lists the keys that a draft may set: its connector's, those of the formats it has chosen, and those for its columns. */
export function optionsFor(
  specs: Schemas["Connectors"],
  { options, columns }: Pick<TableDraft, "options" | "columns">,
): Option[] {
  const connector = specs.connectors.find((c) => c.name === options.connector);
  return (connector?.options ?? []).flatMap((o): Option[] => {
    if (o.key.endsWith("*")) return [];
    if (o.key.includes("#")) {
      return columns
        .filter((c) => c.name && c.kind === "physical")
        .map((c) => ({ ...o, key: o.key.replace("#", () => c.name) }));
    }
    if (o.type !== "format") return [o];
    const format = specs.formats.find((f) => f.name === options[o.key]);
    const prefix = `${o.key.slice(0, -"format".length)}${format?.name}.`;
    const values = [...specs.formats.map((f) => f.name), ...specs.otherFormats];
    return [{ ...o, values }, ...(format?.options ?? []).map((inner) => ({ ...inner, key: prefix + inner.key }))];
  });
}

export const appliesTo = (o: Option, role: Role): boolean => !o.roles || o.roles.includes(specRole[role]);

/** Moves a draft to another connector, with the options that both have. */
export function withConnector(specs: Schemas["Connectors"], draft: TableDraft, connector: string): TableDraft {
  const known = new Set(optionsFor(specs, { ...draft, options: { ...draft.options, connector } }).map((o) => o.key));
  return {
    ...draft,
    options: { connector, ...Object.fromEntries(Object.entries(draft.options).filter(([key]) => known.has(key))) },
  };
}
