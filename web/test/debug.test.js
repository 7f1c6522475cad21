import assert from "node:assert/strict";
import { inspect, press, screenshot, useConsole } from "./harness.js";
import { cells, debug, downloaded, draft, editor, menu, orders, status, tab, view } from "./studio.steps.js";

const { journey } = useConsole();

journey("a first visit gets a result with one click", "/", async (page) => {
  await page.getByRole("button", { name: /Revenue per shop/ }).waitFor();
  await inspect(page, "welcome");
  await page.getByRole("button", { name: /Revenue per shop/ }).click();
  await status(page, "Finished");
  assert.ok((await cells(page)).length > 1);
  await inspect(page, "studio");
  await view(page, "Chart");
  await page.getByRole("img", { name: "revenue" }).locator("canvas").waitFor();
  await page.locator(".u-legend").getByText("harbour").waitFor();
  await tab(page, "Job");
  await inspect(page, "chart");
  await tab(page, "Dataflow");
  await page.getByRole("group", { name: "Dataflow" }).getByText("Watermark").first().waitFor();
  await inspect(page, "dataflow");
  await page.waitForFunction(`[...document.querySelectorAll(".step")].every((step) => {
    const graph = document.querySelector(".graph").getBoundingClientRect();
    const { left, right, width } = step.getBoundingClientRect();
    return width > 150 && right < innerWidth && left > graph.left;
  })`);
  for (const [title, output] of [
    [/most viewed/, "top_pages"],
    [/Live totals/, "totals"],
  ]) {
    await press(page, "Run an example");
    await page.getByRole("button", { name: title }).click();
    await page.getByRole("table", { name: output }).getByRole("cell").first().waitFor();
  }
  await press(page, "Pause");
  await status(page, "Paused");
  await press(page, "Stop");
  await status(page, "Stopped");
});

journey(
  "pasted rows stand in for a topic, and become a test",
  draft(
    `${orders}SET 'pipeline.name' = '$\${text}';
SELECT shop, MAX(id) AS latest, SUM(amount) AS total FROM orders WHERE amount > \${least} GROUP BY shop`,
  ),
  async (page) => {
    const rows = [
      '{"id": 1, "shop": "a", "amount": 5}',
      '{\n  "id": 2,\n  "amount": 7\n}',
      '{"id": 9007199254740993, "shop": "a", "amount": 1}',
    ];
    await tab(page, "Variables");
    await page.getByLabel("least").fill("0");
    assert.equal(await page.getByLabel("text", { exact: true }).count(), 0);
    await tab(page, "Inputs");
    await page.getByLabel("Input of orders").selectOption("paste");
    await page.getByLabel("Rows of orders").fill(rows.join("\n"));
    await debug(page);
    assert.deepEqual(await cells(page), [
      ["a", "9007199254740993", "6"],
      ["NULL", "2", "7"],
    ]);
    await view(page, "Changelog");
    assert.deepEqual(
      (await cells(page)).map(([kind]) => kind),
      ["+I", "+I", "-U", "+U"],
    );
    await inspect(page, "pasted");
    assert.match(await downloaded(page, "More actions", "Save as a test"), /expect:[^]*9007199254740993/);

    await page.getByLabel("Rows of orders").fill("id,shop,amount\n1,a,-5\n");
    await press(page, "Debug");
    await page.getByRole("button", { name: "Show the SQL" }).waitFor();
    await screenshot(page, "silence");
    await press(page, "Show the dataflow");
    await page.locator(".note", { hasText: "all rows are filtered out" }).waitFor();
    await screenshot(page, "silent-flow");
  },
);

journey(
  "a selection runs with the definitions before it",
  draft("CREATE VIEW v AS SELECT 7 AS n;\nSELECT 1 AS first;\nSELECT n * 6 AS answer FROM v"),
  async (page) => {
    await editor(page).press("Control+End");
    await editor(page).press("Shift+ArrowLeft");
    await debug(page);
    assert.deepEqual(await cells(page), [["1"]], "one selected word is no selection");
    await editor(page).press("Control+End");
    await editor(page).press("Shift+Home");
    await press(page, "Debug selection");
    await page.getByRole("columnheader", { name: "answer" }).waitFor();
    await status(page, "Finished");
    assert.deepEqual(await cells(page), [["42"]]);
  },
);

journey(
  "markup stays text, and an exported formula too",
  draft(`CREATE TABLE \`<img src=x>\` (\`<b>c</b>\` INT) WITH ('connector' = 'datagen');
SELECT * FROM (VALUES ('<img src=x onerror=alert(1)>', -1), ('=1+1', 2), ('@a,"b"', CAST(NULL AS INT))) t(\`=<i>n</i>\`, m)`),
  async (page) => {
    await debug(page);
    assert.deepEqual(await cells(page), [
      ["<img src=x onerror=alert(1)>", "-1"],
      ["=1+1", "2"],
      ['@a,"b"', "NULL"],
    ]);
    assert.equal(
      await downloaded(page, "Export", "CSV"),
      `\uFEFF"'=<i>n</i>","m"\r\n"<img src=x onerror=alert(1)>",-1\r\n"'=1+1",2\r\n"'@a,""b""",\r\n`,
    );
    assert.deepEqual(JSON.parse(await downloaded(page, "Export", "JSON")).slice(1), [
      { "=<i>n</i>": "=1+1", m: 2 },
      { "=<i>n</i>": '@a,"b"', m: null },
    ]);
    await menu(page, "More actions", "Save to catalog");
    await press(page.getByRole("dialog"), "Save to catalog");
    await tab(page, "Catalog");
    await page.getByRole("button", { name: /^<img src=x>/ }).click();
    await page.getByRole("button", { name: "<b>c</b> INT" }).waitFor();
    await inspect(page, "catalog");
    assert.equal(await page.locator("img[src=x]").count(), 0);
  },
);

journey(
  "100,000 rows arrive, and only those in sight are drawn",
  draft(
    `CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10000000',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '100000');
SELECT n, ARRAY[n, NULL] AS pair FROM t`,
  ),
  async (page) => {
    await debug(page);
    await page.getByText("100,000 rows").waitFor();
    await page.getByRole("table").press("End");
    const last = page.getByRole("cell", { name: "[100000, NULL]" });
    assert.ok(await last.evaluate((cell) => cell.scrollWidth <= cell.clientWidth), "a column widens for later values");
    await last.dblclick();
    await page.getByRole("dialog").getByText("[100000, NULL]").waitFor();
    await screenshot(page, "row");
    assert.ok((await cells(page)).length < 60);
  },
);

journey("a debug run resumes after a broken stream with no row lost or repeated", "/", async (page) => {
  let connections = 0;
  await page.routeWebSocket(/stream/, (socket) => {
    const server = socket.connectToServer();
    connections++;
    if (connections > 1) return;
    let broken = false;
    socket.onClose(() => undefined);
    server.onMessage((message) => {
      if (broken) return;
      socket.send(message);
      broken = message.includes('"rows"');
      if (broken) void socket.close({ code: 4000 });
    });
  });
  await page.goto(
    draft(
      `CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '8');
SELECT n FROM t`,
    ),
  );
  await debug(page);
  assert.equal((await cells(page)).join(), "1,2,3,4,5,6,7,8");
  assert.equal(connections, 2);
});
