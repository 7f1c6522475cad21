import { ActionIcon, Tooltip, type ActionIconProps, type ElementProps } from "@mantine/core";
import { IconAlertCircle, IconAlertTriangle, IconCircleCheck, IconInfoCircle, type Icon } from "@tabler/icons-react";
import type { ReactNode, Ref } from "react";
import { formatAgo, formatTime } from "../i18n/format";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

export const toneIcons: Record<Tone, Icon> = {
  neutral: IconInfoCircle,
  accent: IconInfoCircle,
  success: IconCircleCheck,
  warning: IconAlertTriangle,
  danger: IconAlertCircle,
};

/** A state or a kind, in a word. */
export function Tag({ tone = "neutral", dot, children }: { tone?: Tone; dot?: boolean; children: ReactNode }) {
  return (
    <span className="tag" data-tone={tone} data-dot={dot || undefined}>
      {children}
    </span>
  );
}

export function Note({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  const Glyph = toneIcons[tone];
  return (
    <div className="note" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      <Glyph size={16} />
      <div>{children}</div>
    </div>
  );
}

type IconButtonProps = { icon: Icon; label: string; ref?: Ref<HTMLButtonElement> } & ActionIconProps &
  ElementProps<"button", keyof ActionIconProps>;

export function IconButton({ icon: Glyph, label, ...rest }: IconButtonProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" aria-label={label} {...rest}>
        <Glyph size={16} stroke={1.7} />
      </ActionIcon>
    </Tooltip>
  );
}

/** How long ago, with the exact time on hover. */
export function Time({ value }: { value: string | undefined }) {
  return value ? (
    <time dateTime={value} title={formatTime(value)} style={{ whiteSpace: "nowrap" }}>
      {formatAgo(value)}
    </time>
  ) : (
    <span className="muted">–</span>
  );
}

export function Facts({ items }: { items: [label: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {items.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}
