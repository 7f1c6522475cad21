import { Stack } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef, useState, type KeyboardEvent } from "react";
import { Dialog } from "../ui";
import { m } from "./messages";
import { isNumeric, type Output, type Row } from "./output";

const rowHeight = 26;
const headingHeight = 40;
const characterWidth = 7.3;

const Value = ({ field }: { field: string | null }) => field ?? <i className="null">NULL</i>;
const shortType = (type: string) => type.replace(/ NOT NULL$/, "");

const widest = 56;
/** Chinese characters, and those after them in Unicode, take the room of two. */
const roomFor = (text = "") => text.slice(0, widest).replace(/[\u2e80-\uffff]/g, "  ").length;

/** Columns only ever grow, so that they hardly move while rows arrive. */
function widthsOf({ columns, longest }: Output): string[] {
  return columns.map(({ name, type }, i) => {
    const characters = Math.max(10, roomFor(name) + 1, Math.min(shortType(type).length, 18), roomFor(longest[i]));
    return `${Math.min(characters, widest) * characterWidth + 26}px`;
  });
}

export function Grid({ output, rows, changelog }: { output: Output; rows: Row[]; changelog: boolean }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState(-1);
  const [opened, setOpened] = useState<{ row: Row; index: number }>();
  const visible = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 12,
    scrollMargin: headingHeight,
    scrollPaddingStart: headingHeight,
  });
  const gridTemplateColumns = [
    `${Math.max(String(rows.length).length, 3) * characterWidth + 22}px`,
    ...(changelog ? ["72px"] : []),
    ...widthsOf(output),
  ].join(" ");
  const alignment = output.columns.map((column) => (isNumeric(column) ? "number" : undefined));

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && rows[current]) {
      event.preventDefault();
      setOpened({ row: rows[current], index: current });
      return;
    }

    const target = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: rows.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    if (!rows[target]) return;
    setCurrent(target);
    visible.scrollToIndex(target);
  };

  return (
    <>
      <div
        className="grid"
        role="table"
        aria-label={output.name}
        aria-rowcount={rows.length + 1}
        tabIndex={0}
        ref={scroller}
        onKeyDown={onKeyDown}
      >
        <div role="row" className="heading" aria-rowindex={1} style={{ gridTemplateColumns, height: headingHeight }}>
          <div role="columnheader" className="number muted">
            #
          </div>
          {changelog && <div role="columnheader">{m.change}</div>}
          {output.columns.map(({ name, type }, i) => (
            <div role="columnheader" key={i} className={alignment[i]} title={`${name} ${type}`}>
              {name} <small>{shortType(type)}</small>
            </div>
          ))}
        </div>
        <div role="rowgroup" style={{ height: visible.getTotalSize() }}>
          {visible.getVirtualItems().map(({ index, start }) => {
            const row = rows[index]!;
            return (
              <div
                role="row"
                key={index}
                aria-rowindex={index + 2}
                aria-current={index === current || undefined}
                data-retracted={row.kind.startsWith("-") || undefined}
                style={{ gridTemplateColumns, top: start - headingHeight, height: rowHeight }}
                onClick={() => setCurrent(index)}
                onDoubleClick={() => setOpened({ row, index })}
              >
                <div role="rowheader" className="number muted">
                  {index + 1}
                </div>
                {changelog && (
                  <div role="cell" className="kind">
                    {row.kind}
                  </div>
                )}
                {row.fields.map((field, i) => (
                  <div role="cell" key={i} className={alignment[i]} title={field?.slice(0, 1000)}>
                    <Value field={field} />
                  </div>
                ))}
              </div>
            );
          })}
        </div>
      </div>
      {opened && <RowDialog output={output} {...opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

interface RowDialogProps {
  output: Output;
  row: Row;
  index: number;
  onClose: () => void;
}

function RowDialog({ output, row, index, onClose }: RowDialogProps) {
  return (
    <Dialog title={`${output.name} · ${m.row(index + 1)}`} size="lg" onClose={onClose}>
      <Stack gap="xs">
        {output.columns.map(({ name, type }, i) => (
          <div key={i}>
            <b>{name}</b> <small className="muted">{type}</small>
            <pre className="whole-value">
              <Value field={row.fields[i] ?? null} />
            </pre>
          </div>
        ))}
      </Stack>
    </Dialog>
  );
}
