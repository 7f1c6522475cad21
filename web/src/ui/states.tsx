import { Button, Loader, Stack } from "@mantine/core";
import { IconAlertCircle, IconInbox, type Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { ApiError, type Diagnostic } from "../api/client";
import { Note, type Tone } from "./bits";
import { common } from "./messages";

export function Loading() {
  return (
    <div className="empty" role="progressbar" aria-label={common.loading}>
      <Loader size="sm" />
    </div>
  );
}

interface EmptyProps {
  icon?: Icon;
  title: string;
  hint?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Glyph = IconInbox, title, hint, action }: EmptyProps) {
  return (
    <div className="empty">
      <Glyph size={22} stroke={1.6} />
      <strong>{title}</strong>
      {hint && <p>{hint}</p>}
      {action}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }) {
  const action = retry && (
    <Button variant="default" onClick={() => void retry()}>
      {common.retry}
    </Button>
  );
  return (
    <div role="alert">
      <Empty icon={IconAlertCircle} title={common.failed} hint={error.message} action={action} />
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** Shows a query's data, or why there is none. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}

export function toneOf({ severity }: Diagnostic): Tone {
  if (severity === "error") return "danger";
  return severity === "warning" ? "warning" : "neutral";
}

export function Diagnostics({ items }: { items: Diagnostic[] }) {
  return (
    items.length > 0 && (
      <Stack gap={6}>
        {items.map((d, i) => (
          <Note key={i} tone={toneOf(d)}>
            <b>{common.line(d.line)}</b> {d.message} {d.hint && <span className="muted">— {d.hint}</span>}
          </Note>
        ))}
      </Stack>
    )
  );
}

/** Says why a change was refused. */
export function ErrorNote({ error }: { error: Error | null | undefined }) {
  if (error instanceof ApiError && error.diagnostics.length > 0) return <Diagnostics items={error.diagnostics} />;
  return error && <Note tone="danger">{error.message}</Note>;
}
