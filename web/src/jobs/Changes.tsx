import { DataTable, Note } from "../ui";
import { DiffView } from "../ui/Code";
import { m } from "./messages";
import type { Version } from "./queries";

/** A version's settings, by the names that the console shows. */
export function settingsOf(version: Version): Map<string, string> {
  const all: [string, string | undefined][] = [
    [m.runsOn, version.cluster ?? m.embedded],
    [m.parallelism, version.parallelism?.toString()],
    [m.recovery, version.recovery],
    [m.jars, version.attached?.map((jar) => `${jar.name}@${jar.version}`).join(", ")],
    [m.frozen, version.uses?.join(", ")],
    ...Object.entries(version.variables ?? {}).map(([name, value]): [string, string] => [`\${${name}}`, value]),
    ...Object.entries(version.config ?? {}),
  ];
  return new Map(all.filter((setting): setting is [string, string] => setting[1] !== undefined));
}

interface SettingChangesProps {
  rows: [name: string, before: string | undefined, after: string | undefined][];
}

export function SettingChanges({ rows }: SettingChangesProps) {
  return (
    rows.length > 0 && (
      <DataTable
        label={m.changes}
        rows={rows}
        rowKey={([name]) => name}
        columns={[
          { title: m.setting, width: "40%", cell: ([name]) => name },
          { title: m.before, cell: ([, before]) => <span className="muted">{before ?? "–"}</span> },
          { title: m.after, cell: ([, , after]) => <b>{after ?? "–"}</b> },
        ]}
      />
    )
  );
}

interface ChangesProps {
  before: Version;
  after: Version;
  maxHeight?: number | string;
}

/** How two versions differ, in their scripts and their settings. */
export function Changes({ before, after, maxHeight }: ChangesProps) {
  const was = settingsOf(before);
  const is = settingsOf(after);
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((name) => was.get(name) !== is.get(name));

  return (
    <>
      {before.sql !== after.sql && (
        <DiffView label={m.changes} before={before.sql} after={after.sql} maxHeight={maxHeight} />
      )}
      <SettingChanges rows={changed.map((name) => [name, was.get(name), is.get(name)])} />
      {before.sql === after.sql && changed.length === 0 && <Note>{m.noChange}</Note>}
    </>
  );
}
