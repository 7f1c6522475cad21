const typed = [
  { name: "id", type: "bigint" },
  { name: "name", type: "varchar" },
];
const madeUp = [
  { name: "id", type: "id" },
  { name: "name", type: "string" },
];
const login = { username: "user", password: "${password}", column: typed };

const mysqlReader = (more = {}) => ({
  name: "mysqlreader",
  parameter: { ...login, connection: [{ jdbcUrl: ["jdbc:mysql://host:3306/shop"], table: ["customers"] }], ...more },
});
const mysqlWriter = {
  name: "mysqlwriter",
  parameter: {
    ...login,
    connection: [{ jdbcUrl: "jdbc:mysql://host:3306/warehouse", table: ["customers"] }],
    writeMode: "update",
    uniqueKey: ["id"],
  },
};

/** Lays a job file out, with each flat object or list on one line. */
function jobFile(reader: object, writer: object): string {
  const job = { content: [{ reader, writer }], setting: { speed: { channel: 1 }, errorLimit: { record: 0 } } };
  const oneLine = (flat: string) => flat.replace(/\s*\n\s*/g, " ");
  return `${JSON.stringify({ job }, null, 2).replace(/\{[^{}[\]]*\}|\[[^{}[\]]*\]/g, oneLine)}\n`;
}

export const templates = {
  stream: jobFile(
    { name: "streamreader", parameter: { column: madeUp, sliceRecordCount: [100] } },
    { name: "streamwriter", parameter: { print: true } },
  ),
  mysql: jobFile(mysqlReader(), mysqlWriter),
  incremental: jobFile(mysqlReader({ increColumn: "id" }), mysqlWriter),
  kafka: jobFile(mysqlReader(), {
    name: "kafkawriter",
    parameter: {
      topic: "customers",
      tableFields: ["id", "name"],
      producerSettings: { "bootstrap.servers": "host:9092" },
    },
  }),
};
