import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { press } from "./harness.js";

/** A name or a value that would add an element, were it ever taken for HTML. */
export const markup = "<img src=x id=injected>";

export async function staysText(page) {
  assert.equal(await page.locator("#injected").count(), 0);
}

export const dialog = (page) => page.getByRole("dialog");

/** Finds a field by its label, with or without the mark of a required one. */
export const field = (scope, name) => scope.getByLabel(new RegExp(`^${name}( \\*)?$`));

export const openTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();

export async function choose(page, menu, item) {
  await press(page, menu);
  await page.getByRole("menuitem", { name: item, exact: true }).click();
}

/** Replaces all of a code editor's text. */
export async function typeInto(scope, name, text) {
  const editor = scope.getByRole("textbox", { name, exact: true });
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
}

/** Gives the first truthy answer. */
export async function until(ask) {
  const deadline = Date.now() + 60_000;
  while (Date.now() < deadline) {
    const answer = await ask();
    if (answer) return answer;
    await setTimeout(50);
  }
  assert.fail(`this never held: ${ask}`);
}
