import { Button, Group, NativeSelect, SegmentedControl } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconDatabaseImport, IconFilterOff, IconPlus, IconTable } from "@tabler/icons-react";
import { Link } from "wouter";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { common, DataTable, Empty, Page, SearchField, useParam } from "../ui";
import { roleChoices, roles, RoleTag } from "./bits";
import { m } from "./messages";
import { useConnectors } from "./queries";

export function TableList() {
  const [search, setSearch] = useParam("search");
  const [role, setRole] = useParam("role", "all");
  const [connector, setConnector] = useParam("connector");
  const [typed] = useDebouncedValue(search, 200);
  const filter = { search: typed, connector, role: roles.find((r) => r === role) };
  const tables = usePaged(["tables", "list", filter], (cursor) =>
    body(api.GET("/api/v1/tables", { params: { query: { ...filter, cursor } } })),
  );
  const connectors = new Set([
    ...(useConnectors().data?.connectors.map((c) => c.name) ?? []),
    ...(tables.data?.map((t) => t.connector) ?? []),
    connector,
  ]);
  const empty =
    search || connector || filter.role ? (
      <Empty
        icon={IconFilterOff}
        title={m.noMatch}
        action={
          <Button component={Link} href="/tables" variant="default">
            {m.clearFilters}
          </Button>
        }
      />
    ) : (
      <Empty icon={IconTable} title={m.noTables} hint={m.noTablesHint} />
    );

  return (
    <Page
      title={m.tables}
      actions={
        <Needs>
          <Button
            component={Link}
            href="/tables/import"
            variant="default"
            leftSection={<IconDatabaseImport size={14} />}
          >
            {m.import}
          </Button>
          <Button component={Link} href="/tables/new" leftSection={<IconPlus size={14} />}>
            {m.newTable}
          </Button>
        </Needs>
      }
    >
      <Group gap="xs">
        <SegmentedControl
          w={320}
          aria-label={m.role}
          data={[{ value: "all", label: m.all }, ...roleChoices]}
          value={role}
          onChange={setRole}
        />
        <SearchField ml="auto" w={270} label={m.searchTables} value={search} onChange={setSearch} />
        <NativeSelect
          w={160}
          aria-label={m.connector}
          value={connector}
          onChange={(event) => setConnector(event.target.value)}
          data={[{ value: "", label: m.anyConnector }, ...[...connectors].filter((name): name is string => !!name)]}
        />
      </Group>
      <DataTable
        label={m.tables}
        rows={tables}
        rowKey={(t) => t.id}
        empty={empty}
        columns={[
          { title: common.name, width: "26%", cell: (t) => <Link href={`/tables/${t.id}`}>{t.name}</Link> },
          { title: m.role, width: 120, cell: (t) => <RoleTag role={t.role} /> },
          { title: m.connector, width: 130, cell: (t) => t.connector },
          {
            title: m.database,
            width: 250,
            cell: (t) => (
              <span className="muted">
                {t.catalog}.{t.database}
              </span>
            ),
          },
          { title: m.comment, cell: (t) => t.comment },
        ]}
      />
    </Page>
  );
}
