import assert from "node:assert/strict";
import { press, screenshot, useConsole } from "./harness.js";

const password = "a password for everyone";
const { journey } = useConsole({ env: { SLUICE_AUTH_REQUIRED: "true", SLUICE_AUTH_ADMIN_PASSWORD: password } });

async function logIn(page, user) {
  await page.getByRole("textbox", { name: "User" }).fill(user);
  await page.locator("input[type=password]").fill(password);
  await press(page, "Log in");
  await page.getByRole("button", { name: user, exact: true }).waitFor();
}

journey(
  "a viewer opens a script's address in its workspace, and gets no other user's draft and no way to write",
  "/studio?sql=SELECT+1&name=private",
  async (page, sluice) => {
    const call = async (method, path, data) => {
      const response = await page.request.fetch(`/api/v1/${path}`, { method, data, headers: { Origin: sluice.url } });
      assert.ok(response.ok(), path);
    };

    const tabs = page.getByRole("navigation", { name: "Open scripts" }).getByRole("link");
    await logIn(page, "admin");
    await tabs.getByText("private").waitFor();
    await call("POST", "workspaces", { name: "payments" });
    await call("POST", "users", { name: "vera", password });
    await call("PUT", "members/vera", { role: "viewer" });
    await call("PUT", "members/vera?workspace=payments", { role: "viewer" });

    await page.goto("/studio?workspace=payments&sql=SELECT+2&name=fees");
    await press(page, "Save");
    await press(page.getByRole("dialog"), "Save");
    await page.waitForURL(/scripts.*workspace=payments/);
    assert.deepEqual(await tabs.allTextContents(), ["fees"]);
    const address = page.url();

    await page.context().clearCookies();
    await page.goto("/studio?workspace=default");
    await logIn(page, "vera");
    await page.getByRole("heading", { name: /Write Flink SQL/ }).waitFor();
    await page.goto(address);
    await page.getByText("Valid: 1 statement").waitFor();
    await screenshot(page, "viewer");
    assert.equal(await page.getByRole("button", { name: /^(Debug|Submit|Save)$/ }).count(), 0);
    await press(page, "More actions");
    await page.getByRole("menuitem", { name: "History" }).waitFor();
    assert.deepEqual(await page.getByRole("menuitem").allTextContents(), [
      "Download",
      "History",
      "Discard the changes",
    ]);
  },
);
