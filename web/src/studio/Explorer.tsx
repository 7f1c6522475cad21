import { Tabs } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { IconFileCode, IconFolder, IconFolderOpen, IconSearchOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { Empty, Loaded, SearchField } from "../ui";
import { Branch } from "./Branch";
import { CatalogTree } from "./CatalogTree";
import { nameOf } from "./drafts";
import { m } from "./messages";
import { scriptsQuery } from "./queries";

export function Explorer({ current, onInsert }: { current: string | undefined; onInsert: (text: string) => void }) {
  const [tab, setTab] = useLocalStorage({
    key: "sluice.explorer",
    defaultValue: "scripts",
    getInitialValueInEffect: false,
  });
  const [search, setSearch] = useState("");
  const searchText = search.trim().toLowerCase();

  return (
    <Tabs
      className="explorer"
      role="region"
      aria-label={m.explorer}
      value={tab}
      onChange={(next) => {
        setTab(next!);
        setSearch("");
      }}
      keepMounted={false}
    >
      <Tabs.List grow>
        <Tabs.Tab value="scripts">{m.scripts}</Tabs.Tab>
        <Tabs.Tab value="catalog">{m.catalog}</Tabs.Tab>
      </Tabs.List>
      <SearchField
        m={8}
        label={tab === "scripts" ? m.searchScripts : m.searchTables}
        value={search}
        onChange={setSearch}
      />
      <Tabs.Panel value="scripts" className="tree">
        <ScriptTree searchText={searchText} current={current} />
      </Tabs.Panel>
      <Tabs.Panel value="catalog" className="tree">
        <CatalogTree searchText={searchText} onInsert={onInsert} />
      </Tabs.Panel>
    </Tabs>
  );
}

function ScriptTree({ searchText, current }: { searchText: string; current: string | undefined }) {
  return (
    <Loaded query={useQuery(scriptsQuery)}>
      {(all) => {
        const scripts = all.filter(({ path }) => path.toLowerCase().includes(searchText));
        if (all.length === 0) return <Empty icon={IconFolderOpen} title={m.noScripts} hint={m.noScriptsHint} />;
        return scripts.length === 0 ? (
          <Empty icon={IconSearchOff} title={m.noMatch} />
        ) : (
          <Folder key={searchText} scripts={scripts} depth={0} current={current} />
        );
      }}
    </Loaded>
  );
}

interface FolderProps {
  scripts: Schemas["ScriptEntry"][];
  depth: number;
  current: string | undefined;
}

function Folder({ scripts, depth, current }: FolderProps) {
  const folderOf = ({ path }: Schemas["ScriptEntry"]) => path.split("/").slice(0, -1)[depth];
  const folders = [...new Set(scripts.map(folderOf))].filter((name) => name !== undefined);
  return (
    <ul>
      {folders.map((name) => (
        <Branch key={name} icon={IconFolder} label={name} startsOpen>
          <Folder scripts={scripts.filter((script) => folderOf(script) === name)} depth={depth + 1} current={current} />
        </Branch>
      ))}
      {scripts
        .filter((script) => folderOf(script) === undefined)
        .map((script) => (
          <li key={script.id}>
            <Link
              className="tree-item"
              href={`/studio/scripts/${script.id}`}
              title={script.path}
              aria-current={script.id === current ? "page" : undefined}
            >
              <IconFileCode size={15} stroke={1.6} /> <span className="clip">{nameOf(script)}</span>
            </Link>
          </li>
        ))}
    </ul>
  );
}
