import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Run } from "../support/server";
import {
  button,
  dialog,
  drawer,
  expect,
  field,
  fromMenu,
  link,
  open,
  rows,
  runNow,
  runResult,
  runState,
  search,
  test,
} from "../support/test";

test("a big run is throttled, paused, resumed and set free to the right sum", async ({ page, server }) => {
  const job = await server.job({ throttle: { per_second: 50 } });
  const { id } = await server.trigger(job, { count: 20_000, log: false });
  await open(page, `/runs/${id}`);
  await link(page, "Limits").click();
  await expect(field(page, "Subtasks a second")).toHaveValue("50");
  await field(page, "Subtasks at once").fill("2");
  await button(page, "Apply").click();
  await expect(page.locator(".byline")).toContainText("2 at once");

  // The dialog gives the keyboard back, and updates keep it where it is.
  await expect(link(page, "Limits")).toBeFocused();
  await button(page, "Pause").focus();
  const figure = page.locator(".progress-figure");
  await expect(figure).not.toHaveText((await figure.textContent()) ?? "");
  await page.keyboard.press("Enter");
  await expect(runState(page)).toHaveText("Paused");
  await expect(link(page, "Running 0")).toBeVisible();
  const { subtasks } = await server.api<Run>("GET", `/runs/${id}`);
  await link(page, "Limits").click();
  await field(page, "Subtasks at once").clear();
  await field(page, "Subtasks a second").clear();
  await button(page, "Apply").click();
  await expect(page.locator(".byline")).not.toContainText("2 at once");
  expect((await server.api<Run>("GET", `/runs/${id}`)).subtasks).toEqual(subtasks);

  await button(page, "Resume").click();
  await expect(runState(page)).toHaveText("Succeeded");
  await expect(runResult(page)).toHaveText("200010000");
});

test("failures are retried by label, with their count announced, to the right sum", async ({ page, server }) => {
  const folder = test.info().outputPath();
  const write = (agency: string, amount: string) =>
    writeFile(join(folder, `${agency}.csv`), `order_id,account,fund,amount\n${agency}-1,AC1,BOND,${amount}\n`);
  const [east, west] = [
    ["east-1", "east-2", "east-3"],
    ["west-1", "west-12"],
  ];
  await Promise.all([write("north", "1.00"), ...[...east, ...west].map((agency) => write(agency, "unreadable"))]);
  const { id } = await server.finishedRun("fund-import", { folder });
  await Promise.all([...east, ...west].map((agency) => write(agency, "10.00")));

  await open(page, `/runs/${id}?label=t`);
  await expect(rows(page)).toHaveCount(6);
  await expect(link(page, "Retry 5 failed subtasks")).toBeVisible();
  await search(page, "Search labels", "east");

  await link(page, "Retry 3 failed subtasks").click();
  await button(dialog(page), "Retry 3 subtasks").click();
  await expect(runResult(page)).toContainText('"total_cents": 3100');

  await link(page, "Failed 2").click();
  await link(page, "agency=west-1").click();
  await link(page, "Retry 1 failed subtask").click();
  await button(dialog(page), "Retry 1 subtask").click();
  await expect(runResult(page)).toContainText('"total_cents": 4100');

  await link(page, "Retry").click();
  await button(dialog(page), "Retry 1 subtask").click();
  await expect(runState(page)).toHaveText("Succeeded");
  await expect(runResult(page)).toContainText('"total_cents": 5100');
});

test("a stopped run is continued, a subtask skipped and another run again, each with its note", async ({
  page,
  server,
}) => {
  const { id } = await server.trigger(await server.job({ throttle: { per_second: 0.1 } }), { fail: [10] });
  await open(page, `/runs/${id}`);
  await expect(rows(page)).toHaveCount(20);
  await link(page, "#20").click();
  await link(drawer(page), "Cancel").click();
  await button(page, "Cancel subtask #20").click();
  await expect(drawer(page).locator(".pill")).toHaveText("Cancelled");
  await link(drawer(page), "Close").click();
  await link(page, "Stop").click();
  await button(page, "Stop the run").click();
  await expect(runState(page)).toHaveText("Stopped");

  await link(page, "Continue").click();
  await dialog(page)
    .getByRole("button", { name: /^Retry \d+ subtasks$/ })
    .click();
  await link(page, "Limits").click();
  await field(page, "Subtasks a second").clear();
  await button(page, "Apply").click();
  await expect(runResult(page)).toHaveText("200");

  await link(page, "#10").click();
  await link(drawer(page), "Skip").click();
  await button(page, "Skip subtask #10").click();
  await expect(field(page, "Reason")).toHaveAccessibleDescription(/say why/);
  await field(page, "Reason").fill("Settled by hand");
  await button(page, "Skip subtask #10").click();
  await expect(drawer(page)).toContainText("Settled by hand");
  await link(drawer(page), "Close").click();
  await expect(runState(page)).toHaveText("Succeeded");

  await link(page, "order=id_15").click();
  await expect(rows(page)).toHaveCount(1);
  await link(page, "#15").click();
  await link(drawer(page), "Run again").click();
  await field(page, "Reason").fill("A corrected file");
  await button(page, "Repeat subtask #15").click();
  await expect(drawer(page).locator(".attempt-head")).toHaveText([/Attempt 2Succeeded/, /Attempt 1Succeeded/]);
});

test("a failed run is marked as succeeded, and a rerun says how much it repeats", async ({ page, server }) => {
  const { id } = await server.finishedRun(await server.job(), { fail: [10] });
  await open(page, `/runs/${id}`);
  await fromMenu(page, "Mark as succeeded");
  await field(page, "Reason").fill("Checked with the bank");
  await field(page, "Result (optional)").fill("210");
  await button(page, "Mark as succeeded").click();
  await expect(runState(page)).toHaveText("Succeeded");
  await expect(runResult(page)).toHaveText("210");

  await link(page, "Rerun").click();
  await expect(dialog(page)).toContainText("repeats 19 subtasks");
  await button(page, "Start a new run").click();
  await expect(runResult(page)).toHaveText("200");
  expect(page.url()).not.toContain(id);
});

test("a live run shows what is staged, and what a long task reports", async ({ page, server }) => {
  const app = await server.application();
  const stopWorker = server.demoWorker(app.key);
  // Neither would end for a long time.
  const endless = [
    [{ params: { count: 50_000_000, labels: false } }, /0 subtasks, [\d,]+ staged/],
    [{ mode: "map", handler: "devices", params: { count: 4e9, per_subtask: 4e9 } }, /Task progress#1\d+%device \d+/],
  ] as const;
  for (const [config, shown] of endless) {
    await open(page, `/jobs/${app.name}/${await server.job(config, app.name)}`);
    await runNow(page);
    await expect(page.locator(".overview")).toContainText(shown);
    await link(page, "Stop").click();
    await button(page, "Stop the run").click();
    await expect(runState(page)).toHaveText("Stopped");
  }
  await stopWorker();
});
