import { Button, Center, Table, VisuallyHidden } from "@mantine/core";
import type { Key, ReactNode } from "react";
import type { Rows } from "../api/queries";
import { common } from "./messages";
import { Empty, ErrorNote, Loaded } from "./states";

export interface Column<T> {
  /** A column with no title holds the row's actions. */
  title?: string;
  cell: (row: T) => ReactNode;
  align?: "right";
  width?: number | string;
}

interface Props<T> {
  label: string;
  rows: Rows<T> | T[];
  columns: Column<T>[];
  rowKey: (row: T, index: number) => Key;
  empty?: ReactNode;
}

export function DataTable<T>({ label, rows, columns, rowKey, empty = <Empty title={common.nothing} /> }: Props<T>) {
  const query: Rows<T> = Array.isArray(rows) ? { data: rows, error: null, refetch: () => undefined } : rows;
  return (
    <div className="frame data-table">
      <Loaded query={query}>
        {(items) =>
          items.length === 0 ? (
            empty
          ) : (
            <Table
              aria-label={label}
              highlightOnHover
              highlightOnHoverColor="var(--chrome)"
              borderColor="var(--line)"
              horizontalSpacing="sm"
              verticalSpacing={7}
            >
              <Table.Thead>
                <Table.Tr>
                  {columns.map(({ title, align, width }, i) => (
                    <Table.Th key={i} ta={align} w={width}>
                      {title ?? <VisuallyHidden>{common.actions}</VisuallyHidden>}
                    </Table.Th>
                  ))}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {items.map((row, index) => (
                  <Table.Tr key={rowKey(row, index)}>
                    {columns.map(({ cell, align }, i) => (
                      <Table.Td key={i} ta={align}>
                        {cell(row)}
                      </Table.Td>
                    ))}
                  </Table.Tr>
                ))}
              </Table.Tbody>
            </Table>
          )
        }
      </Loaded>
      {query.data && <ErrorNote error={query.error} />}
      {query.hasNextPage && (
        <Center p={6}>
          <Button variant="subtle" loading={query.isFetchingNextPage} onClick={() => void query.fetchNextPage?.()}>
            {common.more}
          </Button>
        </Center>
      )}
    </div>
  );
}
