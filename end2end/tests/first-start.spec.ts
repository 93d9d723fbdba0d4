import { violationsInBothThemes } from "../support/axe";
import { fromHome } from "../support/interactions";
import { button, expect, field, link, open, runResult, signInInANewTab, test } from "../support/test";

// Each test needs a server that nobody has used, or one that it may stop.
test.use({ ownServer: "server" });

test("a first start leads to a connected worker and a first run", async ({ page, visited: server }) => {
  const interactions = await fromHome(page);
  await field(page, "Name").fill("billing");
  await page.keyboard.press("Enter");
  const command = page.getByText(/^fanfold worker .* --key ffw_/);
  await expect(command).toBeVisible();
  expect(await violationsInBothThemes(page)).toEqual([]);

  server.worker((await command.innerText()).split(" ").slice(2));
  await expect(page.getByText("1 worker is connected")).toBeVisible();
  expect(await violationsInBothThemes(page)).toEqual([]);
  await page.getByRole("button", { name: /^orders/ }).click();
  await expect(runResult(page)).toContainText("210");
  expect(await interactions()).toBe(3);

  await link(page, "Overview").click();
  await expect(page.getByRole("heading", { name: "All is well" })).toBeVisible();
});

test("every empty page says what to do next, and passes axe", async ({ page }) => {
  const lists = ["runs", "jobs", "workflows", "workflow-runs", "subtasks", "logs", "applications", "calendars"];
  for (const name of ["", "search", ...lists]) {
    await open(page, `/${name}`);
    await expect(page.locator(".empty, .first-steps"), name).toBeVisible();
    expect.soft(await violationsInBothThemes(page), name).toEqual([]);
  }
});

test("a restarted server, with the session ended meanwhile, loses nothing that was typed", async ({
  page,
  visited: server,
  context,
  expectedComplaints,
}) => {
  expectedComplaints.push(/net::ERR_/);
  const { name: app } = await server.application();
  await open(page, `/jobs/new?app=${app}`);
  const typed = { Name: "settle", Handler: "settle-orders", Parameters: '{"户名": "CUS0010"}' };
  for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);

  await server.restart(async () => {
    await button(page, "Create job").click();
    await expect(page.getByRole("alert")).toContainText("the server did not answer");
    await context.clearCookies();
  });
  await button(page, "Create job").click();
  await signInInANewTab(page);

  for (const [label, text] of Object.entries(typed)) await expect(field(page, label)).toHaveValue(text);
  await button(page, "Create job").click();
  await expect(page.locator("h1")).toHaveText("settle");
  await expect(page.getByText("CUS0010")).toBeVisible();
  await expect(page.getByText("Live updates have stopped")).toHaveCount(0);
});
