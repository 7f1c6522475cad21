import type { Icon } from "@tabler/icons-react";
import type { ComponentType } from "react";
import type { Right } from "../access/identity";
import { messages } from "../i18n";

export const groups = ["develop", "operate", "manage", "admin"] as const;

export interface PageEntry {
  group: (typeof groups)[number];
  path: string;
  title: string;
  Icon: Icon;
  View: ComponentType;
  /** The menu leaves the page out for those who lack this. */
  needs?: Right;
}

export function title(en: string, zh: string): string {
  return messages({ title: en }, { title: zh }).title;
}
