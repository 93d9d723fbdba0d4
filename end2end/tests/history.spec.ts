import type { Page } from "@playwright/test";
import { button, dialog, downloaded, expect, field, fromMenu, link, open, rows, search, test } from "../support/test";

const REASON = "Reason (optional)";
const lines = (page: Page, kind: "added" | "removed", within = "main") =>
  page.locator(`${within} .difference .${kind} span:last-child`);

test("the trail says who did what and why, links to it, and exports", async ({ page, server }) => {
  const [job, reason] = [await server.job(), `=1+1 </script><b id="probe">补跑</b>`];
  await open(page, `/jobs/demo/${job}`);
  await link(page, "Run now").click();
  await field(dialog(page), REASON).fill(reason);
  await button(dialog(page), "Run").click();
  await expect(page).toHaveURL(/\/runs\//);
  const [run] = await server.runsOf(job);

  await open(page, "/audit");
  await search(page, "Name", job);
  await expect(rows(page)).toHaveText([/admin\s*Triggered/, /token\s*Created/]);
  await expect(rows(page).first()).toContainText(reason);
  await expect(page.locator("#probe")).toHaveCount(0);
  await field(page, "Action").selectOption("Triggered");
  await expect(rows(page)).toHaveCount(1);

  const { name, text } = await downloaded(page, () => link(page, "Export as CSV").click());
  expect(name).toBe("audit.csv");
  const file = text.split("\r\n");
  expect(file).toHaveLength(3);
  expect(file[1]).toContain(`"'=1+1 </script><b id=""probe"">补跑</b>"`);

  await link(page, run.id).click();
  await expect(page).toHaveURL(`/runs/${run.id}`);
  await open(page, `/jobs/demo/${job}/versions`);
  await link(page.locator(".tabs"), "Audit trail").click();
  await expect(rows(page)).toHaveCount(2);
});

test("two versions show as a difference, and one is restored", async ({ page, server }) => {
  const script = (last: string) => ({
    mode: "single",
    handler: "",
    script: { interpreter: "sh", source: `a\n${last}\n` },
  });
  const job = await server.job(script("first"));
  for (const last of ["second", "third"]) await server.job(script(last), "demo", job);
  await open(page, `/jobs/demo/${job}`);
  await fromMenu(page, "History");
  await expect(lines(page, "removed")).toHaveText(["second"]);
  await expect(lines(page, "added")).toHaveText(["third"]);
  await field(page, "From").selectOption("Version 1");
  await expect(lines(page, "removed")).toHaveText(["first"]);

  await page.locator(".version-entry", { hasText: "Version 1" }).click();
  await link(page, "Restore version 1").click();
  await expect(lines(page, "removed", "dialog")).toHaveText(["third"]);
  await field(dialog(page), REASON).fill("third broke it");
  await server.job(script("fourth"), "demo", job);
  await button(dialog(page), "Restore").click();
  await expect(dialog(page).getByRole("alert")).toContainText("saved version 4");
  await expect(lines(page, "removed", "dialog")).toHaveText(["fourth"]);
  await button(dialog(page), "Restore").click();
  await expect(page.locator(".version-entry").first()).toContainText(/Version 5.*Restored version 1.*third broke it/s);
  expect(await server.api("GET", `/apps/demo/jobs/${job}`)).toMatchObject(script("first"));
});

test("the second of two who edit a job keeps what they typed, and saves knowingly", async ({ page, server }) => {
  const job = await server.job();
  await open(page, `/jobs/demo/${job}/edit`);
  await field(page, "Description").fill("mine");
  await server.api("PUT", `/apps/demo/jobs/${job}?reason=flaky`, { mode: "map_reduce", handler: "orders", retries: 3 });
  await button(page, "Save job").click();
  await expect(page.locator(".overtaken")).toContainText("saved version 2: flaky");
  await expect(lines(page, "added")).toHaveText(["retries: 3"]);
  await expect(field(page, "Description")).toHaveValue("mine");

  await server.job({ retries: 4 }, "demo", job);
  await field(page, REASON).fill("describe it");
  await button(page, "Save over version 2").click();
  await expect(lines(page, "added")).toHaveText(["retries: 4"]);
  await button(page, "Save over version 3").click();
  await expect(page).toHaveURL(`/jobs/demo/${job}`);
  expect(await server.api("GET", `/apps/demo/jobs/${job}`)).toMatchObject({ version: 4, description: "mine" });
});

test("a workflow that was deleted meanwhile can be created again", async ({ page, server }) => {
  const workflow = await server.workflow([{ name: "a", job: "chain-a" }]);
  await open(page, `/workflows/demo/${workflow}/edit`);
  await field(page, "Description").fill("mine");
  const deletion = { command: "delete_job", on: `demo/workflow:${workflow}` };
  await page.request.post("/workflows", { form: deletion, maxRedirects: 0 });
  await button(page, "Save workflow").click();
  await expect(page.locator(".overtaken")).toContainText("was deleted");
  await button(page, "Create it again").click();
  await expect(page).toHaveURL(`/workflows/demo/${workflow}`);
  await expect(page.locator(".description")).toHaveText("mine");
});

test("unsaved days of a calendar outlast another's save", async ({ page, server }) => {
  const path = `/calendars/${server.name("days")}`;
  await server.api("PUT", path, {});
  await open(page, `${path}?year=2030`);
  const day = page.locator("[data-date='2030-05-01']");
  await day.click();
  await server.api("PUT", path, { holidays: { "2030-10-01": "国庆节" } });
  await button(page, "Save calendar").click();
  await expect(lines(page, "added")).toHaveText(["holidays: 2030-10-01 国庆节"]);
  await expect(day).toHaveClass("holiday");
  await page.locator("[data-date='2030-10-01']").click();
  await button(page, "Save over version 2").click();
  await expect(page).toHaveURL("/calendars");
  const saved = await server.api<{ holidays: object }>("GET", path);
  expect(Object.keys(saved.holidays)).toEqual(["2030-05-01", "2030-10-01"]);
});
