import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { startChromium, startSluice } from "./harness.js";

let sluice, browser;
before(async () => {
  sluice = await startSluice();
  browser = await startChromium();
});
after(async () => {
  await browser?.close();
  await sluice?.stop();
});

function withConsole(name, scenario) {
  test(name, async () => {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(sluice.url) || faults.push(`loaded ${request.url()}`));
    page.on("console", (message) => /Content.Security/.test(message.text()) && faults.push(message.text()));
    await page.goto(sluice.url);
    await scenario(page);
    await page.close();
    assert.deepEqual(faults, []);
  });
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const write = (page, sql) => page.getByLabel("SQL script").fill(sql);
const status = (page, text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
const cells = (page) => page.locator(".grid [role=rowgroup] [role=row]").evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));

withConsole("fix an error, debug, submit, and find the output", async (page) => {
  writeFileSync(join(sluice.files, "sales.csv"), "a,5\nb,7\na,1\nb,20\n");
  await write(page, `CREATE TABLE sales (shop STRING, amount INT) WITH ('connector'='filesystem', 'path'='sales.csv', 'format'='csv');
CREATE TABLE big (shop STRING, doubled INT) WITH ('connector'='filesystem', 'path'='big', 'format'='csv');
INSERT INTO big /* 😀 */ SELECT shop, amout * 2 FROM sales WHERE amount > 4;`);
  await press(page, "Validate");
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "amout");
  await press(page, "Fix");
  await press(page, "Validate");
  await page.getByText("Valid: 3 statements").waitFor();
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);

  await press(page, "Debug");
  await status(page, "Finished");
  assert.deepEqual(await cells(page), [["a", "10"], ["b", "14"], ["b", "40"]]);
  assert.ok(!readdirSync(sluice.files).includes("big"), "a debug run writes nothing");

  await page.getByLabel("Job name").fill("big sales");
  await press(page, "Submit");
  await page.getByRole("link", { name: "Open the job" }).click();
  await page.getByRole("row", { name: /big sales finished 4 3/ }).waitFor();
  const folder = join(sluice.files, "big");
  const lines = readdirSync(folder).flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"));
  assert.deepEqual(lines.sort(), ["a,10", "b,14", "b,40"]);
});

withConsole("the table applies retractions, and values stay text", async (page) => {
  await write(page, "SELECT k, COUNT(*), MAX(n) FROM (VALUES ('<b>a</b>', 1), ('b', CAST(NULL AS BIGINT)), ('<b>a</b>', ${big})) t(k, n) GROUP BY k");
  await page.getByRole("group", { name: "Variables" }).getByLabel("big").fill("9007199254740993");
  await press(page, "Debug");
  await status(page, "Finished");
  assert.deepEqual(await cells(page), [["<b>a</b>", "2", "9007199254740993"], ["b", "1", "NULL"]]);
  await page.getByLabel("Changelog").check();
  assert.deepEqual((await cells(page)).map(([kind]) => kind), ["+I", "+I", "-U", "+U"]);
});

withConsole("a saved table outlives its script", async (page) => {
  await write(page, "CREATE TABLE ticks (n INT) WITH ('connector'='datagen', 'rows-per-second'='20'); SELECT * FROM ticks");
  await press(page, "Save to catalog");
  await page.getByText(/Saved: created table .*ticks/).waitFor();
  await write(page, "SELECT COUNT(*) FROM ticks");
  await page.reload();
  await press(page, "Debug");
  await page.getByRole("cell").waitFor();
  await press(page, "Stop");
  await status(page, "Stopped");
  assert.equal((await cells(page)).length, 1);
});

withConsole("every example shows rows", async (page) => {
  const picker = page.getByLabel("Open an example");
  for (const [index, output] of ["revenue", "totals", "top_pages"].entries()) {
    await picker.selectOption({ index: index + 1 });
    await page.getByLabel("SQL script").getByText(`CREATE TABLE ${output}`).waitFor();
    await press(page, "Debug");
    await page.getByRole("table", { name: output }).getByRole("cell").first().waitFor();
  }
});
