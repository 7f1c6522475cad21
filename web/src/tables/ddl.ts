import type { ColumnDraft, Role, TableDraft } from "./draft";

/** Keeps a "${" in a name or a value from being taken for a variable. */
const escapeVariables = (text: string): string => text.replaceAll("${", () => "$${");

export const quoteName = (name: string): string => "`" + escapeVariables(name).replaceAll("`", "``") + "`";

const quoteText = (text: string): string => "'" + escapeVariables(text).replaceAll("'", "''") + "'";

// A reference to a stored secret is the one "${" that an option means.
const quoteOption = (value: string): string => quoteText(value).replaceAll("$${secret:", "${secret:");

const nameList = (names: string[]): string => names.map(quoteName).join(", ");

function columnDDL(column: ColumnDraft): string {
  const parts = [quoteName(column.name)];
  parts.push(column.kind === "computed" ? `AS ${column.source}` : column.type);
  if (column.kind === "metadata") {
    parts.push("METADATA");
    if (column.source) parts.push(`FROM ${quoteText(column.source)}`);
    if (column.virtual) parts.push("VIRTUAL");
  }
  if (column.comment) parts.push(`COMMENT ${quoteText(column.comment)}`);
  return parts.join(" ");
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
  const parts = ["DISTRIBUTED"];
  if (columns) parts.push(`BY ${algorithm ?? ""}(${nameList(columns)})`);
  if (buckets) parts.push(`INTO ${buckets} BUCKETS`);
  return parts.join(" ");
}

function block(lines: string[]): string {
  const indented = lines.map((line) => `  ${line}`);
  return `(\n${indented.join(",\n")}\n)`;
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

function isWritten({ name, kind, virtual }: ColumnDraft): boolean {
  if (!name || kind === "computed") return false;
  return kind === "physical" || !virtual;
}

/** A statement that uses a draft in its role, since a connector's options are checked only when its table is used. */
export function trialOf({ parent, name, columns }: TableDraft, role: Role | undefined): string {
  const table = [...parent, name].map(quoteName).join(".");
  if (!role) return "";
  if (role !== "sink") return `SELECT * FROM ${table}`;

  const nulls = columns.filter(isWritten).map(({ type }) => {
    const nullable = type.replace(/\s+NOT\s+NULL\s*$/i, "");
    return `CAST(NULL AS ${nullable})`;
  });
  return `INSERT INTO ${table} SELECT ${nulls.join(", ")}`;
}
