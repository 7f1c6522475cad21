import { Checkbox, NativeSelect, NumberInput, Stack, TagsInput, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useClusters } from "../clusters/queries";
import { choices, PairsField } from "../ui";
import { changeContent, changeDraft, type Content, type Draft } from "./drafts";
import { m } from "./messages";
import { jarsQuery } from "./queries";

export function ClusterField({ draft }: { draft: Draft }) {
  const { key, content } = draft;
  const { cluster } = content;
  const names = new Set(useClusters().data?.map(({ name }) => name));
  if (cluster) names.add(cluster);

  return (
    <NativeSelect
      label={m.cluster}
      data={[{ value: "", label: m.embedded }, ...names]}
      value={cluster ?? ""}
      onChange={(event) => changeContent(key, { cluster: event.target.value || undefined })}
    />
  );
}

export function Settings({ draft }: { draft: Draft }) {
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
