import { Autocomplete, Button, Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import { IconPlus, IconX } from "@tabler/icons-react";
import { choices, common, IconButton } from "../ui";
import { quoteName } from "./ddl";
import { newColumn, type ColumnDraft, type TableDraft } from "./draft";
import { m } from "./messages";

const types = [
  "STRING",
  "INT",
  "BIGINT",
  "DOUBLE",
  "DECIMAL(18, 2)",
  "BOOLEAN",
  "TIMESTAMP(3)",
  "TIMESTAMP_LTZ(3)",
  "DATE",
  "TIME",
  "BYTES",
  "ARRAY<STRING>",
  "MAP<STRING, STRING>",
];
const kinds = choices(m.kinds);

interface ColumnRowProps {
  n: number;
  column: ColumnDraft;
  focus: boolean;
  onChange: (more: Partial<ColumnDraft>) => void;
  onRemove: () => void;
}

function ColumnRow({ n, column, focus, onChange, onRemove }: ColumnRowProps) {
  return (
    <>
      <TextInput
        aria-label={m.columnName(n)}
        autoFocus={focus}
        value={column.name}
        onChange={(event) => onChange({ name: event.target.value })}
      />
      {column.kind === "computed" ? (
        <TextInput
          aria-label={m.expression}
          placeholder="PROCTIME()"
          value={column.source}
          onChange={(event) => onChange({ source: event.target.value })}
        />
      ) : (
        <Autocomplete
          aria-label={m.columnType(n)}
          data={types}
          filter={types.includes(column.type) ? ({ options }) => options : undefined}
          value={column.type}
          onChange={(type) => onChange({ type })}
        />
      )}
      <NativeSelect
        aria-label={m.columnKind(n)}
        data={kinds}
        value={column.kind}
        onChange={(event) => onChange({ kind: event.target.value as ColumnDraft["kind"], source: "", primary: false })}
      />
      <TextInput
        aria-label={m.columnComment(n)}
        value={column.comment}
        onChange={(event) => onChange({ comment: event.target.value })}
      />
      <Checkbox
        mx="auto"
        aria-label={m.columnKey(n)}
        disabled={column.kind !== "physical"}
        checked={column.primary}
        onChange={(event) => onChange({ primary: event.target.checked })}
      />
      <IconButton icon={IconX} label={m.removeColumn(n)} onClick={onRemove} />
      {column.kind === "metadata" && (
        <>
          <TextInput
            style={{ gridColumn: 2 }}
            aria-label={m.metadataKey}
            placeholder={m.metadataKey}
            value={column.source}
            onChange={(event) => onChange({ source: event.target.value })}
          />
          <Checkbox
            style={{ gridColumn: "3 / -1" }}
            label={m.virtual}
            checked={column.virtual}
            onChange={(event) => onChange({ virtual: event.target.checked })}
          />
        </>
      )}
    </>
  );
}

interface ColumnsFieldProps {
  draft: TableDraft;
  onChange: (more: Partial<TableDraft>) => void;
}

export function ColumnsField({ draft, onChange }: ColumnsFieldProps) {
  const { columns, watermark } = draft;
  const times = columns
    .filter((c) => c.name && (c.kind === "computed" || /^\s*TIMESTAMP/i.test(c.type)))
    .map((c) => c.name);

  const chooseTime = (column: string) =>
    onChange({ watermark: { column, expr: column && `${quoteName(column)} - INTERVAL '5' SECOND` } });

  return (
    <>
      <div className="column-rows">
        {[common.name, m.type, m.kind, m.comment, m.key, ""].map((title) => (
          <span key={title} className="muted" aria-hidden>
            {title}
          </span>
        ))}
        {columns.map((column, i) => (
          <ColumnRow
            key={column.key}
            n={i + 1}
            column={column}
            focus={i > 0 && column.name === ""}
            onChange={(more) => onChange({ columns: columns.with(i, { ...column, ...more }) })}
            onRemove={() => onChange({ columns: columns.toSpliced(i, 1) })}
          />
        ))}
      </div>
      <div>
        <Button
          variant="subtle"
          size="compact-xs"
          leftSection={<IconPlus size={14} />}
          onClick={() => onChange({ columns: [...columns, newColumn()] })}
        >
          {m.addColumn}
        </Button>
      </div>
      {(times.length > 0 || watermark.column) && (
        <Group gap="xs">
          <NativeSelect
            w={180}
            label={m.eventTime}
            value={watermark.column}
            onChange={(event) => chooseTime(event.target.value)}
            data={[{ value: "", label: m.noRole }, ...new Set([...times, watermark.column].filter(Boolean))]}
          />
          {watermark.column && (
            <TextInput
              flex={1}
              label={m.watermark}
              value={watermark.expr}
              onChange={(event) => onChange({ watermark: { ...watermark, expr: event.target.value } })}
            />
          )}
        </Group>
      )}
    </>
  );
}
