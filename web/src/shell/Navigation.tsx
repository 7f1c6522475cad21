import { Tooltip } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { IconLayoutSidebarLeftCollapse, IconLayoutSidebarLeftExpand } from "@tabler/icons-react";
import { Link } from "wouter";
import { holds, useCaller } from "../access/identity";
import { pages } from "../pages";
import { IconButton } from "../ui";
import { m } from "./messages";
import { groups, type PageEntry } from "./page";

export function Navigation({ current }: { current: PageEntry | undefined }) {
  const [narrow, setNarrow] = useLocalStorage({
    key: "sluice.narrowMenu",
    defaultValue: innerWidth < 1100,
    getInitialValueInEffect: false,
  });
  const caller = useCaller();
  return (
    <nav aria-label={m.navigation} data-narrow={narrow || undefined}>
      {groups.map((group) => {
        const members = pages.filter((page) => page.group === group && holds(caller, page.needs ?? "viewer"));
        return (
          members.length > 0 && (
            <div key={group} role="group" aria-label={m.groups[group]}>
              <div className="caption" aria-hidden>
                {m.groups[group]}
              </div>
              {members.map((page) => (
                <Tooltip key={page.path} label={page.title} position="right" disabled={!narrow}>
                  <Link href={page.path} aria-label={page.title} aria-current={page === current ? "page" : undefined}>
                    <page.Icon size={17} stroke={1.7} /> <span>{page.title}</span>
                  </Link>
                </Tooltip>
              ))}
            </div>
          )
        );
      })}
      <IconButton
        mt="auto"
        ml={2}
        icon={narrow ? IconLayoutSidebarLeftExpand : IconLayoutSidebarLeftCollapse}
        label={narrow ? m.expand : m.collapse}
        onClick={() => setNarrow(!narrow)}
      />
    </nav>
  );
}
