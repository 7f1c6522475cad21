import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { captureOutput, inRepository, inspect, press, screenshot, useConsole } from "./harness.js";
import { field, markup, openTab, staysText, typeInto } from "./steps.js";

const { journey } = useConsole();

const customers = `CREATE TABLE customers (
  id BIGINT PRIMARY KEY, name VARCHAR(80) NOT NULL COMMENT 'As on the invoice', level TINYINT
) COMMENT 'Everyone who has ordered';`;
const orders = `CREATE TABLE orders (
  id BIGINT PRIMARY KEY, customer BIGINT, amount DECIMAL(20, 4), paid TINYINT(1), placed DATETIME(3)
) COMMENT 'One row for each order';`;
const refunds = `CREATE TABLE refunds (id BIGINT UNSIGNED PRIMARY KEY, reason TEXT) COMMENT '${markup}';`;

async function startMySQL(folder) {
  const server = spawn(inRepository("scripts/mysql.sh"), [join(folder, "mysql")]);
  const output = captureOutput(server);
  await output.waitFor(/ready for connections/);
  const [, host, port] = /mysql:\/\/root@(\S+):(\d+)/.exec(output.text);

  const home = execFileSync(inRepository("scripts/install.sh"), ["mysql"], { encoding: "utf8" }).trim();
  const login = ["--no-defaults", "--user=root", `--host=${host}`, `--port=${port}`];

  return {
    address: `${host}:${port}`,
    run: (input) => execFileSync(join(home, "bin/mysql"), login, { input }),
    async stop() {
      const wasRunning = server.kill("SIGKILL");
      if (wasRunning) await once(server, "exit");
    },
  };
}

journey(
  "import a table from MySQL, preview it, and see the rows that a sync job could not add",
  "/tables",
  async (page, sluice) => {
    const mysql = await startMySQL(sluice.folder);
    try {
      mysql.run(`CREATE DATABASE shop;\nUSE shop;\n${customers}\n${orders}\n${refunds}
INSERT INTO customers VALUES (9007199254740993, '${markup}', NULL), (2, 'Harbour Books', 3);
CREATE USER reader IDENTIFIED BY 'hunter2';\nGRANT SELECT, INSERT ON shop.* TO reader;`);
      await page.getByText("No saved tables yet").waitFor();
      await screenshot(page, "tables-empty");
      await page.getByRole("link", { name: "Import" }).click();
      await field(page, "JDBC URL").fill(`jdbc:mysql://${mysql.address}/shop`);
      await field(page, "User").fill("reader");
      await field(page, "Password").fill("wrong");
      await field(page, "Password").press("Enter");
      await page.getByRole("alert").getByText('refuses the user "reader" or the password').waitFor();
      await field(page, "Password").fill("hunter2");
      await press(page, "Find tables");
      await page.getByRole("checkbox", { name: "orders" }).uncheck();
      await page.getByRole("checkbox", { name: "refunds" }).uncheck();
      await page.getByText("Dimension", { exact: true }).click();
      await inspect(page, "import");
      await press(page, "Import 1 table");

      await page.getByRole("row", { name: "id BIGINT NOT NULL Primary key" }).waitFor();
      await inspect(page, "table");
      await page.getByRole("link", { name: "Edit" }).click();
      await field(page, "Comment").fill("Edited, with its password left masked");
      await page.getByText("The definition is valid.").waitFor();
      await press(page, "Save");
      await page.getByText("· Edited, with its password left masked").waitFor();
      await press(page, "Test connection");
      await page.getByText("The table can be reached.").waitFor();
      await openTab(page, "Preview");
      await page.getByText("9007199254740993").waitFor();
      await page.getByText(markup).waitFor();
      await inspect(page, "table-preview");
      await staysText(page);
      assert.ok(!(await page.content()).includes("hunter2"));

      const column = [
        { name: "id", type: "id" },
        { name: "name", type: "string" },
      ];
      const connection = [{ jdbcUrl: `jdbc:mysql://${mysql.address}/shop`, table: ["customers"] }];
      const reader = { name: "streamreader", parameter: { column, sliceRecordCount: [3] } };
      const writer = {
        name: "mysqlwriter",
        parameter: { username: "reader", password: "hunter2", column: ["id", "name"], connection },
      };
      await sluice.api("POST", "jobs?wait=30s", {
        name: "load_customers",
        sql: JSON.stringify({ job: { content: [{ reader, writer }], setting: { errorLimit: { record: 1 } } } }),
      });
      await page.getByRole("link", { name: "Sync jobs" }).click();
      await page.getByRole("link", { name: "1", exact: true }).click();
      await page.getByRole("row", { name: /^Writer duplicate .*\(2,/ }).waitFor();
      await screenshot(page, "sync-dirty");
    } finally {
      await mysql.stop();
    }
  },
);

journey("import tables from pasted DDL", "/tables/import?from=ddl", async (page) => {
  await field(page, "JDBC URL").fill("jdbc:mysql://127.0.0.1:1/shop");
  await typeInto(page, "CREATE TABLE statements, or a dump", `${orders}\n${refunds}`);
  await press(page, "Find tables");
  await page.getByRole("textbox", { name: "SQL", exact: true }).getByText("DECIMAL").waitFor();
  await screenshot(page, "import-ddl");
  await press(page, "Import 2 tables");
  await page.getByRole("row", { name: `refunds Source jdbc default_catalog.default_database ${markup}` }).waitFor();
  await inspect(page, "tables");
  await staysText(page);
  await page.getByRole("searchbox").fill("placed");
  await page.getByRole("link", { name: "refunds" }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "orders" }).waitFor();
});

