import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect, press, screenshot, useConsole } from "./harness.js";
import { choose, dialog, markup, openTab, staysText, typeInto, until } from "./steps.js";

const { journey } = useConsole();

const counting = (unit) => `CREATE TABLE clicks (
  page INT,
  at_time AS CAST(CURRENT_TIMESTAMP AS TIMESTAMP(3)),
  WATERMARK FOR at_time AS at_time - INTERVAL '2' SECOND
) WITH ('connector' = 'datagen', 'rows-per-second' = '5');

CREATE TABLE totals (clicks BIGINT, unit STRING) WITH ('connector' = 'print');

INSERT INTO totals
SELECT COUNT(*), '${unit}' FROM clicks;
`;

const stateIs = (page, state) => page.locator("header").getByText(state, { exact: true }).waitFor();

const act = async (page, name) => {
  await press(page, "More actions");
  await page.getByRole("menuitem", { name }).click();
};

/** Waits for the job's nth run to print, and gives the first and the last count that it has added, with its unit. */
async function printedBy(sluice, job, nth) {
  return until(async () => {
    const run = (await sluice.api("GET", `jobs/${job}/runs`)).items.at(-nth);
    const added = run?.report.printed?.map((line) => /\+[IU]\[(\d+), (\w+)\]/.exec(line)).filter(Boolean) ?? [];
    if (run?.state === "restarting" || added.length === 0) return undefined;

    const [, first, unit] = added[0];
    const [, last] = added.at(-1);
    return { first: Number(first), last: Number(last), unit };
  });
}

/** Checks that the job's nth run counts on from where the one before it ended. */
async function assertResumed(sluice, job, nth, unit) {
  const current = await printedBy(sluice, job, nth);
  const previous = await printedBy(sluice, job, nth - 1);
  assert.deepEqual([current.first, current.unit], [previous.last + 1, unit]);
}

journey("submit, stop and restore", "/jobs", async (page, sluice) => {
  await page.getByText("No jobs yet").waitFor();
  await screenshot(page, "jobs-empty");
  await page.getByRole("link", { name: "New job" }).click();
  await typeInto(page, "SQL script", counting("clicks"));
  await openTab(page, "Job");
  await page.getByLabel("Checkpoint interval").fill("1s");
  await press(page, "Submit");
  await dialog(page).getByLabel("Job name").fill("click_totals");
  await press(dialog(page), "Submit");
  await page.getByRole("navigation").getByRole("link", { name: "Jobs", exact: true }).click();
  await page.getByRole("link", { name: "click_totals" }).click();
  await stateIs(page, "Running");
  const id = new URL(page.url()).pathname.split("/").at(-1);
  await page.getByRole("table", { name: "Dataflow" }).getByText("totals").first().waitFor();
  await printedBy(sluice, id, 1);
  await inspect(page, "job");
  await page.getByText("Records", { exact: true }).click();
  await page.getByText("No source has reported how much").waitFor();

  await act(page, "Take a savepoint");
  await page.getByText("The savepoint is complete.").waitFor();
  await press(page, "Stop");
  await screenshot(page, "job-stop");
  await press(dialog(page), "Stop");
  await stateIs(page, "Stopped");
  await openTab(page, "Checkpoints");
  await page.getByRole("row", { name: /At a stop/ }).waitFor();
  await page.getByRole("row", { name: /On request/ }).waitFor();
  await inspect(page, "job-checkpoints");
  await press(page.getByRole("row", { name: /At a stop/ }), "Restore");
  await dialog(page).getByRole("combobox", { name: "Savepoint" }).waitFor();
  await inspect(page, "job-start");
  await press(dialog(page), "Start");
  await stateIs(page, "Running");
  await assertResumed(sluice, id, 2, "clicks");

  await act(page, "Cancel the job");
  await press(dialog(page), "Cancel the job");
  await stateIs(page, "Cancelled");
});

