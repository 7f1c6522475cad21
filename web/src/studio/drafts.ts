import { useSyncExternalStore } from "react";
import { currentScope } from "../access/workspace";
import type { Schemas, Script } from "../api/client";
import type { Choice } from "../debug/inputs";
import { notifyFailure } from "../ui";
import { asSetting, asTyped } from "./durations";
import { m } from "./messages";

export type Content = Schemas["ScriptContent"];

/** An open tab. The browser keeps it through every keystroke, so neither a reload nor an outage loses an edit. */
export interface Draft {
  /** That of its script, once it is saved. */
  id: string;
  /** It stays the same through saving, and names the tab's editor and debug run. */
  key: string;
  path: string;
  content: Content;
  /** The version that the edits started from. */
  base?: { version: number; content: Content };
  inputs: Record<string, Choice>;
  watch: string[];
  debugOnCluster?: boolean;
  opened: number;
}

// Each draft has an entry of its own, so that two windows do not overwrite each other's.
const prefix = `sluice.draft.${JSON.stringify(currentScope())}.`;
const listeners = new Set<() => void>();
let warned = false;

function load(): Draft[] {
  const stored = Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => JSON.parse(localStorage.getItem(key)!) as Draft);
  return stored.sort((a, b) => a.opened - b.opened);
}

let drafts = load();

function publish(next: Draft[]): void {
  drafts = next;
  listeners.forEach((listener) => listener());
}

addEventListener("storage", ({ key }) => {
  if (key?.startsWith(prefix)) publish(load());
});

function keep(draft: Draft): void {
  try {
    localStorage.setItem(prefix + draft.key, JSON.stringify(draft));
    warned = false;
  } catch {
    if (!warned) notifyFailure(new Error(m.draftsFull));
    warned = true;
  }
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useDrafts = (): Draft[] => useSyncExternalStore(subscribe, () => drafts);
export const currentDraft = (key: string): Draft | undefined => drafts.find((draft) => draft.key === key);

export function openDraft(path: string, content: Content, saved?: Partial<Draft>): Draft {
  const key = Math.random().toString(36).slice(2, 12);
  const draft = {
    id: key,
    key,
    path,
    content: normalize(content),
    inputs: {},
    watch: [],
    opened: Date.now(),
    ...saved,
  };
  keep(draft);
  publish([...drafts, draft]);
  return draft;
}

export function changeDraft(key: string, change: Partial<Draft>): void {
  publish(drafts.map((draft) => (draft.key === key ? { ...draft, ...change } : draft)));
  const changed = currentDraft(key);
  if (changed) keep(changed);
}

export function changeContent(key: string, change: Partial<Content>): void {
  const draft = currentDraft(key);
  if (draft) changeDraft(key, { content: { ...draft.content, ...change } });
}

export function closeDraft(key: string): void {
  localStorage.removeItem(prefix + key);
  publish(drafts.filter((draft) => draft.key !== key));
}

/** The editor has one kind of line ending, and a script must not look edited for that. */
const normalize = (content: Content): Content => ({
  ...content,
  sql: content.sql.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"),
  checkpointInterval: asTyped(content.checkpointInterval),
  stateTtl: asTyped(content.stateTtl),
});

/** What a draft is when it is just as the server has it. */
export function asSaved({
  id,
  path,
  version,
  content,
}: Schemas["SavedScript"]): Pick<Draft, "id" | "path" | "content" | "base"> {
  return { id, path, content: normalize(content), base: { version, content: normalize(content) } };
}

/** A script as text to compare: its SQL, and then its settings as comments. */
export function textOf({ sql, variables = {}, config = {}, ...settings }: Content): string {
  const pairs = [
    ...Object.entries(variables).map(([name, value]) => [`\${${name}}`, value] as const),
    ...Object.entries(config),
    ...Object.entries(settings),
  ];
  const lines = pairs
    .map(([name, value]) => [name, JSON.stringify(value)])
    .filter(([, value]) => value && value !== "[]")
    .map(([name, value]) => `\n-- ${name} = ${value}`);
  return sql + lines.sort().join("");
}

export const isDirty = ({ content, base }: Draft): boolean => textOf(content) !== (base ? textOf(base.content) : "");
export const nameOf = ({ path }: { path: string }): string => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = ({ path }: { path: string }): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const addressOf = ({ id, base }: Draft): string => `/studio/${base ? "scripts" : "drafts"}/${id}`;

/** The Flink configuration, with the settings that have fields of their own. */
export function configOf({ config, checkpointInterval, stateTtl }: Content): Record<string, string> {
  const merged = { ...config };
  if (checkpointInterval) merged["execution.checkpointing.interval"] = asSetting(checkpointInterval);
  if (stateTtl) merged["table.exec.state.ttl"] = asSetting(stateTtl);
  return merged;
}

export function scriptOf(content: Content): Script {
  const { sql, variables, jars, tables } = content;
  return { sql, variables, config: configOf(content), jars, tables };
}
