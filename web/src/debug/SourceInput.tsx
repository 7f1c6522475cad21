import { Button, Checkbox, Group, NativeSelect, NumberInput, Stack, Textarea } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh } from "../api/queries";
import { formatTime } from "../i18n/format";
import { choices, confirm, ErrorNote, notify, Tag } from "../ui";
import { defaultCount, headerOf, type Choice } from "./inputs";
import { m } from "./messages";

interface Props {
  source: Schemas["OutlineSource"];
  script: Pick<Schemas["TableRef"], "sql" | "variables">;
  choice: Choice;
  onChange: (choice: Choice) => void;
}

const latest = 1000;

export function SourceInput(props: Props) {
  const { source, script, choice, onChange } = props;
  const modes = choices(m.modes).map(({ value, label }) => ({
    value,
    label,
    disabled: (value === "sample" && !source.sampled) || (value === "twin" && !source.twinned),
  }));

  const fillTwin = async () => {
    const { added, place } = await body(
      api.POST("/api/v1/twins", { body: { ...script, table: source.table, fill: { latest } } }),
    );
    notify(m.twinFilled(added, place));
  };

  return (
    <Stack gap={6}>
      <Group gap={6} wrap="nowrap">
        <strong className="clip" title={source.table}>
          {source.name}
        </strong>
        <Tag>{source.connector}</Tag>
      </Group>
      <NativeSelect
        aria-label={m.input(source.name)}
        data={modes}
        value={choice.mode}
        onChange={(event) => onChange({ ...choice, mode: event.target.value as Choice["mode"] })}
      />
      <small className="muted">{m.hints[choice.mode]}</small>
      {choice.mode === "paste" && (
        <Textarea
          aria-label={m.pasted(source.name)}
          rows={6}
          resize="vertical"
          wrap="off"
          spellCheck={false}
          styles={{ input: { fontFamily: "var(--mono)", fontSize: 12 } }}
          value={choice.text ?? headerOf(source)}
          onChange={(event) => onChange({ ...choice, text: event.target.value })}
        />
      )}
      {choice.mode === "generate" && (
        <NumberInput
          label={m.count}
          hideControls
          min={1}
          max={100_000}
          allowDecimal={false}
          placeholder={String(defaultCount)}
          value={choice.count ?? ""}
          onChange={(count) => onChange({ ...choice, count: Number(count) || undefined })}
        />
      )}
      {choice.mode === "sample" && <Samples {...props} />}
      {choice.mode === "twin" && (
        <>
          <Checkbox
            label={m.follow}
            checked={choice.follow ?? false}
            onChange={(event) => onChange({ ...choice, follow: event.target.checked })}
          />
          <Button
            variant="default"
            onClick={() =>
              confirm({
                title: m.fillTwin,
                message: m.fillMessage(source.name),
                verb: m.fillTwin,
                danger: false,
                action: fillTwin,
              })
            }
          >
            {m.fillTwin}
          </Button>
        </>
      )}
    </Stack>
  );
}

function Samples({ source, script, choice, onChange }: Props) {
  const samples = useQuery({
    queryKey: ["studio", "samples"],
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/samples", { params: { query: { cursor } } }))),
  });
  const take = useMutation({
    mutationFn: () => body(api.POST("/api/v1/samples", { body: { ...script, table: source.table, latest } })),
    onSuccess: ({ id }) => refresh("studio", "samples").then(() => onChange({ ...choice, sample: id })),
  });
  const options = (samples.data ?? [])
    .filter(({ table }) => table === source.table)
    .map(({ id, name, count, created }) => ({ value: id, label: `${m.rows(count)} · ${name || formatTime(created)}` }));

  return (
    <>
      <NativeSelect
        aria-label={m.sample}
        data={[{ value: "", label: "–" }, ...options]}
        value={choice.sample ?? ""}
        onChange={(event) => onChange({ ...choice, sample: event.target.value })}
      />
      <Button variant="default" loading={take.isPending} onClick={() => take.mutate()}>
        {m.takeSample}
      </Button>
      <ErrorNote error={take.error ?? samples.error} />
    </>
  );
}
