import type { Page } from "@playwright/test";
import { violationsInBothThemes } from "../support/axe";
import { fromHome } from "../support/interactions";
import { drawer, expect, field, link, open, overflow, rows, runState, search, test } from "../support/test";

const concerns = (page: Page) => page.locator(".attention li");
const suggestions = (page: Page) => page.locator("#suggestions").getByRole("option");
/** A pause in typing brings suggestions for a part of the word. The last option names what they are for. */
const suggestedFor = (page: Page, word: string) =>
  expect(suggestions(page).last()).toHaveAttribute("href", `/search?q=${word}`);

test("is anything wrong? The home page names the failing job, and one click opens its run", async ({
  page,
  server,
}) => {
  const job = await server.job();
  await server.finishedRun(job, { fail: [1] });
  const interactions = await fromHome(page);
  const { id } = await server.finishedRun(job, { fail: [1, 2] });
  const concern = concerns(page).filter({ has: link(page, job) });
  await expect(concern).toHaveText(/Failed.*2 of 20 subtasks failed.*2 in a row/);
  await expect(page.getByRole("figure", { name: "Runs by outcome" })).toContainText(/Failed or timed out: [1-9]/);
  expect(await violationsInBothThemes(page)).toEqual([]);

  await link(concern, job).click();
  await expect(page).toHaveURL(`/runs/${id}`);
  await expect(runState(page)).toHaveText("Failed");
  expect(await interactions()).toBe(1);
});

test("the overview keeps its view in the address, holds still under the pointer, and calms down", async ({
  page,
  server,
}) => {
  const { name: app, key } = await server.application();
  const job = await server.job({ schedule: { every: "24h" } }, app);
  await server.job({}, app);
  await open(page, `/?app=${app}`);
  await link(page, "7 days").click();
  await expect(page).toHaveURL(`/?app=${app}&since=7d`);
  await open(page, page.url());
  await expect(link(page, "7 days")).toHaveAttribute("aria-current", "true");
  await expect(page.locator(".upcoming li")).toHaveText([new RegExp(job)]);

  await concerns(page).hover();
  await server.trigger(job, undefined, app);
  await expect(page.locator(".attention h2")).toHaveText("2 things need attention");
  await expect(concerns(page)).toHaveText([/No worker/]);
  await page.locator("h1").hover();
  await expect(concerns(page)).toHaveText([/No worker/, /Waiting|Late/]);

  const stopWorker = server.demoWorker(key);
  await expect(page.getByRole("heading", { name: "All is well" })).toBeVisible();
  expect(await violationsInBothThemes(page)).toEqual([]);
  await stopWorker();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 } });

  test("the keyboard alone leads from the overview to an approval, and the menus fit", async ({ page, server }) => {
    const workflow = await server.workflow([{ name: "release", approval: "Release the payments?" }]);
    const { id } = await server.workflowRun(workflow, "0s");
    await open(page, "/");
    await expect(concerns(page).filter({ has: link(page, workflow) })).toContainText("Release the payments?");
    expect(await overflow(page.locator("html"))).toBeLessThanOrEqual(0);
    await expect(async () => {
      await page.keyboard.press("Tab");
      expect(await page.evaluate(() => document.activeElement?.textContent)).toBe(workflow);
    }).toPass({ intervals: [0] });
    // The focus outlasts a live update.
    const failing = await server.job();
    await server.finishedRun(failing, { fail: [1] });
    await expect(link(concerns(page), failing)).toBeVisible();
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(`/workflow-runs/${id}?node=release`);

    await page.locator("summary", { hasText: "Settings" }).click();
    await expect(link(page, "Calendars")).toBeInViewport({ ratio: 1 });
  });
});

