import {
  IconCornerDownLeft,
  IconDatabase,
  IconEye,
  IconMathFunction,
  IconSearchOff,
  IconTable,
} from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "../api/client";
import { readAll } from "../api/queries";
import { quoteName } from "../tables/ddl";
import { Empty, IconButton, Loaded } from "../ui";
import { Branch } from "./Branch";
import { m } from "./messages";

interface Place {
  catalog: string;
  database: string;
}

const isDefault = ({ catalog, database }: Place) => catalog === "default_catalog" && database === "default_database";

async function readDatabase(path: Place): Promise<Place & { entries: Schemas["Entry"][] }> {
  const lists = (["tables", "functions"] as const).map((what) =>
    readAll((cursor) =>
      body(
        api.GET(`/api/v1/catalogs/{catalog}/databases/{database}/${what}`, {
          params: { path, query: { cursor, limit: 1000 } },
        }),
      ),
    ),
  );
  return { ...path, entries: (await Promise.all(lists)).flat() };
}

async function readCatalogs() {
  const catalogs = await readAll((cursor) => body(api.GET("/api/v1/catalogs", { params: { query: { cursor } } })));
  const read = catalogs.map(async ({ name: catalog }) => {
    const databases = await readAll((cursor) =>
      body(api.GET("/api/v1/catalogs/{catalog}/databases", { params: { path: { catalog }, query: { cursor } } })),
    );
    return Promise.all(databases.map(({ name: database }) => readDatabase({ catalog, database })));
  });
  return (await Promise.all(read)).flat();
}

export function CatalogTree({ searchText, onInsert }: { searchText: string; onInsert: (text: string) => void }) {
  const query = useQuery({ queryKey: ["studio", "catalog"], queryFn: readCatalogs });
  return (
    <Loaded query={query}>
      {(all) => {
        const matches = ({ name, comment = "" }: Schemas["Entry"]) =>
          `${name} ${comment}`.toLowerCase().includes(searchText);

        const databases = all
          .map((database) => ({ ...database, entries: database.entries.filter(matches) }))
          .filter(({ entries }) => entries.length > 0);
        if (databases.length === 0) {
          return searchText ? (
            <Empty icon={IconSearchOff} title={m.noMatch} />
          ) : (
            <Empty icon={IconDatabase} title={m.noTables} hint={m.noTablesHint} />
          );
        }

        return (
          <ul key={searchText}>
            {databases.map(({ entries, ...place }) => (
              <Branch
                key={JSON.stringify(place)}
                icon={IconDatabase}
                label={place.catalog === "default_catalog" ? place.database : `${place.catalog}.${place.database}`}
                startsOpen={searchText !== "" || isDefault(place)}
              >
                <ul>
                  {entries.map((entry) => (
                    <CatalogEntry key={`${entry.kind} ${entry.name}`} place={place} entry={entry} onInsert={onInsert} />
                  ))}
                </ul>
              </Branch>
            ))}
          </ul>
        );
      }}
    </Loaded>
  );
}

interface EntryProps {
  place: Place;
  entry: Schemas["Entry"];
  onInsert: (text: string) => void;
}

function CatalogEntry({ place, entry, onInsert }: EntryProps) {
  const { kind, name, connector } = entry;
  const path = isDefault(place) ? [name] : [place.catalog, place.database, name];
  const insert = () => onInsert(path.map(quoteName).join("."));

  if (kind === "function") {
    return (
      <li>
        <button className="tree-item" onClick={insert}>
          <IconMathFunction size={15} stroke={1.6} /> <span className="clip">{name}</span>
        </button>
      </li>
    );
  }

  return (
    <Branch
      icon={kind === "view" ? IconEye : IconTable}
      label={name}
      detail={connector}
      action={<IconButton size="sm" icon={IconCornerDownLeft} label={m.insert(name)} onClick={insert} />}
    >
      <Columns path={{ ...place, table: name }} onInsert={onInsert} />
    </Branch>
  );
}

function Columns({ path, onInsert }: { path: Place & { table: string }; onInsert: (text: string) => void }) {
  const query = useQuery({
    queryKey: ["studio", "catalog", path],
    queryFn: () =>
      body(api.GET("/api/v1/catalogs/{catalog}/databases/{database}/tables/{table}", { params: { path } })),
  });
  return (
    <Loaded query={query}>
      {({ table, view }) => (
        <ul>
          {(table ?? view)?.columns.map(({ name, type, comment = "" }) => (
            <li key={name}>
              <button
                className="tree-item"
                title={`${name} ${type}\n${comment}`.trim()}
                onClick={() => onInsert(quoteName(name))}
              >
                <span className="clip">{name}</span> <small className="clip">{type}</small>
              </button>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
