import { Button, Group, SimpleGrid } from "@mantine/core";
import { IconActivity, IconCode, IconPencil, IconPlugConnected, IconRoute, IconTrash } from "@tabler/icons-react";
import { Link, useLocation } from "wouter";
import { holds, useCaller } from "../access/identity";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { JobTable } from "../jobs/JobTable";
import { pulse } from "../jobs/queries";
import { common, confirm, DataTable, Empty, IconButton, Page, PageTabs, Section, Tag } from "../ui";
import { SqlView } from "../ui/Code";
import { ConnectionNote, parent, RoleTag, WithTable } from "./bits";
import { quoteName } from "./draft";
import { m } from "./messages";
import { Preview } from "./Preview";
import { catalogChanged, useConnectionTest, type Table } from "./queries";

export function TablePage({ id }: { id: string }) {
  return <WithTable id={id}>{(table) => <TableView table={table} />}</WithTable>;
}

function TableView({ table }: { table: Table }) {
  const { id, name } = table;
  const [, navigate] = useLocation();
  const mayRun = holds(useCaller(), "developer");
  const test = useConnectionTest();
  const jobs = usePaged(
    ["jobs", "using", id],
    (cursor) => body(api.GET("/api/v1/tables/{id}/jobs", { params: { path: { id }, query: { cursor } } })),
    { refetchInterval: 4 * pulse },
  );
  const select = `SELECT * FROM ${[table.catalog, table.database, name].map(quoteName).join(".")}`;
  const remove = () =>
    confirm({
      title: m.deleteTitle(name),
      verb: common.delete,
      message: `${m.deleteHint} ${jobs.data?.length ? m.deleteUsed(jobs.data.map((job) => job.name).join(", ")) : ""}`,
      action: () =>
        body(api.DELETE("/api/v1/tables/{id}", { params: { path: { id } } }))
          .then(catalogChanged)
          .then(() => navigate("/tables")),
    });
  return (
    <Page
      title={name}
      parent={parent}
      description={[`${table.catalog}.${table.database}`, table.comment].filter(Boolean).join(" · ")}
      status={
        <>
          <RoleTag role={table.role} />
          {table.connector && <Tag>{table.connector}</Tag>}
        </>
      }
      actions={
        <>
          <Needs>
            <Button
              variant="default"
              leftSection={<IconPlugConnected size={14} />}
              loading={test.isPending}
              onClick={() => test.mutate({ table: id })}
            >
              {m.test}
            </Button>
          </Needs>
          <Button
            variant="default"
            leftSection={<IconRoute size={14} />}
            component={Link}
            href={`/lineage?focus=${id}`}
          >
            {m.lineage}
          </Button>
          <Button
            variant="default"
            leftSection={<IconCode size={14} />}
            component={Link}
            href={`/studio?${new URLSearchParams({ sql: `${select};\n`, name }).toString()}`}
          >
            {m.query}
          </Button>
          <Needs>
            <Button leftSection={<IconPencil size={14} />} component={Link} href={`/tables/${id}/edit`}>
              {common.edit}
            </Button>
          </Needs>
          <Needs>
            <IconButton icon={IconTrash} label={common.delete} onClick={remove} />
          </Needs>
        </>
      }
    >
      <ConnectionNote test={test} />
      <PageTabs
        titles={m.tabs}
        views={{
          schema: <Definition table={table} />,
          preview: mayRun && <Preview select={select} />,
          jobs: (
            <JobTable
              label={m.tabs.jobs}
              rows={jobs}
              empty={<Empty icon={IconActivity} title={m.unused} hint={m.unusedHint} />}
            />
          ),
        }}
      />
    </Page>
  );
}

function Definition({ table: { ddl, definition } }: { table: Table }) {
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
