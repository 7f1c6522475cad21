import { Stack, Tabs, TagsInput, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { holds, useCaller } from "../access/identity";
import { api, body, type Schemas } from "../api/client";
import { m as debug } from "../debug/messages";
import { SourceInput } from "../debug/SourceInput";
import { ErrorNote, useParam } from "../ui";
import { changeContent, changeDraft, scriptOf, type Draft } from "./drafts";
import { m } from "./messages";
import { Settings } from "./Settings";

const captured = (sql: string, pattern: RegExp) => [
  ...new Set(Array.from(sql.matchAll(pattern), (match) => match[1]!)),
];

/** The forms beside the editor, which Validate, Debug and Submit all read. */
export function Setup({ draft }: { draft: Draft }) {
  const isDeveloper = holds(useCaller(), "developer");
  const [tab, setTab] = useParam("setup", "inputs");
  const names = captured(draft.content.sql, /(?<!\$)\$\{(?!secret:)([^\s{}]+)\}/g);

  return (
    <Tabs
      className="setup"
      role="region"
      aria-label={m.setup}
      value={tab === "inputs" && !isDeveloper ? "variables" : tab}
      onChange={setTab}
      keepMounted={false}
    >
      <Tabs.List grow>
        {isDeveloper && <Tabs.Tab value="inputs">{m.inputs}</Tabs.Tab>}
        <Tabs.Tab value="variables">
          {m.variables} {names.length > 0 && <small className="muted">{names.length}</small>}
        </Tabs.Tab>
        <Tabs.Tab value="job">{m.settings}</Tabs.Tab>
      </Tabs.List>
      {isDeveloper && (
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
  if (data && data.sources !== sources && (data.sources.length > 0 || script.sql.trim() === "")) {
    setSources(data.sources);
  }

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

function Variables({ draft, names }: { draft: Draft; names: string[] }) {
  const { variables = {} } = draft.content;
  const all = [...new Set([...names, ...Object.keys(variables)])];

  // A blank field leaves the name to the workspace's variables.
  const set = (name: string, value: string) => {
    const filled = Object.entries({ ...variables, [name]: value }).filter(([, text]) => text !== "");
    changeContent(draft.key, { variables: Object.fromEntries(filled) });
  };

  if (all.length === 0) {
    return (
      <div>
        <strong>{m.noVariables}</strong>
        <div className="muted">{m.noVariablesHint}</div>
      </div>
    );
  }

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
