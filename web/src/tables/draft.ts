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
  columnsMade++;
  return {
    key: columnsMade,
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

export function newDraft(options: Record<string, string>): TableDraft {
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

function kindOf(column: { expr?: string; metadata?: object }): ColumnDraft["kind"] {
  if (column.expr) return "computed";
  return column.metadata ? "metadata" : "physical";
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
        kind: kindOf(c),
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