test("what happened to this customer? A name leads to the failing subtask's log", async ({ page, server }) => {
  const job = await server.job();
  const { id } = await server.finishedRun(job, { count: 888, fail: [888] });
  await server.finishedRun(job, { count: 888 });
  const interactions = await fromHome(page);
  await page.keyboard.press("/");
  await page.keyboard.type("cus0888");
  await suggestedFor(page, "cus0888");
  await expect(suggestions(page).first()).toHaveText(new RegExp(`Failed.*户名=CUS0888.*${job} `));
  expect(await violationsInBothThemes(page)).toEqual([]);
  await page.keyboard.press("ArrowDown");
  await expect(suggestions(page).first()).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`/runs/${id}?subtask=${id}-888`);
  await expect(drawer(page).locator(".level-ERROR")).toContainText("divide by zero");
  expect(await interactions()).toBe(2);

  await link(drawer(page), "Close").click();
  await expect(drawer(page)).toHaveCount(0);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("CUS0888");
  await suggestedFor(page, "CUS0888");
  await suggestions(page).filter({ hasText: "in every run" }).click();
  await expect(page.locator(".trend h2")).toHaveText("History of 户名=CUS0888");
  await expect(rows(page).filter({ has: link(page, job) })).toHaveText([/Succeeded/, /Failed/]);
  await expect(field(page, "Search everything")).toHaveValue("");
});

test("the search finds jobs, workflows, runs and log lines, and its page has an address", async ({ page, server }) => {
  const name = server.name("needle") + "x";
  await server.workflow([{ name: "only", job: await server.job({}, "demo", name) }], name);
  const { id } = await server.finishedRun(name, { count: 4321, fail: [4321] });
  await open(page, "/jobs");
  await field(page, "Search jobs").press("/");
  await expect(field(page, "Search jobs")).toHaveValue("/");

  await search(page, "Search everything", name);
  await expect(page.locator("main h2")).toHaveText(["Jobs", "Workflows"]);
  await search(page, "Search everything", "settling id_4321");
  await page.locator("main .hit").filter({ hasText: "settling order id_4321" }).first().click();
  await expect(page.locator("dialog .log [aria-current]")).toContainText("settling order id_4321");
  await page.goBack();
  await expect(page.locator("h1")).toHaveText("Results for “settling id_4321”");
  await page.goBack();
  await expect(page.locator("h1")).toHaveText(`Results for “${name}”`);

  await field(page, "Search everything").fill('<i id="unheard-of">');
  await expect(suggestions(page)).toHaveText(["Nothing matches"]);
  await page.keyboard.press("Escape");
  await expect(suggestions(page)).toHaveCount(0);
  await field(page, "Search everything").fill(id);
  await suggestions(page).filter({ hasText: name }).first().click();
  await expect(page).toHaveURL(`/runs/${id}`);
});

test("is this normal? A job's page plots its runs, and marks the change that came before", async ({ page, server }) => {
  const job = await server.job({ params: { count: 20 } });
  for (let run = 0; run < 3; run++) await server.finishedRun(job);
  await server.job({ params: { count: 90, fail: [7] } }, "demo", job);
  await server.finishedRun(job);
  const interactions = await fromHome(page);
  await field(page, "Search everything").fill(job);
  await suggestions(page)
    .filter({ has: page.getByText(job, { exact: true }) })
    .click();

  const trend = page.locator(".trend");
  await expect(trend).toContainText("3 of the last 4 runs");
  await expect(trend).toContainText(/90\s*usually 20\s*Unusual/);
  const sizes = trend.getByRole("figure", { name: "Subtasks" });
  await expect(sizes.getByRole("listitem")).toHaveText([/: 20,/, /: 20,/, /: 20,/, /Succeeded: 89, Failed: 1/]);
  await expect(trend.getByRole("figure", { name: "Duration and outcome" }).locator("[title*='Failed']")).toHaveCount(1);
  expect(await violationsInBothThemes(page)).toEqual([]);
  await link(sizes, "v2").click();
  await expect(page).toHaveURL(`/jobs/demo/${job}/versions?version=2&against=1`);
  await expect(page.getByText("count: 90", { exact: true })).toBeVisible();
  expect(await interactions()).toBe(3);
});
