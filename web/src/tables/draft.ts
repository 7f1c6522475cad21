import type { Schemas } from "../api/client";

export type Role = NonNullable<Schemas["SavedTable"]["role"]>;

export interface ColumnDraft {
  /** Tells rows apart while their names are being typed. */
  key: number;
  name: string;
  kind: "physical" | "computed" | "metadata";
  type: string;
  /** A computed column's expression, or the connector's name for a metadata column. */
  source: string;
  virtual: boolean;
  primary: boolean;
  comment: string;
}

/** A table as its form holds it. */
export interface TableDraft {
  /** The catalog and the database, or only the database, or neither. */
  parent: string[];
  name: string;
  comment: string;
  columns: ColumnDraft[];
  watermark: { column: string; expr: string };
  options: Record<string, string>;
  /** What the form does not show, and must not lose. */
  kept: Pick<NonNullable<Schemas["Definition"]["table"]>, "primaryKey" | "partitionKeys" | "distribution">;
}

let columnsMade = 0;

export function newColumn(given: Partial<ColumnDraft> = {}): ColumnDraft {
  return {
    key: columnsMade++,
    name: "",
    kind: "physical",
    type: "STRING",
    source: "",
    virtual: false,
    primary: false,
    comment: "",
    ...given,
  };
}

export function newDraft(): TableDraft {
  const options = { connector: "kafka", format: "json" };
  return {
    parent: [],
    name: "",
    comment: "",
    columns: [newColumn()],
    watermark: { column: "", expr: "" },
    options,
    kept: {},
  };
}

export function draftOf({ id, comment, options, table }: Schemas["Definition"]): TableDraft {
  const { columns = [], watermark, ...kept } = table ?? {};
  return {
    parent: [id.catalog, id.database ?? ""],
    name: id.name ?? "",
    comment: comment ?? "",
    columns: columns.map((c) =>
      newColumn({
        name: c.name,
        kind: c.expr ? "computed" : c.metadata ? "metadata" : "physical",
        type: c.type,
        source: c.expr ?? c.metadata?.from ?? "",
        virtual: c.metadata?.virtual ?? false,
        primary: table?.primaryKey?.columns.includes(c.name) ?? false,
        comment: c.comment ?? "",
      }),
    ),
    watermark: watermark ?? { column: "", expr: "" },
    options: options ?? {},
    kept,
  };
}

/** Keeps a "${" in a name or a value from being taken for a variable. */
const literally = (text: string): string => text.replaceAll("${", () => "$${");

export const quoteName = (name: string): string => "`" + literally(name).replaceAll("`", "``") + "`";

const quoteText = (text: string): string => "'" + literally(text).replaceAll("'", "''") + "'";

// A reference to a stored secret is the one "${" that an option means.
const quoteOption = (value: string): string => quoteText(value).replaceAll("$${secret:", "${secret:");

const nameList = (names: string[]): string => names.map(quoteName).join(", ");

function columnDDL(c: ColumnDraft): string {
  const body = {
    physical: c.type,
    computed: `AS ${c.source}`,
    metadata: `${c.type} METADATA${c.source && ` FROM ${quoteText(c.source)}`}${c.virtual ? " VIRTUAL" : ""}`,
  }[c.kind];
  return `${quoteName(c.name)} ${body}${c.comment && ` COMMENT ${quoteText(c.comment)}`}`;
}

function keyDDL({ columns, kept }: TableDraft): string[] {
  const chosen = columns.filter((c) => c.primary && c.name).map((c) => c.name);
  const before = kept.primaryKey;
  if (before?.columns.length === chosen.length && chosen.every((name) => before.columns.includes(name))) {
    return [`CONSTRAINT ${quoteName(before.name)} PRIMARY KEY (${nameList(before.columns)}) NOT ENFORCED`];
  }
  return chosen.length > 0 ? [`PRIMARY KEY (${nameList(chosen)}) NOT ENFORCED`] : [];
}

function distributionDDL({ algorithm, columns, buckets }: NonNullable<TableDraft["kept"]["distribution"]>): string {
  return `DISTRIBUTED${columns ? ` BY ${algorithm ?? ""}(${nameList(columns)})` : ""}${buckets ? ` INTO ${buckets} BUCKETS` : ""}`;
}

/** Writes the CREATE TABLE of a draft. */
export function ddlOf(draft: TableDraft): string {
  const { watermark, kept } = draft;
  const members = [
    ...draft.columns.filter((c) => c.name).map(columnDDL),
    ...(watermark.column ? [`WATERMARK FOR ${quoteName(watermark.column)} AS ${watermark.expr}`] : []),
    ...keyDDL(draft),
  ];
  const options = Object.entries(draft.options).map(([key, value]) => `${quoteText(key)} = ${quoteOption(value)}`);
  const block = (lines: string[]): string => `(\n${lines.map((line) => `  ${line}`).join(",\n")}\n)`;
  return [
    `CREATE TABLE ${[...draft.parent, draft.name].map(quoteName).join(".")} ${block(members)}`,
    draft.comment && `COMMENT ${quoteText(draft.comment)}`,
    kept.distribution && distributionDDL(kept.distribution),
    kept.partitionKeys && `PARTITIONED BY (${nameList(kept.partitionKeys)})`,
    options.length > 0 && `WITH ${block(options)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A statement that uses a draft in its role, since a connector's options are checked only when its table is used. */
export function trialOf({ parent, name, columns }: TableDraft, role: Role | undefined): string {
  const table = [...parent, name].map(quoteName).join(".");
  const written = columns.filter((c) => c.name && c.kind !== "computed" && !(c.kind === "metadata" && c.virtual));
  if (role === "sink")
    return `INSERT INTO ${table} SELECT ${written.map((c) => `CAST(NULL AS ${c.type.replace(/\s+NOT\s+NULL\s*$/i, "")})`).join(", ")}`;
  return role ? `SELECT * FROM ${table}` : "";
}
