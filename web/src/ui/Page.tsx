import { Group, Stack } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { common } from "./messages";

export function useTitle(title: string): void {
  useDocumentTitle(`${title} · Sluice`);
}

interface Props {
  title: string;
  description?: ReactNode;
  parent?: { title: string; href: string };
  /** Shown beside the title. */
  status?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, description, parent, status, actions, children }: Props) {
  useTitle(title);
  return (
    <div className="page">
      <header>
        {parent && (
          <nav aria-label={common.breadcrumbs}>
            <Link href={parent.href}>{parent.title}</Link> /
          </nav>
        )}
        <Group gap="xs" mih={30}>
          <h1>{title}</h1>
          {status}
          <Group gap="xs" ml="auto">
            {actions}
          </Group>
        </Group>
        {description && <div className="muted">{description}</div>}
      </header>
      {children}
    </div>
  );
}

export function Section({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <Stack component="section" className="section" gap={8} miw={0}>
      <Group gap="xs">
        <h2>{title}</h2>
        <Group gap="xs" ml="auto">
          {actions}
        </Group>
      </Group>
      {children}
    </Stack>
  );
}