journey("upgrade, roll back and rescale", "/jobs", async (page, sluice) => {
  const { id } = await sluice.api("POST", "jobs", {
    name: "page_views",
    sql: counting("clicks"),
    checkpointInterval: "200ms",
  });
  await printedBy(sluice, id, 1);
  await page.goto(`/jobs/${id}?tab=versions`);
  await press(page, "Upgrade");
  await typeInto(dialog(page), "Script", counting("views").replace("COUNT(*)", "COUNT(pgae)"));
  await screenshot(page, "job-upgrade");
  await press(dialog(page), "Review");
  await dialog(page).getByText('unknown column "pgae"').waitFor();
  assert.ok(await dialog(page).getByRole("button", { name: "Upgrade" }).isDisabled());
  await press(dialog(page), "Back");
  await typeInto(dialog(page), "Script", counting("views"));
  await press(dialog(page), "Review");
  await dialog(page).getByText("The state is likely to restore.").waitFor();
  assert.match(await dialog(page).locator(".cm-deletedChunk").innerText(), /'clicks'/);
  await inspect(page, "job-upgrade-review");
  await press(dialog(page), "Upgrade");
  await assertResumed(sluice, id, 2, "views");
  await page.locator("header button:focus", { hasText: "Upgrade" }).waitFor();
  await page.getByRole("button", { name: /Version 2 Current/ }).waitFor();
  await stateIs(page, "Running");
  await inspect(page, "job-versions");

  await act(page, "Roll back");
  await dialog(page).getByText("The state is likely to restore.").waitFor();
  await screenshot(page, "job-rollback");
  await press(dialog(page), "Roll back");
  await assertResumed(sluice, id, 3, "clicks");
  await page.getByRole("button", { name: /Version 1 Current/ }).waitFor();
  await stateIs(page, "Running");

  await act(page, "Rescale");
  await dialog(page).getByLabel("New parallelism").fill("2");
  await inspect(page, "job-rescale");
  await press(dialog(page), "Rescale");
  await openTab(page, "Runs");
  await page.getByRole("row", { name: /Running Rescaled/ }).waitFor();
  await inspect(page, "job-runs");

  await press(page, "Upgrade");
  await typeInto(
    dialog(page),
    "Script",
    counting("clicks")
      .replace("COUNT(*)", "CAST(MAX(page) AS BIGINT)")
      .replace("FROM clicks;", "FROM clicks GROUP BY MOD(page, 3);"),
  );
  await press(dialog(page), "Review");
  await dialog(page).getByText("The state is unlikely to restore.").waitFor();
  assert.ok(await dialog(page).getByRole("button", { name: "Upgrade" }).isDisabled());
  await screenshot(page, "job-upgrade-unlikely");
  await dialog(page).getByRole("radio", { name: "Start with empty state" }).check();
  await press(dialog(page), "Upgrade");
  await page.getByRole("row", { name: /Running Upgraded 3/ }).waitFor();

  await sluice.api("POST", `jobs/${id}/upgrade`, { sql: counting("views"), force: true });
  await page.getByText(/The job was rolled back.*the state does not fit/s).waitFor();
});

