import type { KeyboardEvent, PointerEvent } from "react";

const [least, most] = [10, 90];

/** Sets the percentage of its parent's height that lies below it. */
export function Splitter({
  label,
  share,
  onChange,
}: {
  label: string;
  share: number;
  onChange: (share: number) => void;
}) {
  const set = (next: number) => onChange(Math.min(Math.max(next, least), most));
  const drag = ({ currentTarget, pointerId, clientY }: PointerEvent) => {
    const { bottom, height } = currentTarget.parentElement!.getBoundingClientRect();
    if (currentTarget.hasPointerCapture(pointerId)) set((100 * (bottom - clientY)) / height);
  };
  const step = ({ key }: KeyboardEvent) =>
    (key === "ArrowUp" || key === "ArrowDown") && set(share + (key === "ArrowUp" ? 5 : -5));
  return (
    <div
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={Math.round(share)}
      aria-valuemin={least}
      aria-valuemax={most}
      onPointerDown={(event) => (event.preventDefault(), event.currentTarget.setPointerCapture(event.pointerId))}
      onPointerMove={drag}
      onKeyDown={step}
    />
  );
}
