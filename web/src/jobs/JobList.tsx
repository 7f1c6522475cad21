import { Button, Group, NativeSelect } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconActivity, IconFilterOff, IconPlus } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { useClusters } from "../clusters/queries";
import { formatNumber } from "../i18n/format";
import { Empty, Page, SearchField, useParam } from "../ui";
import { JobTable } from "./JobTable";
import { m } from "./messages";
import { pollInterval, type State } from "./queries";
import { stateTones } from "./StateTag";

const states: State[] = [
  "running",
  "pending",
  "restarting",
  "unreachable",
  "failed",
  "stopped",
  "finished",
  "cancelled",
];
const alwaysOffered: State[] = ["running", "failed", "stopped", "finished"];
// No cluster can have this name.
const embedded = "-";

export function JobList() {
  const [name, setName] = useParam("name");
  const [engine, setEngine] = useParam("engine");
  const [chosen, setState] = useParam("state");
  const [typed] = useDebouncedValue(name, 200);
  const state = states.find((s) => s === chosen);
  const filter = { name: typed, ...(engine === embedded ? { embedded: true } : { cluster: engine }) };
  const jobs = usePaged(
    ["jobs", "list", filter, state],
    (cursor) => body(api.GET("/api/v1/jobs", { params: { query: { ...filter, state, cursor } } })),
    { refetchInterval: pollInterval },
  );
  const counts = useQuery({
    queryKey: ["jobs", "counts", filter],
    queryFn: () => body(api.GET("/api/v1/job-counts", { params: { query: filter } })),
    refetchInterval: pollInterval,
    placeholderData: keepPreviousData,
  }).data?.states;
  const clusters = useClusters().data ?? [];
  const total = Object.values(counts ?? {}).reduce((sum, n) => sum + n, 0);
  const empty =
    name || engine || state ? (
      <Empty
        icon={IconFilterOff}
        title={m.noMatch}
        action={
          <Button component={Link} href="/jobs" variant="default">
            {m.clearFilters}
          </Button>
        }
      />
    ) : (
      <Empty icon={IconActivity} title={m.noJobs} hint={m.noJobsHint} />
    );

  return (
    <Page
      title={m.jobs}
      actions={
        <Needs>
          <Button component={Link} href="/studio?sql=" leftSection={<IconPlus size={14} />}>
            {m.newJob}
          </Button>
        </Needs>
      }
    >
      <Group gap="xs">
        <div className="state-filter" role="group" aria-label={m.state}>
          <button aria-pressed={!state} onClick={() => setState(null)}>
            {m.all} <b>{counts && formatNumber(total)}</b>
          </button>
          {states
            .filter((s) => counts?.[s] || s === state || alwaysOffered.includes(s))
            .map((s) => (
              <button key={s} aria-pressed={s === state} data-tone={stateTones[s]} onClick={() => setState(s)}>
                {m.states[s]} <b>{counts && formatNumber(counts[s] ?? 0)}</b>
              </button>
            ))}
        </div>
        <SearchField ml="auto" w={200} label={m.searchJobs} value={name} onChange={setName} />
        <NativeSelect
          w={160}
          aria-label={m.runsOn}
          value={engine}
          onChange={(event) => setEngine(event.target.value)}
          data={[
            { value: "", label: m.anywhere },
            { value: embedded, label: m.embedded },
            ...clusters.map((c) => c.name),
          ]}
        />
      </Group>
      <JobTable rows={jobs} empty={empty} />
    </Page>
  );
}