journey(
  "define a table in its connector's form, and follow a column across jobs",
  "/tables/new",
  async (page, sluice) => {
    await field(page, "Name").fill("payments");
    await field(page, "Comment").fill("It's ${not} a variable");
    const columns = [
      ["customer", "BIGINT"],
      ["cents", "BIGINT"],
      ["paid_at", "TIMESTAMP(3)"],
    ];
    for (const [i, [name, type]] of columns.entries()) {
      if (i > 0) await press(page, "Add a column");
      await field(page, `Name of column ${i + 1}`).fill(name);
      await page.getByRole("combobox", { name: `Type of column ${i + 1}` }).fill(type);
      await page.keyboard.press("Escape");
    }
    await field(page, "Event time").selectOption("paid_at");
    await page.getByRole("alert").filter({ hasText: "properties.bootstrap.servers" }).first().waitFor();
    await field(page, "properties.bootstrap.servers").fill("127.0.0.1:1");
    await field(page, "topic").fill("payments");
    await field(page, "scan.startup.mode").selectOption("earliest-offset");
    await page.getByText("The definition is valid.").waitFor();
    await inspect(page, "table-form");
    await page.getByText("Sink", { exact: true }).click();
    await field(page, "topic").fill("");
    await page.getByRole("alert").filter({ hasText: "topic" }).waitFor();
    await field(page, "topic").fill("payments");
    await page.getByText("The definition is valid.").waitFor();
    await page.getByText("Source", { exact: true }).click();
    await page.getByText(/More options/).click();
    await field(page, "json.ignore-parse-errors").selectOption("true");
    await press(page, "Save");
    await page.getByText("· It's ${not} a variable").waitFor();
    await page.getByRole("row", { name: "json.ignore-parse-errors true" }).waitFor();
    await page.getByRole("link", { name: "Edit" }).click();
    await press(page, "Edit as SQL");
    const ddl = await page.getByRole("textbox", { name: "SQL", exact: true }).locator(".cm-line").allTextContents();
    await typeInto(page, "SQL", ddl.toSpliced(1, 0, "  currency STRING,").join("\n"));
    await press(page, "Save");
    await page.getByRole("row", { name: "currency STRING" }).waitFor();
    await page.getByText("· It's ${not} a variable").waitFor();

    const topic = (name) =>
      `${name} (customer BIGINT, euros DOUBLE) WITH ('connector' = 'kafka', 'topic' = 'large',
        'properties.bootstrap.servers' = '127.0.0.1:1', 'format' = 'json', 'scan.startup.mode' = 'earliest-offset')`;

    await sluice.api("POST", "jobs", {
      name: "filter_payments",
      start: false,
      sql: `CREATE TABLE ${topic("large_payments")};
    INSERT INTO large_payments SELECT customer, cents / 100.0 FROM payments WHERE cents > 9999`,
    });
    await sluice.api("POST", "jobs", {
      name: "sum_revenue",
      start: false,
      sql: `CREATE TABLE ${topic("input")};
    CREATE TABLE revenue (customer BIGINT, total DOUBLE) WITH ('connector' = 'print');
    INSERT INTO revenue SELECT customer, SUM(euros) FROM input GROUP BY customer`,
    });
    await page.reload();
    await openTab(page, "Used by");
    await page.getByRole("link", { name: "filter_payments" }).waitFor();
    await screenshot(page, "table-used-by");
    await page.getByRole("main").getByRole("link", { name: "Lineage" }).click();
    await press(page, "cents");
    await page.reload();
    await page.getByRole("list", { name: "Goes into" }).waitFor();
    assert.deepEqual(await page.getByRole("list", { name: "Goes into" }).getByRole("button").allInnerTexts(), [
      "large_payments.euros",
      "large_payments",
      "revenue.total",
    ]);
    await inspect(page, "lineage");
    await press(page, "revenue.total");
    await page.getByRole("list", { name: "Comes from" }).getByText("payments.cents").waitFor();
  },
);
