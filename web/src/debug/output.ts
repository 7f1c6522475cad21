import type { Schemas } from "../api/client";

export type Row = Schemas["DebugRow"];

/** One result of a debug run: its changelog, and the table that the changes leave. */
export class Output {
  readonly changes: Row[] = [];
  /** The longest value so far of each column. */
  readonly longest: string[] = [];
  private slots: (Row | undefined)[] = [];
  private readonly slotsByValue = new Map<string, number[]>();
  private retractedSlot: number | undefined;
  private cachedTable: Row[] | undefined;

  constructor(
    readonly name: string,
    readonly columns: Schemas["DebugColumn"][],
    private readonly upsertKey?: number[],
  ) {}

  apply(row: Row): void {
    this.changes.push(row);
    this.cachedTable = undefined;
    row.fields.forEach((field, i) => {
      if (field && field.length > (this.longest[i]?.length ?? 0)) this.longest[i] = field;
    });
    const key = JSON.stringify(this.upsertKey?.map((column) => row.fields[column]) ?? row.fields);
    const same = this.slotsByValue.get(key) ?? [];
    if (row.kind === "-U" || row.kind === "-D") {
      this.retractedSlot = same.pop();
      if (this.retractedSlot !== undefined) this.slots[this.retractedSlot] = undefined;
      if (same.length === 0) this.slotsByValue.delete(key);
      return;
    }
    // An update takes the place of the row that it replaces, so that the table does not jump.
    const replaced = this.upsertKey ? same.pop() : undefined;
    const slot = replaced ?? (row.kind === "+U" ? this.retractedSlot : undefined) ?? this.slots.length;
    this.retractedSlot = undefined;
    this.slots[slot] = row;
    same.push(slot);
    this.slotsByValue.set(key, same);
  }

  get table(): Row[] {
    this.cachedTable ??= this.slots.filter((row) => row !== undefined);
    return this.cachedTable;
  }
}

export const isNumeric = ({ type }: Schemas["DebugColumn"]): boolean =>
  /^(TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL)\b/.test(type);
