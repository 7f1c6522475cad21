import { ActionIcon, Button, Menu } from "@mantine/core";
import * as icons from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Link, useLocation } from "wouter";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { common, confirm, notify, notifyFailure } from "../ui";
import { useReturnFocus } from "../ui/dialogs";
import { RescaleDialog, StartDialog, StopDialog } from "./lifecycle";
import { m } from "./messages";
import { byId, isLive, refreshJobs, type Job } from "./queries";
import { RollBackDialog, UpgradeDialog } from "./upgrade";

/** A change of a job that a dialog is open for. */
export type Intent =
  { to: "stop" | "rescale" | "upgrade" } | { to: "start"; savepoint?: string } | { to: "rollBack"; version?: number };

export function JobDialog({ intent, ...props }: { job: Job; intent: Intent; onClose: () => void }) {
  // An upgrade is one dialog after another, and only the first knows the button that opened it.
  useReturnFocus();
  switch (intent.to) {
    case "start":
      return <StartDialog {...props} savepoint={intent.savepoint} />;
    case "stop":
      return <StopDialog {...props} />;
    case "rescale":
      return <RescaleDialog {...props} />;
    case "upgrade":
      return <UpgradeDialog {...props} />;
    case "rollBack":
      return <RollBackDialog {...props} version={intent.version} />;
  }
}

export function JobActions({ job, open }: { job: Job; open: (intent: Intent) => void }) {
  const live = isLive(job.state);
  return (
    <>
      <Needs>
        <Button
          variant="default"
          leftSection={<icons.IconArrowBigUpLines size={14} />}
          onClick={() => open({ to: "upgrade" })}
        >
          {m.upgrade}
        </Button>
        {live ? (
          <Button
            variant="default"
            leftSection={<icons.IconPlayerStop size={14} />}
            disabled={!!job.want}
            onClick={() => open({ to: "stop" })}
          >
            {m.stop}
          </Button>
        ) : (
          <Button leftSection={<icons.IconPlayerPlay size={14} />} onClick={() => open({ to: "start" })}>
            {m.start}
          </Button>
        )}
      </Needs>
      <JobMenu job={job} open={open} />
    </>
  );
}

function JobMenu({ job, open }: { job: Job; open: (intent: Intent) => void }) {
  const [, navigate] = useLocation();
  const live = isLive(job.state);
  const running = job.state === "running" && !job.want;
  const savepoint = useMutation({
    mutationFn: () => body(api.POST("/api/v1/jobs/{id}/savepoints", byId(job.id))),
    onSuccess: ({ state, error }) => {
      if (error) notifyFailure(new Error(error));
      else notify(state === "pending" ? m.savepointPending : m.savepointTaken);
    },
    onError: notifyFailure,
    onSettled: refreshJobs,
  });
  const force = job.state === "unreachable";

  const cancel = () =>
    confirm({
      title: m.cancelTitle(job.name),
      message: force ? m.abandonHint : m.cancelHint,
      verb: m.cancelJob,
      action: async () => {
        await body(api.POST("/api/v1/jobs/{id}/cancel", { params: { path: { id: job.id }, query: { force } } }));
        await refreshJobs();
      },
    });

  const remove = () =>
    confirm({
      title: m.deleteTitle(job.name),
      message: m.deleteHint,
      verb: common.delete,
      action: () => body(api.DELETE("/api/v1/jobs/{id}", byId(job.id))).then(() => navigate("/jobs")),
    });

  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon variant="default" size={30} aria-label={m.more} loading={savepoint.isPending}>
          <icons.IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Needs>
          <Menu.Item
            leftSection={<icons.IconDeviceFloppy size={15} />}
            disabled={!running}
            onClick={() => savepoint.mutate()}
          >
            {m.takeSavepoint}
          </Menu.Item>
          <Menu.Item
            leftSection={<icons.IconArrowsSplit size={15} />}
            disabled={!running}
            onClick={() => open({ to: "rescale" })}
          >
            {m.rescale}
          </Menu.Item>
          <Menu.Item
            leftSection={<icons.IconArrowBackUp size={15} />}
            disabled={job.version === 1}
            onClick={() => open({ to: "rollBack" })}
          >
            {m.rollBack}
          </Menu.Item>
          <Menu.Divider />
        </Needs>
        <Menu.Item leftSection={<icons.IconCode size={15} />} component={Link} href={`/studio?job=${job.id}`}>
          {m.openInStudio}
        </Menu.Item>
        <Menu.Item leftSection={<icons.IconRoute size={15} />} component={Link} href={`/lineage?focus=${job.id}`}>
          {m.lineage}
        </Menu.Item>
        {job.report.link && (
          <Menu.Item
            leftSection={<icons.IconExternalLink size={15} />}
            component="a"
            href={job.report.link}
            target="_blank"
            rel="noreferrer"
          >
            {m.openInFlink}
          </Menu.Item>
        )}
        <Needs>
          <Menu.Divider />
          {live ? (
            <Menu.Item c="var(--danger)" leftSection={<icons.IconBan size={15} />} onClick={cancel}>
              {m.cancelJob}
            </Menu.Item>
          ) : (
            <Menu.Item c="var(--danger)" leftSection={<icons.IconTrash size={15} />} onClick={remove}>
              {m.deleteJob}
            </Menu.Item>
          )}
        </Needs>
      </Menu.Dropdown>
    </Menu>
  );
}
