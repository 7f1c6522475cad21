import assert from "node:assert/strict";
import { inspect, press, useConsole } from "./harness.js";

const { journey } = useConsole({ env: { SLUICE_ALLOWED_HOSTS: "127.0.0.0/8,*.example.com" } });

const problemOf = async (sluice, port) => {
  await sluice.api("PUT", "variables/port", { value: port });
  const sql = `CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:\${port}/d',
        'table-name' = 't', 'username' = 'u', 'password' = '\${secret:shop}')`;
  return (await sluice.api("POST", "connections/test", { sql, table: "t" })).problem;
};

journey(
  "a secret is bound and never shown, a variable is shared, and the hosts are limited",
  "/secrets",
  async (page, sluice) => {
    const dialog = page.getByRole("dialog");
    const { port } = new URL(sluice.url);
    await page.getByText("No secrets yet").waitFor();
    await press(page, "New secret");
    await dialog.getByLabel("Name").fill("shop");
    await dialog.getByLabel(/^Value/).fill("planted-in-the-console");
    await dialog.getByText("With no hosts").waitFor();
    await dialog.getByLabel("Description").fill("<b>The shop's MySQL</b>");
    await inspect(page, "secret-new");
    await dialog.getByLabel("Send it only to").fill("db.example.com:3306\n*.replicas.example.com");
    await press(dialog, "Save");
    await page.getByRole("cell", { name: "<b>The shop's MySQL</b>" }).waitFor();
    await inspect(page, "secrets");
    assert.match(await problemOf(sluice, port), /the secret "shop" is bound to other hosts/);

    await press(page, "Edit shop");
    await dialog.getByLabel("Send it only to").fill("elsewhere.example.com");
    await press(dialog, "Save");
    await dialog.getByText("give its value again").waitFor();
    await press(dialog, "Cancel");
    assert.doesNotMatch((await page.content()) + sluice.output.text, /planted/);

    await page.getByRole("link", { name: "Variables" }).click();
    await press(page, "New variable");
    await dialog.getByLabel("Name").fill("shop");
    await dialog.getByLabel("Value").fill("'username' = 'shop', 'password' = 'typed'");
    await press(dialog, "Save");
    await dialog.getByText("store it as a secret").waitFor();
    await dialog
      .getByLabel("Value")
      .fill("'url' = 'jdbc:mysql://db.example.com/shop',\n'username' = 'shop', 'password' = '${secret:shop}'");
    await press(dialog, "Save");
    await page.getByRole("cell", { name: "${secret:shop}" }).waitFor();
    await inspect(page, "variables");
    await press(page, "Delete port");
    await press(dialog, "Delete");
    await page.getByText("${port}").waitFor({ state: "detached" });

    await page.getByRole("link", { name: "Allowed hosts" }).click();
    await page.getByLabel("Only these hosts").check();
    await page.getByLabel("Hosts", { exact: true }).fill("db.example.com\nhttp://wrong");
    await press(page, "Save");
    await page.getByText("host number 2").waitFor();
    await page.getByLabel("Hosts", { exact: true }).fill("db.example.com");
    await press(page, "Save");
    await page.getByText("The allowed hosts are saved").waitFor();
    await inspect(page, "allowed-hosts");
    assert.match(await problemOf(sluice, port), /not among the workspace's allowed hosts/);
  },
);
