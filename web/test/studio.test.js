import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect, press, screenshot, useConsole } from "./harness.js";

const { journey, open } = useConsole();

const draft = (sql) => `/studio?${new URLSearchParams({ sql })}`;
const editor = (page) => page.getByRole("textbox", { name: "SQL script" });
const script = async (page) => (await editor(page).locator(".cm-line").allTextContents()).join("\n");
const status = (page, text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
const cells = (page) =>
  page
    .locator(".grid [role=rowgroup] [role=row]")
    .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll("[role=cell]")].map((cell) => cell.textContent)));
const tab = (page, name) => page.getByRole("tab", { name }).click();
const view = (page, name) => page.getByRole("radiogroup", { name: "View" }).getByText(name).click();

async function menu(page, button, item) {
  await press(page, button);
  await page.getByRole("menuitem", { name: item }).click();
}

async function downloaded(page, button, item) {
  const [file] = await Promise.all([page.waitForEvent("download"), menu(page, button, item)]);
  return readFileSync(await file.path(), "utf8");
}

async function debug(page) {
  await press(page, "Debug");
  await status(page, "Finished");
}

const orders =
  "CREATE TABLE orders (id BIGINT, shop STRING, amount INT)\nWITH ('connector' = 'kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = '127.0.0.1:1', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json');\n";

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
  await page.waitForFunction(
    `[...document.querySelectorAll(".step")].map((step) => step.getBoundingClientRect()).every(({ left, right, width }) => width > 150 && right < innerWidth && left > document.querySelector(".graph").getBoundingClientRect().left)`,
  );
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

journey("an error shows as it is typed, and a quick fix mends it", draft(""), async (page) => {
  await editor(page).fill(`${orders}SELECT /* 😀 */ amout FROM orders`);
  await page.locator(".cm-lintRange-error", { hasText: /^amout$/ }).waitFor();
  await inspect(page, "problems");
  await press(page, "Fix");
  await page.getByText("Valid: 2 statements").waitFor();
  assert.equal(await script(page), `${orders}SELECT /* 😀 */ amount FROM orders`);

  await page.keyboard.type(", sho");
  await page.getByRole("option", { name: /shop/, selected: true }).waitFor();
  await screenshot(page, "completion");
  await page.getByRole("option", { name: /shop/ }).click();
  assert.match(await script(page), /amount, shop FROM/);
  const last = await editor(page).locator(".cm-line").last().getByText("FROM").boundingBox();
  await page.mouse.move(last.x + last.width + 25, last.y + last.height / 2);
  await page.locator(".meaning", { hasText: /orders kafka.*amountINT/ }).waitFor();
  await screenshot(page, "hover");
  await press(page, "Format");
  await editor(page)
    .locator(".cm-line", { hasText: /^\s+shop STRING,$/ })
    .waitFor();
});

