import { Button, Group, Menu, SegmentedControl } from "@mantine/core";
import { IconDownload, IconHourglass, IconTableOff } from "@tabler/icons-react";
import { lazy, useDeferredValue, useState } from "react";
import type { Schemas } from "../api/client";
import { choices, download, Empty, SearchField, useParam } from "../ui";
import { toCSV, toJSON } from "./export";
import { Grid } from "./Grid";
import { m } from "./messages";
import type { Output } from "./output";
import type { DebugRun } from "./run";

const Chart = lazy(() => import("./Chart"));

interface Props {
  run: DebugRun;
  output: Output;
  onReveal: (range: Schemas["DiagRange"]) => void;
  onShowFlow: () => void;
}

export function OutputView({ run, output, onReveal, onShowFlow }: Props) {
  const [view, setView] = useParam("view", "table");
  const [filter, setFilter] = useState("");
  const searchText = useDeferredValue(filter).toLowerCase();
  const changelog = view === "changelog";
  const all = changelog ? output.changes : output.table;
  const rows = searchText
    ? all.filter(({ fields }) => fields.some((field) => field?.toLowerCase().includes(searchText)))
    : all;
  const emptyReason = run.whyEmpty(output);
  const inputs = run.inputs.join(" · ");
  const actions = (
    <Group gap="xs">
      {emptyReason?.range && (
        <Button variant="default" onClick={() => onReveal(emptyReason.range!)}>
          {m.showStep}
        </Button>
      )}
      <Button variant="default" onClick={onShowFlow}>
        {m.showFlow}
      </Button>
    </Group>
  );

  function content() {
    if (all.length === 0) {
      return (
        <Empty
          icon={run.ended ? IconTableOff : IconHourglass}
          title={run.ended ? m.noRows : m.waiting}
          hint={emptyReason?.message}
          action={actions}
        />
      );
    }
    if (rows.length === 0) return <Empty icon={IconTableOff} title={m.noMatch} />;
    if (view === "chart") return <Chart output={output} rows={rows} />;
    return <Grid output={output} rows={rows} changelog={changelog} />;
  }

  return (
    <>
      {" "}
      <div className="bar">
        <SegmentedControl
          aria-label={m.view}
          transitionDuration={0}
          value={view}
          onChange={setView}
          data={choices(m.views)}
        />
        <SearchField label={m.filter} w={170} value={filter} onChange={setFilter} />
        <span className="muted" style={{ whiteSpace: "nowrap" }}>
          {m.rows(rows.length)}
        </span>
        <small className="muted clip" style={{ flex: 1, textAlign: "right" }} title={inputs}>
          {inputs}
        </small>
        <Menu position="bottom-end">
          <Menu.Target>
            <Button variant="default" leftSection={<IconDownload size={14} />} disabled={rows.length === 0}>
              {m.export}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item
              onClick={() => download(`${output.name}.csv`, toCSV(output.columns, rows, changelog), "text/csv")}
            >
              CSV
            </Menu.Item>
            <Menu.Item
              onClick={() =>
                download(`${output.name}.json`, toJSON(output.columns, rows, changelog), "application/json")
              }
            >
              JSON
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </div>
      {content()}
    </>
  );
}
