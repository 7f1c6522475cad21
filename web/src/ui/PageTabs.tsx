import { Stack, Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useParam } from "./useParam";

interface PageTabsProps<Name extends string> {
  titles: Record<Name, string>;
  views: NoInfer<Record<Name, ReactNode>>;
}

/** A page's tabs, in the order of their titles. The open one is in the address, and a tab with no view is left out. */
export function PageTabs<Name extends string>({ titles, views }: PageTabsProps<Name>) {
  const names = (Object.keys(titles) as Name[]).filter((name) => Boolean(views[name]));
  const [chosen, choose] = useParam("tab", names[0]);
  const open = names.find((name) => name === chosen) ?? names[0];

  return (
    <Tabs value={open} onChange={choose}>
      <Tabs.List>
        {names.map((name) => (
          <Tabs.Tab key={name} value={name}>
            {titles[name]}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {names.map((name) => (
        <Tabs.Panel key={name} value={name} pt="md">
          {name === open && <Stack gap="lg">{views[name]}</Stack>}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