journey(
  "pasted rows stand in for a topic, and become a test",
  draft(
    `${orders}SET 'pipeline.name' = '$\${text}';\nSELECT shop, MAX(id) AS latest, SUM(amount) AS total FROM orders WHERE amount > \${least} GROUP BY shop`,
  ),
  async (page) => {
    await tab(page, "Variables");
    await page.getByLabel("least").fill("0");
    assert.equal(await page.getByLabel("text", { exact: true }).count(), 0);
    await tab(page, "Inputs");
    await page.getByLabel("Input of orders").selectOption("paste");
    await page
      .getByLabel("Rows of orders")
      .fill(
        '{"id": 1, "shop": "a", "amount": 5}\n{\n  "id": 2,\n  "amount": 7\n}\n{"id": 9007199254740993, "shop": "a", "amount": 1}',
      );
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

journey("two people who edit one script lose nothing", draft("SELECT 1"), async (ann, sluice) => {
  await editor(ann).press("Control+s");
  await ann.getByRole("textbox", { name: "Name" }).fill("daily");
  await ann.getByLabel("Folder").first().fill("reports/sales");
  await inspect(ann, "save");
  await press(ann.getByRole("dialog"), "Save");
  await ann.waitForURL(/scripts/);
  const bob = await open(ann.url());
  await editor(ann).fill("SELECT 'ann'");
  await editor(bob).fill("SELECT 'bob'");
  await press(bob, "Save");
  await status(bob, "Saved as version 2.");
  await ann.reload();
  await press(ann, "Save");
  await ann.getByRole("dialog").getByText("'bob'").waitFor();
  await inspect(ann, "conflict");
  await press(ann, "Save mine over it");
  await status(ann, "Saved as version 3.");

  await editor(bob).fill("SELECT 'bob again'");
  await press(bob, "Save");
  await press(bob, "Take theirs");
  await editor(bob).getByText("'ann'").waitFor();
  await bob.getByRole("link", { name: "daily (mine)" }).click();
  await editor(bob).getByText("'bob again'").waitFor();

  await menu(ann, "More actions", "History");
  await ann.getByRole("button", { name: /Version 2/ }).click();
  await ann.getByRole("dialog").locator(".cm-changedLine", { hasText: "'bob'" }).waitFor();
  await inspect(ann, "history");
  await press(ann, "Restore into the editor");
  await editor(ann).getByText("'bob'").waitFor();
  assert.deepEqual(
    (await sluice.api("GET", "scripts")).items.map(({ path, version }) => [path, version]),
    [["reports/sales/daily", 3]],
  );

  await menu(ann, "More actions", "Delete");
  await press(ann.getByRole("dialog"), "Delete");
  await ann.getByText("No saved scripts").waitFor();
  await bob.getByRole("navigation", { name: "Open scripts" }).getByRole("link", { name: "daily", exact: true }).click();
  await editor(bob).getByText("'ann'").waitFor();
  await editor(bob).fill("SELECT 'rescued'");
  await press(bob, "Save");
  await bob.getByText("Someone has deleted this script").waitFor();
  await press(bob, "Save");
  await press(bob.getByRole("dialog"), "Save");
  await status(bob, "Saved as version 1.");
});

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
    "CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10000000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '100000');\nSELECT n, ARRAY[n, NULL] AS pair FROM t",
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

journey(
  "a submission is reviewed, and so is its upgrade",
  draft(`CREATE TABLE sales (shop STRING, amount INT) WITH ('connector'='filesystem', 'path'='sales.csv', 'format'='csv');
CREATE TABLE big (shop STRING, doubled INT) WITH ('connector'='filesystem', 'path'='big', 'format'='csv');
INSERT INTO big SELECT shop, amount * 2 FROM sales WHERE amount > 4;`),
  async (page, sluice) => {
    writeFileSync(join(sluice.files, "sales.csv"), "a,5\nb,7\na,1\n");
    await debug(page);
    assert.ok(!readdirSync(sluice.files).includes("big"), "a debug run writes nothing");
    await press(page, "Submit");
    await page.getByLabel("Job name").fill("big sales");
    await page.getByText("No warnings.").waitFor();
    await inspect(page, "submit");
    await press(page.getByRole("dialog"), "Submit");
    const job = (await page.getByRole("link", { name: "Open the job" }).getAttribute("href")).slice(1);
    assert.equal((await sluice.api("GET", `${job}?wait=30s`)).state, "finished");
    const folder = join(sluice.files, "big");
    assert.deepEqual(
      readdirSync(folder)
        .flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"))
        .sort(),
      ["a,10", "b,14"],
    );

    await editor(page).fill((await script(page)).replace("* 2", "* 3"));
    await press(page, "Submit");
    await page.getByRole("dialog").locator(".cm-deletedChunk", { hasText: "amount * 2" }).waitFor();
    await press(page, "Upgrade");
    await page.getByText("big sales is now at version 2, and was not started.").waitFor();
    assert.match((await sluice.api("GET", `${job}/script`)).sql, /amount \* 3/);
  },
);

journey(
  "a running job is opened, and upgraded with its state to the settings of the form",
  "/",
  async (page, sluice) => {
    const sql = `SET 'execution.checkpointing.interval' = '200 ms';
CREATE TABLE clicks (page TINYINT) WITH ('connector' = 'datagen', 'rows-per-second' = '20');
CREATE TABLE totals (page TINYINT, n BIGINT) WITH ('connector' = 'blackhole');
INSERT INTO totals SELECT page, COUNT(*) FROM clicks GROUP BY page`;
    const { id } = await sluice.api("POST", "jobs", {
      name: "totals",
      sql,
      config: { "table.local-time-zone": "UTC" },
    });
    await sluice.api("GET", `jobs/${id}?wait=30s&until=running`);
    await page.goto(`/studio?job=${id}`);
    await page.getByText("keeps a row for each group for ever").waitFor();
    await tab(page, "Job");
    await page.getByLabel("State time to live").fill("soon");
    await page.locator(".note", { hasText: 'cannot be "soon"' }).waitFor();
    await page.getByLabel("State time to live").fill("1h");
    await page.getByText("Valid: 4 statements").waitFor();
    await page.locator(".cm-lintRange-warning").waitFor({ state: "detached" });
    await press(page, "Remove");
    await press(page, "Submit");
    await page.getByRole("row", { name: "table.local-time-zone UTC –" }).waitFor();
    await page.getByRole("radio", { name: "Keep all of it", checked: true }).waitFor();
    await inspect(page, "upgrade");
    await press(page, "Upgrade");
    await page.getByText("Upgrading totals.").waitFor();
    assert.equal((await sluice.api("GET", `jobs/${id}?wait=30s&until=running`)).state, "running");
    assert.deepEqual((await sluice.api("GET", `jobs/${id}/versions`)).items[1].config, {
      "table.exec.state.ttl": "3600000 ms",
    });
    await sluice.api("POST", `jobs/${id}/cancel`, {});
  },
);

journey(
  "the console says when the server is gone, keeps the edits, and recovers",
  draft("SELECT 1"),
  async (page, sluice) => {
    await page.getByText("Valid: 1 statement").waitFor();
    await sluice.halt();
    await editor(page).fill("SELECT 2; SELECT 3");
    const banner = page.getByRole("alert").getByText("The connection to the server is lost");
    await banner.waitFor();
    await inspect(page, "lost");
    await sluice.start();
    await banner.waitFor({ state: "detached" });
    await page.getByText("Valid: 2 statements").waitFor();
    await debug(page);
    assert.deepEqual(await cells(page), [["2"]]);
  },
);

journey("a debug run resumes after a broken stream with no row lost or repeated", "/", async (page) => {
  let connections = 0;
  await page.routeWebSocket(/stream/, (socket) => {
    const server = socket.connectToServer();
    if (++connections > 1) return;
    let broken = false;
    socket.onClose(() => undefined);
    server.onMessage((message) => {
      if (broken) return;
      socket.send(message);
      if ((broken = message.includes('"rows"'))) void socket.close({ code: 4000 });
    });
  });
  await page.goto(
    draft(
      "CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '8');\nSELECT n FROM t",
    ),
  );
  await debug(page);
  assert.equal((await cells(page)).join(), "1,2,3,4,5,6,7,8");
  assert.equal(connections, 2);
});

journey(
  "the studio speaks Chinese",
  "/",
  async (page) => {
    await page.getByRole("button", { name: /营收/ }).click();
    await status(page, "已完成");
    await screenshot(page, "chinese");
  },
  { locale: "zh-CN" },
);
