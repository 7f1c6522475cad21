import { readFileSync } from "node:fs";
import { press } from "./harness.js";

export const draft = (sql) => `/studio?${new URLSearchParams({ sql })}`;
export const editor = (page) => page.getByRole("textbox", { name: "SQL script" });
export const script = async (page) => (await editor(page).locator(".cm-line").allTextContents()).join("\n");
export const status = (page, text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
export const cells = (page) =>
  page
    .locator(".grid [role=rowgroup] [role=row]")
    .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll("[role=cell]")].map((cell) => cell.textContent)));
export const tab = (page, name) => page.getByRole("tab", { name }).click();
export const view = (page, name) => page.getByRole("radiogroup", { name: "View" }).getByText(name).click();

export async function menu(page, button, item) {
  await press(page, button);
  await page.getByRole("menuitem", { name: item }).click();
}

export async function downloaded(page, button, item) {
  const [file] = await Promise.all([page.waitForEvent("download"), menu(page, button, item)]);
  return readFileSync(await file.path(), "utf8");
}

export async function debug(page) {
  await press(page, "Debug");
  await status(page, "Finished");
}

export const orders = `CREATE TABLE orders (id BIGINT, shop STRING, amount INT)
WITH ('connector' = 'kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = '127.0.0.1:1',
'scan.startup.mode' = 'earliest-offset', 'format' = 'json');
`;
