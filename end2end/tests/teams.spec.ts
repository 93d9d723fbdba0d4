import type { Page } from "@playwright/test";
import {
  button,
  dialog,
  expect,
  field,
  fromMenu,
  hydrated,
  link,
  open,
  overflow,
  rows,
  signIn,
  test,
} from "../support/test";

const SECRET = "a password of the team";

async function become(page: Page, user: string, address = "/") {
  await page.context().clearCookies();
  await page.goto(address);
  await signIn(page, SECRET, user);
  await hydrated(page);
}

test("an admin adds a team and its lead, who lands in it and hands out a role", async ({ page, server }) => {
  const [team, lead, colleague] = ["team", "lead", "colleague"].map((stem) => server.name(stem));
  await server.api("POST", "/users", { name: colleague, password: SECRET });
  await open(page, "/namespaces");
  await link(page, "New namespace").click();
  await field(dialog(page), "Name").fill(team);
  await button(page, "Create namespace").click();
  await expect(rows(page).filter({ hasText: team })).toBeVisible();

  await open(page, "/runs");
  await fromMenu(page, team, "Namespace: default");
  await expect(page).toHaveURL(new RegExp(`/in/${team}`));
  await open(page, `/in/${team}/users`);
  await link(page, "New user").click();
  await field(dialog(page), "Name").fill(lead);
  await field(dialog(page), "Password").fill("short");
  await field(dialog(page), "Role").selectOption(`Admin in ${team}`);
  await button(page, "Create user").click();
  await expect(dialog(page).getByRole("alert")).toContainText("at least 8");
  await field(dialog(page), "Password").fill(SECRET);
  await button(page, "Create user").click();
  await expect(rows(page).filter({ hasText: lead })).toContainText(team);

  await become(page, lead);
  await expect(page).toHaveURL(new RegExp(`/in/${team}`));
  await link(page, "Applications").first().click();
  await expect(page.getByText("No applications yet")).toBeVisible();
  await open(page, `/in/${team}/members`);
  await link(page, "Add a member").click();
  await field(dialog(page), "User").fill(colleague);
  await dialog(page).locator("label", { hasText: "Operator" }).click();
  await button(page, "Save").click();
  const member = rows(page).filter({ hasText: colleague });
  await expect(member).toContainText("Operator");
  await button(member, "Remove").click();
  await expect(member).toBeHidden();

  await become(page, colleague);
  await expect(page.getByText("You have no role yet")).toBeVisible();
  await server.api("PUT", `/members/${colleague}?namespace=${team}`, { role: "viewer" });
  await expect(rows(page)).toContainText([team]);
});

test("each role sees only the buttons that it may use", async ({ page, server }) => {
  const [user, job] = [server.name("user"), await server.job({ params: { fail: [10] } })];
  const run = await server.finishedRun(job);
  await server.api("POST", "/users", { name: user, password: SECRET });
  const offers = [
    [`/runs/${run.id}`, "Rerun", "operator"],
    [`/runs/${run.id}?subtask=${run.id}-10`, "Skip", "operator"],
    [`/jobs/demo/${job}`, "Run now", "operator"],
    [`/jobs/demo/${job}`, "Edit", "developer"],
    ["/jobs", "New job", "developer"],
    ["/applications/demo", "Replace key", "developer"],
  ];
  const roles = ["viewer", "operator", "developer"];
  await become(page, user);
  for (const role of roles) {
    await server.api("PUT", `/apps/demo/members/${user}`, { role });
    for (const [address, words, needs] of offers) {
      await open(page, address);
      const count = roles.indexOf(role) >= roles.indexOf(needs) ? 1 : 0;
      await expect(link(page, words), `${words} for ${role}`).toHaveCount(count);
    }
  }
});

test("an admin promotes, disables and deletes a user, but not the last admin", async ({ page, server }) => {
  const name = server.name("leaver");
  await server.api("POST", "/users", { name });
  const choose = async (user: string, item: string) => {
    await open(page, `/users?q=${user}`);
    await fromMenu(page, item);
  };
  await choose("admin", "Make an ordinary user");
  await expect(page.getByRole("alert")).toContainText("last admin");
  await choose(name, "Make admin of the installation");
  await expect(rows(page).locator(".chip")).toHaveText("Admin of the installation");
  await choose(name, "Disable");
  await button(page, "Disable user").click();
  await expect(rows(page).locator(".status")).toHaveText("Disabled");
  await choose(name, "Delete");
  await button(page, "Delete user").click();
  await expect(page.getByText("No user matches")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 } });

  test("the members fit the screen, and the trail names their roles in Chinese", async ({ page, server }) => {
    const name = `${server.name("release-manager")}@example.com`;
    await server.api("POST", "/users", { name });
    await server.api("PUT", `/apps/demo/members/${name}`, { role: "developer" });
    await open(page, "/members");
    await expect(rows(page).filter({ hasText: name })).toBeVisible();
    expect(await overflow(page.locator(".table"))).toBeLessThanOrEqual(0);
    await page.request.post("/audit", { form: { command: "prefer", lang: "zh-CN" }, maxRedirects: 0 });
    await open(page, `/audit?name=${name}&action=grant`);
    await expect(rows(page)).toContainText(["角色 开发者"]);
  });
});

test("a run's link leads to its namespace", async ({ page, server }) => {
  const team = server.name("team");
  await server.api("POST", "/namespaces", { name: team });
  await server.api("POST", `/apps?namespace=${team}`, { name: "ledger" });
  await server.api("PUT", `/apps/ledger/jobs/close?namespace=${team}`, { handler: "close" });
  const theirs = await server.api<{ id: string }>("POST", `/apps/ledger/jobs/close/runs?namespace=${team}`);
  await open(page, `/runs/${theirs.id}?tab=logs`);
  await expect(page).toHaveURL(`/in/${team}/runs/${theirs.id}?tab=logs`);
  await expect(page.getByRole("heading", { name: "close" })).toBeVisible();

  const ours = await server.finishedRun("orders");
  await open(page, `/in/${team}/runs/${ours.id}`);
  await expect(page).toHaveURL(`/runs/${ours.id}`);
});

test("a token is shown once, lists its use and is revoked", async ({ page, server }) => {
  const name = server.name("deploy");
  await open(page, "/tokens");
  await link(page, "New token").first().click();
  await field(dialog(page), "Name").fill(name);
  await button(page, "Create token").click();
  const token = await dialog(page).locator("pre").first().innerText();
  await link(dialog(page), "Done").click();
  const row = rows(page).filter({ hasText: name });
  await expect(row).toContainText("Never");
  await expect(page.locator("body")).not.toContainText(token);

  const status = async () =>
    (await fetch(`${server.url}/api/v1/jobs`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(await status()).toBe(200);
  await expect(row).not.toContainText("Never");
  await link(row, "Revoke").click();
  await button(page, "Revoke token").click();
  await expect(row).toBeHidden();
  expect(await status()).toBe(401);
});

test("the page of an application names the workers that still use its old key", async ({ page, server }) => {
  const app = await server.application();
  server.demoWorker(app.key, "--name", "laggard");
  await open(page, `/applications/${app.name}`);
  await link(page, "Replace key").click();
  await button(page, "Replace key").click();
  await link(dialog(page), "Done").click();
  const notice = page.locator(".notice", { hasText: "The old worker key" });
  await expect(notice).toContainText("laggard");
  await button(notice, "Revoke it now").click();
  await expect(notice).toBeHidden();
  await expect(page.getByText("No worker is connected")).toBeVisible();
});
