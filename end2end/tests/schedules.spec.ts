import { button, dialog, expect, field, fromMenu, link, open, rows, test } from "../support/test";

test("a job is scheduled for the working days of an imported calendar in Asia/Shanghai", async ({ page, server }) => {
  const calendar = server.name("exchange");
  await open(page, "/calendars");
  await link(page, "New calendar").first().click();
  await field(page, "Name").fill(calendar);
  const buffer = Buffer.from("\ufeff日期,名称,类型\r\n2085/10/1,国庆节,休\r\n2085/10/6,调休,班\r\n");
  await field(page, "CSV file (optional)").setInputFiles({ name: "days.csv", mimeType: "text/csv", buffer });
  await button(page, "Create calendar").click();
  await expect(page.locator("h1")).toHaveText(calendar);

  await open(page, `/calendars/${calendar}?year=2085`);
  await expect(field(page, "Name of 2085-10-01")).toHaveValue("国庆节");
  await button(page, "2085-10-01 is a working day").press("ArrowRight");
  await page.keyboard.press("Space");
  await link(page, "Next year").click();
  await expect(page.getByText("Not saved yet")).toBeVisible();
  await button(page, "Save calendar").click();
  await expect(rows(page).filter({ hasText: calendar })).toContainText("2085-12-31");

  await open(page, `/jobs/demo/${await server.job()}/edit`);
  await field(page, "Cron").check();
  await field(page, "Cron expression").fill("0 0 9 ? * 2");
  await expect(page.locator(".outlook")).toContainText(/Quartz.*Spring/);
  await field(page, "Cron expression").fill("0 30 2 * * *");
  await field(page, "Time zone").fill("Asia/Shanghai");
  await field(page, "Working days of").selectOption(calendar);
  await field(page, "First day").fill("2085-10-01");
  const days = ["03", "04", "05", "06", "08"];
  await expect(page.locator(".outlook li")).toContainText(days.map((day) => `2085-10-${day} 02:30:00`));
  await button(page, "Save job").click();
  await expect(page.locator(".facts")).toContainText("Asia/Shanghai");
  await expect(page.locator(".facts time")).toHaveText("2085-10-02 18:30:00");

  await open(page, `/calendars/${calendar}`);
  await link(page, "Delete").click();
  await button(page, "Delete calendar").click();
  await expect(dialog(page).getByRole("alert")).toContainText("demo/job-");
});

test("a calendar that runs out is flagged on its jobs until an import extends it", async ({ page, server }) => {
  const calendar = server.name("old");
  await server.api("PUT", `/calendars/${calendar}`, { holidays: { "2025-01-01": "" } });
  await open(page, `/jobs/demo/${await server.job({ business_date: { offset: -1, calendar } })}`);
  await link(page, "Add next year’s dates").click();
  await expect(page.getByText("lists dates only until 2025-12-31")).toBeVisible();
  await link(page, "Import a CSV file").click();
  await field(page, "CSV file").setInputFiles({
    name: "a.csv",
    mimeType: "text/csv",
    buffer: Buffer.from("2085-01-01"),
  });
  await button(page, "Add its dates").click();
  await expect(page.getByText("lists dates only until")).toHaveCount(0);
});

test("a preview stops where its calendar does, unless that never runs out", async ({ page, server }) => {
  const calendar = server.name("short");
  await server.api("PUT", `/calendars/${calendar}`, { holidays: { "2085-01-01": "" } });
  const job = await server.job({ schedule: { cron: "0 9 * * *", start_date: "2085-12-31", calendar } });
  await open(page, `/jobs/demo/${job}/edit`);
  await expect(page.locator(".outlook")).toContainText("Add the dates of 2086");
  await open(page, `/calendars/${calendar}`);
  await page.getByLabel("Never runs out").check();
  await button(page, "Save calendar").click();
  await expect(rows(page).filter({ hasText: calendar })).toContainText("Never runs out");
  await open(page, `/jobs/demo/${job}/edit`);
  await expect(page.locator(".outlook li")).toHaveCount(5);
});

test("three dates are backfilled after a preview that leaves the weekend out", async ({ page, server }) => {
  const calendar = server.name("weekdays");
  await server.api("PUT", `/calendars/${calendar}`, {});
  const job = await server.job({ schedule: { cron: "0 0 29 2 *", timezone: "Asia/Shanghai", calendar } });
  await open(page, `/jobs/demo/${job}`);
  await fromMenu(page, "Backfill");
  await field(page, "First date").fill("2025-03-20");
  await field(page, "Last date").fill("2025-03-24");
  await button(page, "Preview").click();
  await expect(page.locator(".backfill li")).toContainText([
    "Will run",
    "Will run",
    "Left out",
    "Left out",
    "Will run",
  ]);
  expect(await server.runsOf(job)).toEqual([]);
  await button(page, "Start 3 runs").click();
  await expect(rows(page)).toHaveText(["24", "21", "20"].map((day) => new RegExp(`Succeeded.*2025-03-${day}.*210`)));
});

test("a calendar leads to the job and to the workflow that use it", async ({ page, server }) => {
  const calendar = server.name("shared");
  await server.api("PUT", `/calendars/${calendar}`, {});
  const [job, workflow] = [await server.job({ business_date: { calendar } }), server.name("workflow")];
  await server.api("PUT", `/apps/demo/workflows/${workflow}`, {
    business_date: { calendar },
    nodes: [{ name: "a", job }],
  });
  await open(page, "/calendars");
  await expect(link(page, `demo/${job}`)).toHaveAttribute("href", `/jobs/demo/${job}`);
  await expect(link(page, `demo/${workflow}`)).toHaveAttribute("href", `/workflows/demo/${workflow}`);
});
