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

export function Slots({
  cluster: {
    health: { slots, freeSlots },
  },
}: {
  cluster: Cluster;
}) {
  return slots === 0 ? (
    <span className="muted">–</span>
  ) : (
    <Group gap="xs" wrap="nowrap">
      <Progress w={64} size="sm" aria-label={m.slots} value={(100 * (slots - freeSlots)) / slots} /> {slots - freeSlots}{" "}
      / {slots}
    </Group>
  );
}
