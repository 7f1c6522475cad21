import { Group, SimpleGrid } from "@mantine/core";
import { common, DataTable, Section, Tag } from "../ui";
import { SqlView } from "../ui/Code";
import { m } from "./messages";
import type { Table } from "./queries";

export function Definition({ table: { ddl, definition } }: { table: Table }) {
  const { columns = [], primaryKey, watermark, partitionKeys } = definition.table ?? {};
  return (
    <>
      <Section title={m.columns}>
        <DataTable
          label={m.columns}
          rows={columns}
          rowKey={(c) => c.name}
          columns={[
            { title: common.name, width: "22%", cell: (c) => <b>{c.name}</b> },
            { title: m.type, width: "26%", cell: (c) => <code>{c.type}</code> },
            {
              title: m.notes,
              cell: (c) => (
                <Group gap={6}>
                  {primaryKey?.columns.includes(c.name) && <Tag tone="accent">{m.primaryKey}</Tag>}
                  {partitionKeys?.includes(c.name) && <Tag>{m.partition}</Tag>}
                  {c.expr && (
                    <>
                      <Tag>{m.kinds.computed}</Tag>
                      <code>{c.expr}</code>
                    </>
                  )}
                  {c.metadata && (
                    <>
                      <Tag>{m.kinds.metadata}</Tag>
                      <code>{c.metadata.from}</code>
                    </>
                  )}
                  {watermark?.column === c.name && (
                    <>
                      <Tag tone="accent">{m.eventTime}</Tag>
                      <code>{watermark.expr}</code>
                    </>
                  )}
                </Group>
              ),
            },
            { title: m.comment, width: "22%", cell: (c) => c.comment },
          ]}
        />
      </Section>
      <SimpleGrid cols={2}>
        <Section title={m.options}>
          <DataTable
            label={m.options}
            rows={Object.entries(definition.options ?? {})}
            rowKey={([key]) => key}
            columns={[
              { title: common.key, cell: ([key]) => <code>{key}</code> },
              { title: common.value, cell: ([, value]) => <code style={{ overflowWrap: "anywhere" }}>{value}</code> },
            ]}
          />
        </Section>
        <Section title={m.ddl}>
          <SqlView label={m.ddl} sql={ddl.trimEnd()} />
        </Section>
      </SimpleGrid>
    </>
  );
}
