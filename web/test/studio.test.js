import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect, press, screenshot, useConsole } from "./harness.js";
import { cells, debug, draft, editor, menu, orders, script, status, tab } from "./studio.steps.js";

const { journey, open } = useConsole();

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
  await page.locator(".hover-card", { hasText: /orders kafka.*amountINT/ }).waitFor();
  await screenshot(page, "hover");
  await press(page, "Format");
  await editor(page)
    .locator(".cm-line", { hasText: /^\s+shop STRING,$/ })
    .waitFor();
});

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