journey("a failure's root cause is at its line, and markup stays text", "/jobs", async (page, sluice) => {
  writeFileSync(join(sluice.files, "amounts.csv"), `12\n${markup}\n`);
  const options = `'connector' = 'filesystem', 'path' = '${sluice.files}/amounts.csv', 'format' = 'raw'`;
  const sql = `CREATE TABLE raw_amounts (amount STRING) WITH (${options});
CREATE TABLE amounts (amount INT) WITH ('connector' = 'blackhole');

INSERT INTO amounts
SELECT
  CAST(amount AS INT)
FROM raw_amounts;`;
  const { id } = await sluice.api("POST", "jobs?wait=30s", { name: markup, sql });
  await page.getByRole("link", { name: markup }).waitFor();
  await inspect(page, "jobs");
  await page.getByRole("button", { name: /^Failed/ }).click();
  await page.reload();
  await page.getByRole("link", { name: markup }).waitFor();
  assert.equal(await page.getByRole("table", { name: "Jobs" }).getByRole("link").count(), 1);
  await staysText(page);

  await page.getByRole("link", { name: markup }).press("Enter");
  await page.getByRole("alert").filter({ hasText: "At line 6 of version 1" }).filter({ hasText: markup }).waitFor();
  assert.equal((await page.locator(".error-line").innerText()).trim(), "CAST(amount AS INT)");
  await inspect(page, "job-failed");
  await staysText(page);
  await openTab(page, "Logs");
  await page.getByRole("log").getByText(markup).first().waitFor();
  await inspect(page, "job-logs");
  await staysText(page);

  await act(page, "Delete the job");
  await dialog(page)
    .getByRole("heading", { name: `Delete ${markup}?` })
    .waitFor();
  await press(dialog(page), "Delete");
  await page.getByRole("heading", { name: "Jobs" }).waitFor();
  await page.goto(`/jobs/${id}`);
  await page.getByRole("alert").getByText("there is no job").waitFor();
  await screenshot(page, "job-missing");
});

journey("a sync job is checked, shown as SQL and run", "/sync", async (page) => {
  await page.getByText("No sync jobs yet").waitFor();
  await page.getByRole("link", { name: "New sync job" }).click();
  await page.getByText("The job file is valid.").waitFor();
  await inspect(page, "sync-new");
  await typeInto(
    page,
    "Job file",
    `{"job": {"content": [{
"reader": {"name": "oraclereader", "parameter": {}},
"writer": {"name": "streamwriter", "parameter": {}}}]}}`,
  );
  await page.getByRole("alert").filter({ hasText: "Line 2" }).filter({ hasText: "oracle" }).waitFor();
  await choose(page, "Start from a template", "Made-up rows → log");
  await press(dialog(page), "Replace");
  await press(page, "Add");
  await page.getByRole("textbox", { name: "Key" }).fill("password");
  await page.getByRole("textbox", { name: "Value" }).fill("hunter2");
  for (const template of ["MySQL → MySQL", "MySQL → MySQL, incremental", "MySQL → Kafka", "Made-up rows → log"]) {
    const [verdict] = await Promise.all([
      page.waitForResponse((r) => r.url().endsWith("/validate") && r.request().postData().includes("hunter2")),
      choose(page, "Start from a template", template),
    ]);
    const { diagnostics } = await verdict.json();
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    assert.deepEqual(errors, []);
  }
  await press(page, "Show as SQL");
  await dialog(page).getByText("INSERT").waitFor();
  await screenshot(page, "sync-sql");
  await press(dialog(page), "Close");
  await page.getByRole("textbox", { name: "Name" }).fill("customers_copy");
  await press(page, "Submit");
  await stateIs(page, "Finished");
  await screenshot(page, "sync-job");
  await page.getByRole("link", { name: "Sync jobs" }).click();
  await page.getByRole("row", { name: /customers_copy Finished .*100% 100 100/ }).waitFor();
  assert.equal(await page.getByRole("row").count(), 2);
  await inspect(page, "sync");
});

journey("a job's page says what it waits for", "/jobs", async (page, sluice) => {
  const job = await sluice.api("POST", "jobs", { name: "patient", sql: counting("each") });
  const run = await sluice.api("GET", `runs/${job.run}?wait=1m&until=running`);
  const waiting = { for: "MySQL at db:3306", kind: "refused", since: run.started, error: "connection refused" };
  const report = { ...run.report, waiting, failedCheckpoints: 3 };
  await page.route(`**/api/v1/runs/${job.run}`, (route) => route.fulfill({ json: { ...run, report } }));

  await page.goto(`${sluice.url}/jobs/${job.id}`);
  await page.getByText(/Waiting for MySQL at db:3306 \(refused\) since .*\d/).waitFor();
  await page.getByText("Failed checkpoints").waitFor();
  await sluice.api("POST", `jobs/${job.id}/cancel`);
});
