import type { Schemas } from "../api/client";
import { Tag, type Tone } from "../ui";
import { m } from "./messages";
import type { Job, State } from "./queries";

export const stateTones: Record<State, Tone> = {
  pending: "accent",
  running: "success",
  restarting: "warning",
  unreachable: "warning",
  finished: "accent",
  failed: "danger",
  cancelled: "neutral",
  stopped: "neutral",
};

export function StateTag({ of: { state, want } }: { of: Pick<Job, "state" | "want"> }) {
  return (
    <Tag dot tone={want ? "warning" : stateTones[state]}>
      {want ? m.wants[want] : m.states[state]}
    </Tag>
  );
}

type EventType = Schemas["Event"]["type"];

export const eventNames: Record<EventType, string> = { ...m.states, ...m.events };

const eventTones: Record<EventType, Tone> = {
  ...stateTones,
  requested: "neutral",
  savepoint: "accent",
  savepoint_failed: "danger",
  exception: "danger",
  repeated_restarts: "warning",
  stale_checkpoint: "warning",
  long_unreachable: "warning",
  rolled_back: "warning",
  waiting: "warning",
  checkpoint_failed: "danger",
  lagging: "warning",
  recovered: "success",
};

export function EventTag({ type }: { type: EventType }) {
  return <Tag tone={eventTones[type]}>{eventNames[type]}</Tag>;
}
