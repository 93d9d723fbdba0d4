import { button, dialog, expect, field, fromMenu, link, open, rows, runResult, search, test } from "../support/test";

test("a job is edited, copied, disabled and deleted", async ({ page, server }) => {
  const job = await server.job({ schedule: { every: "1h" } });
  await open(page, `/jobs/demo/${job}`);
  await link(page, "Edit").click();
  await field(page, "Parameters").fill('{"id": 9007199254740993, "rate": 0.10}');
  await button(page, "Save job").click();
  await expect(page.locator(".code")).toHaveText('{ "id": 9007199254740993, "rate": 0.10 }');

  await fromMenu(page, "Copy");
  await expect(field(page, "Every")).toHaveValue("1h");
  await button(page, "Create job").click();
  await expect(page.locator("h1")).toHaveText(`${job}-copy`);
  await expect(page.locator(".code")).toContainText("9007199254740993");

  await link(page.locator("header"), "Jobs").click();
  await search(page, "Search jobs", `${job}-copy`);
  await expect(rows(page)).toHaveCount(1);
  await page.getByRole("switch").click();
  await expect(page.getByRole("switch")).not.toBeChecked();
  await link(page, `${job}-copy`).click();
  await expect(page.getByText("None while it is disabled")).toBeVisible();

  await fromMenu(page, "Delete");
  await button(dialog(page), "Delete job").click();
  // The jobs of other tests may fill the first page.
  await expect(page).toHaveURL("/jobs");
  await search(page, "Search jobs", job);
  await expect(link(page, job)).toBeVisible();
  await expect(link(page, `${job}-copy`)).toHaveCount(0);
});

test("a problem stands beside its field, opens its fold and keeps what was typed", async ({ page, server }) => {
  await open(page, "/jobs/new?app=demo");
  await field(page, "Name").fill(server.name("strict"));
  await field(page, "Handler").fill("not-deployed");
  await field(page, "Parameters").fill("plain text");
  const fold = page.locator("summary", { hasText: "Failures" });
  await fold.click();
  await field(page, "First wait").fill("9999d");
  await fold.click();
  await button(page, "Create job").click();
  await expect(field(page, "First wait")).toBeFocused();
  await expect(field(page, "First wait")).toHaveAccessibleDescription(/must be between 0s and 30d/);

  await field(page, "First wait").fill("5m");
  await button(page, "Create job").click();
  await expect(page.locator(".code")).toHaveText('"plain text"');
  await expect(page.getByText("No connected worker can run the handler not-deployed")).toBeVisible();
});

test("a double click on Run makes one run, and so does sending the form again", async ({ page, server }) => {
  const job = await server.job();
  await open(page, `/jobs/demo/${job}`);
  await link(page, "Run now").click();
  const sent = page.waitForRequest("/fn/submit");
  await button(dialog(page), "Run").dblclick();
  await expect(runResult(page)).toHaveText("210");
  const again = await page.request.post("/fn/submit", { data: (await sent).postDataJSON() as object });
  expect(again.status()).toBe(200);
  expect(await server.runsOf(job)).toHaveLength(1);
});

test("an application is registered, connects a worker by its snippet, and gets a new key", async ({ page, server }) => {
  const app = server.name("结算");
  await open(page, "/applications");
  await link(page, "Register an application").click();
  await field(page, "Name").fill(app);
  await button(page, "Register").click();
  const command = await dialog(page).getByText("fanfold worker").innerText();
  const key = await dialog(page).locator("pre").first().innerText();
  await link(page, "See its workers").click();
  await expect(page.getByText("No worker is connected")).toBeVisible();
  await expect(page.locator("body")).not.toContainText(key);

  server.worker(command.split(" ").slice(2));
  await expect(page.locator("article")).toContainText("fund-import");
  await button(page, "Drain").click();
  await expect(page.locator("article")).toContainText("Draining");

  await link(page, "Limit runs").click();
  await field(page, "Runs at once").fill("7");
  await button(page, "Save").click();
  await expect(page.locator(".figures")).toContainText("Limit of runs at once7");

  await link(page, "Replace key").click();
  await field(dialog(page), "The present key").selectOption("Stops at once");
  await button(page, "Replace key").click();
  await expect(dialog(page).locator("pre").first()).not.toHaveText(key);
  await link(page, "Done").click();
  await expect(page.getByText("No worker is connected")).toBeVisible();
});

test("of two applications whose names differ only in case, a new job is for the chosen one", async ({
  page,
  server,
}) => {
  const name = server.name("twin");
  const names = [name.toUpperCase(), name];
  for (const app of names) await server.application(app);
  for (const app of names) {
    await open(page, `/jobs/new?app=${app}`);
    await expect(field(page, "Application")).toHaveValue(app);
  }
});
