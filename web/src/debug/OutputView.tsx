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
  const sought = useDeferredValue(filter).toLowerCase();
  const changelog = view === "changelog";
  const all = changelog ? output.changes : output.table;
  const rows = sought ? all.filter(({ fields }) => fields.some((field) => field?.toLowerCase().includes(sought))) : all;
  const silence = run.silenceOf(output);
  const inputs = run.inputs.join(" · ");
  const leads = (
    <Group gap="xs">
      {silence?.range && (
        <Button variant="default" onClick={() => onReveal(silence.range!)}>
          {m.showStep}
        </Button>
      )}
      <Button variant="default" onClick={onShowFlow}>
        {m.showFlow}
      </Button>
    </Group>
  );
  return (
    <>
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
      {all.length === 0 ? (
        <Empty
          icon={run.ended ? IconTableOff : IconHourglass}
          title={run.ended ? m.noRows : m.waiting}
          hint={silence?.message}
          action={leads}
        />
      ) : rows.length === 0 ? (
        <Empty icon={IconTableOff} title={m.noMatch} />
      ) : view === "chart" ? (
        <Chart output={output} rows={rows} />
      ) : (
        <Grid output={output} rows={rows} changelog={changelog} />
      )}
    </>
  );
}
