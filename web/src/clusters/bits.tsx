import { Group, Progress } from "@mantine/core";
import { Tag } from "../ui";
import { m } from "./messages";
import type { Cluster } from "./queries";

export function HealthTag({ cluster: { health } }: { cluster: Cluster }) {
  return (
    <Tag dot tone={health.healthy ? "success" : "danger"}>
      {health.healthy ? m.healthy : m.unhealthy}
    </Tag>
  );
}

export function Slots({ cluster }: { cluster: Cluster }) {
  const { slots, freeSlots } = cluster.health;
  if (slots === 0) return <span className="muted">–</span>;

  const used = slots - freeSlots;

  return (
    <Group gap="xs" wrap="nowrap">
      <Progress w={64} size="sm" aria-label={m.slots} value={(100 * used) / slots} /> {used} / {slots}
    </Group>
  );
}
