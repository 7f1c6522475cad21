import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import type { Output } from "./output";

const rowHeight = 26;
const numeric = /^(TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL)\b/;

export function Grid({ output, changelog }: { output: Output; changelog: boolean }) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = changelog ? output.changes : output.table;
  const visible = useVirtualizer({ count: rows.length, getScrollElement: () => scroller.current, estimateSize: () => rowHeight, overscan: 12 });
  const gridTemplateColumns = `${changelog ? "3rem " : ""}repeat(${output.columns.length}, minmax(12rem, 20rem))`;
  const alignment = output.columns.map(({ type }) => (numeric.test(type) ? "number" : undefined));
  return (
    <div className="grid" role="table" aria-label={output.name} aria-rowcount={rows.length + 1} tabIndex={0} ref={scroller}>
      <div role="row" className="heading" style={{ gridTemplateColumns }}>
        {changelog && <div role="columnheader">op</div>}
        {output.columns.map(({ name, type }, i) => (
          <div role="columnheader" key={i} className={alignment[i]} title={`${name} ${type}`}>
            {name} <small>{type}</small>
          </div>
        ))}
      </div>
      <div role="rowgroup" style={{ height: visible.getTotalSize() }}>
        {visible.getVirtualItems().map(({ index, start }) => {
          const { kind, fields } = rows[index]!;
          return (
            <div role="row" key={index} aria-rowindex={index + 2} className={changelog && kind.startsWith("-") ? "retracted" : undefined} style={{ gridTemplateColumns, top: start, height: rowHeight }}>
              {changelog && <div role="cell">{kind}</div>}
              {fields.map((field, i) => (
                <div role="cell" key={i} className={alignment[i]} title={field ?? undefined}>{field ?? <i>NULL</i>}</div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
