import { SQLDialect } from "@codemirror/lang-sql";
import { syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";
import "./editor.css";

const keywords = `
  add all alter and as asc begin between by call case cast catalog catalogs column comment constraint create cross
  cube current database databases define desc describe descriptor distinct distributed drop else end enforced escape
  except execute exists explain false fetch filter following for from full function functions group grouping having
  if in inner insert intersect interval into is jar join key lateral left like limit match_recognize measures
  metadata natural not null of offset on or order outer over overwrite partition partitioned pattern preceding
  primary qualify range rename replace reset right rollup rows select set sets show statement system_time table
  tables temporary then to true try_cast unbounded union unnest use using values view views virtual watermark when
  where window with within second minute hour day month year seconds minutes hours days
`;

const types = `
  array bigint binary boolean bytes char date decimal double float int integer map multiset numeric row smallint
  string time timestamp timestamp_ltz tinyint varbinary varchar
`;

// Only for colour: the server is what understands a script.
const dialect = SQLDialect.define({
  keywords: keywords.trim().replace(/\s+/g, " "),
  types: types.trim().replace(/\s+/g, " "),
  identifierQuotes: "`",
  doubleQuotedStrings: true, // For the JSON of sync jobs.
});

export const flinkSQL: Extension = [dialect.language, syntaxHighlighting(classHighlighter)];
