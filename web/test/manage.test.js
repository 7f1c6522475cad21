import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { inRepository, inspect, press, screenshot, useConsole } from "./harness.js";
import { dialog, field } from "./steps.js";

const { journey } = useConsole();

journey("upload a jar, see its functions, and delete it", "/jars", async (page, sluice) => {
  const jar = join(sluice.folder, "text-udfs.jar");
  const commonClasses = ["-C", inRepository("testdata/udf/common"), "."];
  const tagClass = ["-C", inRepository("testdata/udf/v1"), "demo/Tag.class"];
  execFileSync("jar", ["cf", jar, ...commonClasses, ...tagClass]);
  await press(page, "Upload a jar");
  await dialog(page).locator("input[type=file]").setInputFiles(jar);
  await inspect(page, "jar-upload");
  await press(dialog(page), "Add");
  await page.getByRole("row", { name: /text-udfs.jar 1 4 functions, counting/ }).waitFor();
  await screenshot(page, "jars");
  await page.getByRole("link", { name: "text-udfs.jar" }).click();
  const statement = await dialog(page).getByText("AS 'demo.Tag'").innerText();
  const { diagnostics } = await sluice.api("POST", "validate", { sql: `${statement} SELECT tag('a')` });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  assert.deepEqual(errors, []);
  await inspect(page, "jar");
  await page.keyboard.press("Escape");
  await press(page, "Delete text-udfs.jar@1");
  await press(dialog(page), "Delete");
  await page.getByText("No jars yet").waitFor();
});

journey("add, edit and remove a cluster that is down", "/clusters", async (page, sluice) => {
  await press(page, "Add a cluster");
  await field(page, "Name").fill("staging");
  await field(page, "Addresses").fill("127.0.0.1:1");
  await press(dialog(page).locator("form > * > :last-child"), "Add");
  await dialog(page).getByText("an address must look like http://host:port").waitFor();
  await field(page, "Addresses").fill("http://127.0.0.1:1");
  await inspect(page, "cluster-add");
  await field(page, "Name").press("Enter");
  await page.getByRole("row", { name: /staging Unreachable/ }).waitFor();
  await screenshot(page, "clusters");
  await page.getByRole("link", { name: "staging" }).click();
  await press(page, "Edit");
  await press(dialog(page), "Add");
  await field(page, "Key").fill("parallelism.default");
  await field(page, "Value").fill("4");
  await press(dialog(page), "Save");
  await page.getByRole("row", { name: "parallelism.default 4" }).waitFor();
  await inspect(page, "cluster");
  await press(page, "Remove");
  await press(dialog(page), "Remove");
  await page.getByText("No clusters yet").waitFor();
  assert.deepEqual((await sluice.api("GET", "clusters")).items, []);
});

journey("a webhook is tested, and lists its deliveries", "/webhooks", async (page, sluice) => {
  const received = [];
  const receiver = createServer((request, response) => {
    received.push(request.headers["sluice-signature"]);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  try {
    await press(page, "Add a webhook");
    await field(page, "Name").fill("On call");
    await field(page, "URL").fill(`http://127.0.0.1:${receiver.address().port}/`);
    await field(page, "Secret").fill("hunter2");
    await page.getByRole("checkbox", { name: "Finished" }).check();
    await inspect(page, "webhook-add");
    await press(dialog(page), "Add");
    await press(page, "Send a test");
    await page.getByText("The test message was delivered.").waitFor();
    assert.match(received[0], /^sha256=/);
    await inspect(page, "webhooks");
    await sluice.api("POST", "jobs", {
      name: "nightly",
      sql: "CREATE TABLE b (n INT) WITH ('connector' = 'blackhole'); INSERT INTO b VALUES (1)",
    });
    await page.getByRole("link", { name: "On call" }).click();
    await dialog(page)
      .getByRole("row", { name: /nightly Finished .*Delivered/ })
      .waitFor();
    await screenshot(page, "webhook-deliveries");
  } finally {
    receiver.close().closeAllConnections();
  }
});
