import { Checkbox, NativeSelect, NumberInput, Stack, Tabs, TagsInput, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { holds, useCaller } from "../access/identity";
import { api, body, type Schemas } from "../api/client";
import { useClusters } from "../clusters/queries";
import { m as debug } from "../debug/messages";
import { SourceInput } from "../debug/SourceInput";
import { choices, ErrorNote, PairsField, useParam } from "../ui";
import { changeContent, changeDraft, scriptOf, type Content, type Draft } from "./drafts";
import { m } from "./messages";
import { jarsQuery } from "./queries";

const captured = (sql: string, pattern: RegExp) => [
  ...new Set(Array.from(sql.matchAll(pattern), (match) => match[1]!)),
];

/** The forms beside the editor, which Validate, Debug and Submit all read. */
export function Setup({ draft }: { draft: Draft }) {
  const debugs = holds(useCaller(), "developer");
  const [tab, setTab] = useParam("setup", "inputs");
  const names = captured(draft.content.sql, /(?<!\$)\$\{(?!secret:)([^\s{}]+)\}/g);
  return (
    <Tabs
      className="setup"
      role="region"
      aria-label={m.setup}
      value={tab === "inputs" && !debugs ? "variables" : tab}
      onChange={setTab}
      keepMounted={false}
    >
      <Tabs.List grow>
        {debugs && <Tabs.Tab value="inputs">{m.inputs}</Tabs.Tab>}
        <Tabs.Tab value="variables">
          {m.variables} {names.length > 0 && <small className="muted">{names.length}</small>}
        </Tabs.Tab>
        <Tabs.Tab value="job">{m.settings}</Tabs.Tab>
      </Tabs.List>
      {debugs && (
        <Tabs.Panel value="inputs">
          <Inputs draft={draft} />
        </Tabs.Panel>
      )}
      <Tabs.Panel value="variables">
        <Variables draft={draft} names={names} />
      </Tabs.Panel>
      <Tabs.Panel value="job">
        <Settings draft={draft} />
      </Tabs.Panel>
    </Tabs>
  );
}

function Inputs({ draft: { key, content, inputs, watch } }: { draft: Draft }) {
  const script = scriptOf(useDebouncedValue(content, 300)[0]);
  const { data, error } = useQuery({
    queryKey: ["studio", "outline", script],
    queryFn: () => body(api.POST("/api/v1/outline", { body: script })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // A half-typed statement reads nothing, and the forms should not come and go with it.
  const [sources, setSources] = useState<Schemas["OutlineSource"][]>([]);
  if (data && data.sources !== sources && (data.sources.length > 0 || script.sql.trim() === ""))
    setSources(data.sources);
  return (
    <Stack gap="md">
      <ErrorNote error={error} />
      {sources.length === 0 && (
        <div>
          <strong>{debug.noSources}</strong>
          <div className="muted">{debug.noSourcesHint}</div>
        </div>
      )}
      {sources.map((source) => (
        <SourceInput
          key={source.table}
          source={source}
          script={{ sql: content.sql, variables: content.variables }}
          choice={inputs[source.table] ?? { mode: "auto" }}
          onChange={(choice) => changeDraft(key, { inputs: { ...inputs, [source.table]: choice } })}
        />
      ))}
      <TagsInput
        label={debug.watch}
        description={debug.watchHint}
        data={captured(content.sql, /\bVIEW\s+(?:IF\s+NOT\s+EXISTS\s+)?`?([\p{L}\d_]+)/giu)}
        value={watch}
        onChange={(next) => changeDraft(key, { watch: next })}
      />
    </Stack>
  );
}

function Variables({
  draft: {
    key,
    content: { variables = {} },
  },
  names,
}: {
  draft: Draft;
  names: string[];
}) {
  const all = [...new Set([...names, ...Object.keys(variables)])];
  // A blank field leaves the name to the workspace's variables.
  const set = (name: string, value: string) =>
    changeContent(key, {
      variables: Object.fromEntries(Object.entries({ ...variables, [name]: value }).filter(([, text]) => text !== "")),
    });
  if (all.length === 0)
    return (
      <div>
        <strong>{m.noVariables}</strong>
        <div className="muted">{m.noVariablesHint}</div>
      </div>
    );
  return (
    <Stack gap="xs">
      {all.map((name) => (
        <TextInput
          key={name}
          label={name}
          placeholder={m.inherited}
          value={Object.hasOwn(variables, name) ? variables[name] : ""}
          onChange={(event) => set(name, event.target.value)}
        />
      ))}
    </Stack>
  );
}

export function ClusterField({
  draft: {
    key,
    content: { cluster },
  },
}: {
  draft: Draft;
}) {
  const names = new Set([...(useClusters().data ?? []).map(({ name }) => name), ...(cluster ? [cluster] : [])]);
  return (
    <NativeSelect
      label={m.cluster}
      data={[{ value: "", label: m.embedded }, ...names]}
      value={cluster ?? ""}
      onChange={(event) => changeContent(key, { cluster: event.target.value || undefined })}
    />
  );
}

function Settings({ draft }: { draft: Draft }) {
  const { key, content } = draft;
  const set = (change: Partial<Content>) => changeContent(key, change);
  const jars = [...new Set(useQuery(jarsQuery).data?.map(({ name }) => name))];
  const duration = (field: "checkpointInterval" | "stateTtl", label: string) => (
    <TextInput
      label={label}
      placeholder={m.durationHint}
      value={content[field] ?? ""}
      onChange={(event) => set({ [field]: event.target.value || undefined })}
    />
  );
  return (
    <Stack gap="xs">
      <ClusterField draft={draft} />
      {content.cluster && (
        <Checkbox
          label={m.debugOnCluster}
          checked={draft.debugOnCluster ?? false}
          onChange={(event) => changeDraft(key, { debugOnCluster: event.target.checked })}
        />
      )}
      {content.cluster && (
        <Checkbox
          label={m.trustFlink}
          checked={content.trustFlink ?? false}
          onChange={(event) => set({ trustFlink: event.target.checked })}
        />
      )}
      <NumberInput
        label={m.parallelism}
        placeholder={m.byDefault}
        hideControls
        min={1}
        allowDecimal={false}
        value={content.parallelism ?? ""}
        onChange={(value) => set({ parallelism: Number(value) || undefined })}
      />
      {duration("checkpointInterval", m.checkpoints)}
      {duration("stateTtl", m.stateTtl)}
      <NativeSelect
        label={m.recovery}
        data={choices(m.recoveries)}
        value={content.recovery ?? "lost"}
        onChange={(event) => set({ recovery: event.target.value as Content["recovery"] })}
      />
      <TagsInput label={m.jars} data={jars} value={content.jars ?? []} onChange={(next) => set({ jars: next })} />
      <PairsField label={m.config} value={content.config ?? {}} onChange={(config) => set({ config })} />
    </Stack>
  );
}
