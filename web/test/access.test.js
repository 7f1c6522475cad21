import assert from "node:assert/strict";
import { inspect, press, useConsole } from "./harness.js";
import { dialog } from "./steps.js";

const password = "the first admin's password";
const { journey, open } = useConsole({ env: { SLUICE_AUTH_REQUIRED: "true", SLUICE_AUTH_ADMIN_PASSWORD: password } });

const fill = (scope, label, text) => scope.getByLabel(label, { exact: true }).and(scope.locator("input")).fill(text);
const visit = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
const row = (page, text) => page.getByRole("row").filter({ hasText: text });

async function logIn(page, user, secret) {
  await fill(page, "User", user);
  await fill(page, "Password", secret);
  await press(page, "Log in");
}

async function createWorkspace(page) {
  await press(page, "New workspace");
  await fill(page, "Name", "payments");
  await press(dialog(page), "Create");
  await row(page, "payments").waitFor();
  await inspect(page, "workspaces");
  await press(page, "Quotas of payments");
  await dialog(page).getByLabel("Saved jobs").waitFor();
  await press(dialog(page), "Cancel");
}

async function createUser(page) {
  await visit(page, "Users");
  await press(page, "New user");
  await fill(page, "Name", "ann");
  await fill(page, "Password", "the password of ann");
  await press(dialog(page), "Create");
  await row(page, "ann").waitFor();
  await inspect(page, "users");
}

async function addMember(page) {
  const otherTab = await page.context().newPage();
  await otherTab.goto("/members");
  await otherTab.getByText("Who may use the workspace default").waitFor();
  await visit(page, "Members");
  await press(page, "Workspace: default");
  await page.getByRole("menuitem", { name: "payments" }).click();
  await page.getByText("Who may use the workspace payments").waitFor();
  await press(page, "Add a member");
  await fill(page, "User", "ann");
  await press(dialog(page), "Save");
  await row(page, "ann").getByText("Developer").waitFor();
  await inspect(page, "members");
  await otherTab.reload();
  await otherTab.getByText("No members yet").waitFor();
}

async function checkDeveloperRights(ann) {
  await ann.reload();
  await row(ann, "ann").waitFor();
  const adminControls = ann
    .getByRole("button", { name: "Add a member" })
    .or(ann.getByRole("link", { name: /Users|Audit/ }));
  assert.equal(await adminControls.count(), 0);
  await visit(ann, "Clusters");
  await ann.getByText("No clusters yet").waitFor();
  assert.equal(await ann.getByRole("button", { name: "Add a cluster" }).count(), 0);
  await visit(ann, "Tables");
  await ann.getByRole("link", { name: "New table" }).waitFor();
}

async function useAndRevokeToken(ann, sluice) {
  await visit(ann, "API tokens");
  await press(ann, "New token");
  await fill(ann, "Name", "<b>nightly</b>");
  await inspect(ann, "new-token");
  await press(dialog(ann), "Create");
  const bearer = { Authorization: `Bearer ${await ann.getByRole("textbox", { name: "Token" }).inputValue()}` };
  await press(ann, "Done");
  await sluice.api(
    "POST",
    "execute",
    {
      sql: `CREATE TABLE orders (id INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://db/shop',
        'table-name' = 'orders', 'username' = 'shop', 'password' = 'planted-here')`,
    },
    bearer,
  );
  await sluice.api("PUT", "variables/region", { value: "north" }, bearer);
  await sluice.api("PUT", "secrets/shop", { value: "planted-too" }, bearer);
  await inspect(ann, "tokens");
  await press(ann, "Revoke <b>nightly</b>");
  await press(dialog(ann), "Revoke");
  await ann.getByText("No tokens yet").waitFor();
  await assert.rejects(sluice.api("GET", "jobs", undefined, bearer), /revoked/);
}

async function demoteToViewer(page, ann) {
  await press(page, "Edit ann");
  await dialog(page).getByRole("radio", { name: "Viewer" }).check();
  await press(dialog(page), "Save");
  await row(page, "ann").getByText("Viewer").waitFor();
  await ann.goto("/tables/new");
  await ann.getByText("This page needs the role “Developer”").waitFor();
  for (const [name, shown] of [
    ["Variables", "north"],
    ["Secrets", "${secret:shop}"],
    ["Allowed hosts", "Any host"],
    ["Quotas", "Saved jobs"],
  ]) {
    await visit(ann, name);
    await ann.getByRole("heading", { name, exact: true }).waitFor();
    await ann.getByText(shown).waitFor();
    const editButtons = ann.getByRole("main").getByRole("button", { name: /^(New|Edit|Delete|Save)/ });
    assert.equal(await editButtons.count(), 0, name);
  }
}

async function readAuditLog(page) {
  await visit(page, "Audit log");
  await press(row(page, "execute").filter({ hasText: "ann" }), "Details");
  await dialog(page).getByText("CREATE").waitFor();
  assert.doesNotMatch(await dialog(page).innerText(), /planted/);
  await inspect(page, "audit-entry");
  await page.keyboard.press("Escape");
  await page.getByLabel("Whole server").check();
  await row(page, "logIn").getByText("Refused").waitFor();
  await inspect(page, "audit");
}

async function disableUser(page, ann) {
  await visit(page, "Users");
  await press(page, "Edit ann");
  await dialog(page).getByLabel("Disabled").check();
  await press(dialog(page), "Save");
  await row(page, "ann").getByText("Disabled").waitFor();
  await visit(ann, "Members");
  await ann.getByRole("button", { name: "Log in" }).waitFor();
}

journey(
  "an admin makes a workspace, a user and a token, and reads what they did",
  "/workspaces",
  async (page, sluice) => {
    await logIn(page, "admin", "not the password");
    await page.getByRole("alert").filter({ hasText: "the name or the password is wrong" }).waitFor();
    await inspect(page, "login");
    await logIn(page, "admin", password);

    await createWorkspace(page);
    await createUser(page);

    const ann = await open("/members");
    await logIn(ann, "ann", "the password of ann");
    await ann.getByText("You are in no workspace yet").waitFor();

    await addMember(page);
    await checkDeveloperRights(ann);
    await useAndRevokeToken(ann, sluice);
    await demoteToViewer(page, ann);
    await readAuditLog(page);
    await disableUser(page, ann);

    await press(page, "admin");
    await page.getByRole("menuitem", { name: "Log out" }).click();
    await page.getByRole("button", { name: "Log in" }).waitFor();
  },
);
