import type { KeyboardEvent, PointerEvent } from "react";

const minShare = 10;
const maxShare = 90;

interface SplitterProps {
  label: string;
  share: number;
  onChange: (share: number) => void;
}

/** Sets the percentage of its parent's height that lies below it. */
export function Splitter({ label, share, onChange }: SplitterProps) {
  const set = (next: number) => onChange(Math.min(Math.max(next, minShare), maxShare));

  const drag = ({ currentTarget, pointerId, clientY }: PointerEvent) => {
    const { bottom, height } = currentTarget.parentElement!.getBoundingClientRect();
    if (currentTarget.hasPointerCapture(pointerId)) set((100 * (bottom - clientY)) / height);
  };

  const step = ({ key }: KeyboardEvent) => {
    if (key === "ArrowUp") set(share + 5);
    if (key === "ArrowDown") set(share - 5);
  };

  return (
    <div
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={Math.round(share)}
      aria-valuemin={minShare}
      aria-valuemax={maxShare}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={drag}
      onKeyDown={step}
    />
  );
}
