import { Checkbox, NativeSelect, NumberInput, Radio, Stack } from "@mantine/core";
import { useState } from "react";
import { api, body } from "../api/client";
import { formatTime } from "../i18n/format";
import { FormDialog, Loaded, Note } from "../ui";
import { SettingChanges } from "./Changes";
import { m } from "./messages";
import { byId, refreshJobs, useDetails, useSavepoints, type Job } from "./queries";

export interface DialogProps {
  job: Job;
  onClose: () => void;
}

interface ParallelismFieldProps {
  label: string;
  placeholder?: string;
  required?: boolean;
  value: number | undefined;
  onChange: (value: number | undefined) => void;
}

export function ParallelismField({ value, onChange, ...rest }: ParallelismFieldProps) {
  return (
    <NumberInput
      w={180}
      min={1}
      allowDecimal={false}
      allowNegative={false}
      hideControls
      {...rest}
      value={value ?? ""}
      onChange={(typed) => onChange(Number(typed) || undefined)}
    />
  );
}

export function StopDialog({ job, onClose }: DialogProps) {
  const [drain, setDrain] = useState(false);
  const stop = () => body(api.POST("/api/v1/jobs/{id}/stop", { ...byId(job.id), body: { drain } })).then(refreshJobs);
  return (
    <FormDialog title={m.stopTitle(job.name)} verb={m.stop} danger={drain} onSubmit={stop} onClose={onClose}>
      <div>{m.stopHint}</div>
      <Checkbox
        label={m.drain}
        description={m.drainHint}
        checked={drain}
        onChange={(event) => setDrain(event.target.checked)}
      />
    </FormDialog>
  );
}

export function StartDialog({ job, savepoint: given, onClose }: DialogProps & { savepoint?: string }) {
  const listed = useSavepoints(job);
  const savepoints = listed.data?.filter((p) => p.state === "finished") ?? [];
  const hasState = savepoints.length > 0;
  const [choice, setChoice] = useState(given && "savepoint");
  const [picked, pick] = useState(given);
  const [parallelism, setParallelism] = useState<number>();
  const [skipUnclaimed, setSkipUnclaimed] = useState(false);
  const from = choice ?? (hasState ? "latest" : "empty");
  const savepoint = from === "savepoint" ? (picked ?? savepoints[0]?.id) : undefined;

  const start = async () => {
    await body(
      api.POST("/api/v1/jobs/{id}/start", {
        ...byId(job.id),
        body: { empty: from === "empty", savepoint, parallelism, skipUnclaimed },
      }),
    );
    await refreshJobs();
  };

  return (
    <FormDialog
      title={m.startTitle(job.name)}
      verb={m.start}
      danger={hasState && from === "empty"}
      disabled={!listed.data}
      onSubmit={start}
      onClose={onClose}
    >
      <Loaded query={listed}>
        {() => (
          <Radio.Group label={m.startFrom} value={from} onChange={setChoice}>
            <Stack gap="xs" mt={6}>
              <Radio value="latest" label={m.latest} description={hasState && m.latestHint} disabled={!hasState} />
              <Radio value="savepoint" label={m.chosenSavepoint} disabled={!hasState} />
              {savepoint && (
                <NativeSelect
                  ml={28}
                  aria-label={m.savepoint}
                  value={savepoint}
                  onChange={(event) => pick(event.target.value)}
                  data={savepoints.map((p) => ({
                    value: p.id,
                    label: `${formatTime(p.created)} · ${m.kinds[p.kind]} · ${m.versionN(p.version)}`,
                  }))}
                />
              )}
              <Radio value="empty" label={m.emptyState} description={m.emptyHint} />
            </Stack>
          </Radio.Group>
        )}
      </Loaded>
      <ParallelismField label={m.parallelism} placeholder={m.unchanged} value={parallelism} onChange={setParallelism} />
      {from !== "empty" && (
        <Checkbox
          label={m.skipUnclaimed}
          checked={skipUnclaimed}
          onChange={(event) => setSkipUnclaimed(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}

export function RescaleDialog({ job, onClose }: DialogProps) {
  const operators = useDetails(job.run).data?.operators ?? [];
  const current = Math.max(0, ...operators.map((operator) => operator.parallelism)) || undefined;
  const [parallelism, setParallelism] = useState<number>();

  const rescale = async () => {
    await body(api.POST("/api/v1/jobs/{id}/rescale", { ...byId(job.id), body: { parallelism: parallelism! } }));
    await refreshJobs();
  };

  return (
    <FormDialog
      title={m.rescaleTitle(job.name)}
      verb={m.rescale}
      disabled={!parallelism || parallelism === current}
      onSubmit={rescale}
      onClose={onClose}
    >
      <ParallelismField
        required
        data-autofocus
        label={m.newParallelism}
        value={parallelism}
        onChange={setParallelism}
      />
      <SettingChanges rows={[[m.parallelism, current?.toString(), parallelism?.toString()]]} />
      <Note>{m.rescaleHint}</Note>
    </FormDialog>
  );
}
