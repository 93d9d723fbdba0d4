import { dialog, drawer, expect, link, open, runState, search, test } from "../support/test";

test("a log opened before its first line fills live, by attempt, and outlives the worker", async ({ page, server }) => {
  const app = await server.application();
  const job = await server.job({ retries: 1, backoff: { initial: "10ms" } }, app.name);
  const { id } = await server.trigger(job, { count: 1, fail: [1] }, app.name);
  await open(page, `/runs/${id}?tab=logs`);
  await expect(page.getByText("No log lines yet")).toBeVisible();
  await expect(link(page, "See the workers")).toBeVisible();

  const stopWorker = server.demoWorker(app.key);
  const lines = ["settling order id_1", "divide by zero"];
  await expect(page.locator(".log li")).toContainText([...lines, ...lines]);
  await expect(runState(page)).toHaveText("Failed");
  await stopWorker();

  await open(page, `/runs/${id}?subtask=${id}-1`);
  for (const attempt of ["Attempt 1", "Attempt 2"]) {
    await expect(drawer(page).locator(".attempt", { hasText: attempt }).locator(".log li")).toContainText(lines);
  }
});

test("one error among 200,000 lines is found with its surroundings and its subtask", async ({ page, server }) => {
  const { id } = await server.finishedRun(await server.job(), { count: 200_000, fail: [150_000] });
  await open(page, `/runs/${id}?tab=logs`);
  await expect(page.locator(".log li")).toHaveCount(100);
  await search(page, "Search log lines", "error ZERO");
  await expect(page.locator(".log mark")).toHaveText(["zero"]);
  await link(page, "Surrounding lines").click();
  await expect(dialog(page).locator("li")).toHaveCount(51);
  await expect(dialog(page).locator("[aria-current]")).toBeInViewport();
  await link(dialog(page).locator("[aria-current]"), "#150000").click();
  await expect(drawer(page)).toContainText("order=id_150000");
});

test("a line that was too long is folded, and counted as cut", async ({ page, server }) => {
  // The handler refuses the parameter, and logs its name.
  const { id } = await server.finishedRun(await server.job(), { ["长".repeat(300_000)]: 1 });
  await open(page, `/runs/${id}?tab=logs`);
  await expect(page.getByText("1 line was too long and lost its end.")).toBeVisible();
  const line = page.locator(".log details");
  expect((await line.innerText()).length).toBeLessThan(300);
  await line.locator("summary").click();
  expect(await line.innerText()).toMatch(/长… \[cut \d+ bytes\]$/);
});
