import { Button } from "@mantine/core";
import { IconActivity, IconCode, IconPencil, IconPlugConnected, IconRoute, IconTrash } from "@tabler/icons-react";
import { Link, useLocation } from "wouter";
import { holds, useCaller } from "../access/identity";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { JobTable } from "../jobs/JobTable";
import { pollInterval } from "../jobs/queries";
import { common, confirm, Empty, IconButton, Page, PageTabs, Tag } from "../ui";
import { ConnectionNote, parent, RoleTag, WithTable } from "./bits";
import { quoteName } from "./ddl";
import { Definition } from "./Definition";
import { m } from "./messages";
import { Preview } from "./Preview";
import { catalogChanged, useConnectionTest, type Table } from "./queries";

export function TablePage({ id }: { id: string }) {
  return <WithTable id={id}>{(table) => <TableView table={table} />}</WithTable>;
}

function TableView({ table }: { table: Table }) {
  const { id, name } = table;
  const [, navigate] = useLocation();
  const isDeveloper = holds(useCaller(), "developer");
  const test = useConnectionTest();
  const jobs = usePaged(
    ["jobs", "using", id],
    (cursor) => body(api.GET("/api/v1/tables/{id}/jobs", { params: { path: { id }, query: { cursor } } })),
    { refetchInterval: 4 * pollInterval },
  );
  const select = `SELECT * FROM ${[table.catalog, table.database, name].map(quoteName).join(".")}`;
  const studioQuery = new URLSearchParams({ sql: `${select};\n`, name });

  const remove = () =>
    confirm({
      title: m.deleteTitle(name),
      verb: common.delete,
      message: `${m.deleteHint} ${jobs.data?.length ? m.deleteUsed(jobs.data.map((job) => job.name).join(", ")) : ""}`,
      action: async () => {
        await body(api.DELETE("/api/v1/tables/{id}", { params: { path: { id } } }));
        await catalogChanged();
        navigate("/tables");
      },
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
            href={`/studio?${studioQuery}`}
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
          preview: isDeveloper && <Preview select={select} />,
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
