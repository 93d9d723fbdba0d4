import { writeFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import type { Run, Server } from "../support/server";
import {
  button,
  dialog,
  downloaded,
  drawer,
  expect,
  field,
  link,
  open,
  overflow,
  rows,
  runState,
  search,
  test,
} from "../support/test";

const groups = (page: Page) => page.locator(".causes li");
const lines = (page: Page) => page.locator(".tail li");
const tab = (page: Page, name: string) => page.locator(".tabs").getByRole("link", { name });

/** The first interaction. */
async function openFromHome(page: Page, { id }: Run) {
  await open(page, "/");
  await page.locator(`main a[href^="/runs/${id}"]:visible`).first().click();
  await expect(page.locator(".byline")).toContainText(id);
}

/** A script job on a worker of its own, whose root maps `labels` and whose subtasks run `body`. */
async function scripted(server: Server, labels: object[], body: string) {
  const app = await server.application();
  server.worker(["--server", server.url, "--key", app.key, "--allow-scripts", "--slots", "4"]);
  const map = labels.map((labels, index) => JSON.stringify({ payload: index + 1, labels })).join("\n");
  const source = `if [ "$FANFOLD_TASK" = root ]; then cat > "$FANFOLD_MAP" <<'END'\n${map}\nEND\nexit; fi\nn=$(cat)\n${body}`;
  const job = await server.job({ mode: "map", handler: undefined, script: { interpreter: "bash", source } }, app.name);
  return server.trigger(job, undefined, app.name);
}

const ended = (server: Server, { id }: Run) => server.api<Run>("GET", `/runs/${id}?wait=100s`);

/** Twelve transfers. Five of the east fail until `mended` exists, and two others always. */
async function transfers(server: Server, mended: string) {
  const labels = Array.from({ length: 12 }, (_, index) => ({ region: index < 5 ? "east" : "west" }));
  const body = `if [ $n -le 5 ] && [ ! -e "${mended}" ]; then echo "no answer for transfer T$n in $((n * 7)) s"; exit 1; fi
if [ $n -ge 11 ]; then echo "account 6222$n is frozen"; exit 1; fi`;
  return ended(server, await scripted(server, labels, body));
}

test("why did they fail? The causes lead the page, and one is retried and the other skipped", async ({
  page,
  server,
}) => {
  const mended = test.info().outputPath("mended");
  await openFromHome(page, await transfers(server, mended));
  await expect(groups(page)).toHaveText([
    /^5.*no answer for transfer <\*> in <\*> s.*region=east 100%.*Sample #1.*T1 in 7 s/,
    /^2.*account <\*> is frozen/,
  ]);
  await writeFile(mended, "");
  await link(groups(page).first(), "Retry group").click();
  await button(dialog(page), "Retry 5 subtasks").click();
  await expect(link(page, "Succeeded 10")).toBeVisible();
  await expect(runState(page)).toHaveText("Failed");

  await link(page, "List group").click();
  await expect(rows(page)).toHaveText([/#11/, /#12/]);
  await link(page, "Skip group").click();
  await button(dialog(page), "Skip 2 subtasks").click();
  await expect(field(page, "Reason")).toHaveAccessibleDescription(/say why/);
  await field(page, "Reason").fill("Closed by the bank");
  await button(dialog(page), "Skip 2 subtasks").click();
  await expect(runState(page)).toHaveText("Succeeded");
  await expect(page.locator(".notes")).toContainText(/Skipped2 subtasks.*Closed by the bank/);
  await expect(groups(page)).toHaveCount(0);
});

test("a group that has grown since it was counted is not skipped until it is confirmed again", async ({
  page,
  server,
}) => {
  const gate = test.info().outputPath("gate");
  const run = await scripted(server, [{}, {}], `while [ $n = 2 ] && [ ! -e "${gate}" ]; do sleep 0.1; done; exit 1`);
  await open(page, `/runs/${run.id}`);
  await link(page, "Skip group").click();
  await field(page, "Reason").fill("Paid by hand");
  await writeFile(gate, "");
  await ended(server, run);
  await button(dialog(page), "Skip 1 subtask").click();
  await expect(dialog(page).getByRole("alert")).toContainText("now has 2 failed subtasks");
  await button(dialog(page), "Skip 2 subtasks").click();
  await expect(runState(page)).toHaveText("Succeeded");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 800 } });

  test("a group is retried with the keyboard alone", async ({ page, server }) => {
    const mended = test.info().outputPath("mended");
    const { id } = await transfers(server, mended);
    await writeFile(mended, "");
    await open(page, `/runs/${id}`);
    const tabTo = async (target: Locator) => {
      await expect(target).toBeInViewport({ ratio: 1 });
      for (let tabs = 0; tabs < 50 && !(await target.evaluate((it) => it.matches(":focus"))); tabs++) {
        await page.keyboard.press("Tab");
      }
      await expect(target).toBeFocused();
      await page.keyboard.press("Enter");
    };
    await tabTo(link(groups(page).first(), "Retry group"));
    await tabTo(button(dialog(page), "Retry 5 subtasks"));
    await expect(link(page, "Succeeded 10")).toBeVisible();
    expect(await overflow(page.locator("html"))).toBeLessThanOrEqual(0);
  });
});

test("why is it not starting? It names the date that it waits for, and links to that run", async ({ page, server }) => {
  const job = await server.job({ wait_for_previous_date: true, params: { fail: [1] } });
  const trigger = (business_date: string) => server.api<Run>("POST", `/apps/demo/jobs/${job}/runs`, { business_date });
  const earlier = await ended(server, await trigger("2025-03-19"));
  await openFromHome(page, await trigger("2025-03-20"));
  await expect(page.locator(".notice")).toContainText("The business date 2025-03-19 has not succeeded.");
  await link(page, "See that run").click();
  await expect(page.locator(".byline")).toContainText(earlier.id);
  await expect(groups(page)).toContainText("divide by zero");
});

test("when will it end, and why is it slow? It shows the rate, the durations and the straggler", async ({
  page,
  server,
}) => {
  const gate = test.info().outputPath("gate");
  const labels = Array.from({ length: 5 }, (_, index) => ({ customer: `CUS${index + 1}` }));
  const run = await scripted(server, labels, `while [ $n = 3 ] && [ ! -e "${gate}" ]; do sleep 0.1; done`);
  await openFromHome(page, run);
  await expect(page.locator(".forecast")).toHaveText(/ an? (second|minute|hour) · .+ left$/);
  await tab(page, "Speed").click();
  const part = (name: string) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
  await expect(page.locator(".paces")).toContainText(/Time left.*Rate.*Attempts counted4$/);
  await expect(part("Still running").locator("tbody tr")).toHaveText([/#3.*CUS3/]);
  await expect(part("Durations of subtasks").locator("li").first()).toContainText(/Attempts: \d/);
  await expect(part("Throughput of each worker").locator("li").first()).toContainText(/\d\/s$/);

  await writeFile(gate, "");
  await expect(part("Still running")).toHaveCount(0);
  await expect(part("Slowest").locator("tbody tr")).toHaveCount(5);
  await link(part("Slowest"), "#3").click();
  await expect(drawer(page)).toContainText("customer=CUS3");
});

test("what is it doing now? The tail follows, pauses when scrolled, filters and downloads", async ({
  page,
  server,
}) => {
  const gate = (number: number) => test.info().outputPath(`gate-${number}`);
  const pass = (number: number) => `until [ -e "${gate(number)}" ]; do sleep 0.1; done`;
  const body = `seq -f "step %g" 150; ${pass(1)}; echo "WARN the bank is slow"; ${pass(2)}; echo finished`;
  const run = await scripted(server, [{}], body);
  await openFromHome(page, run);
  await tab(page, "Logs").click();
  await expect(lines(page).last()).toContainText("step 150");
  await writeFile(gate(1), "");
  await expect(lines(page).last()).toContainText("the bank is slow");

  await page.locator(".tail").press("PageUp");
  const follow = button(page, "Paused. Follow the log");
  await expect(follow).toBeVisible();
  await writeFile(gate(2), "");
  await expect(runState(page)).toHaveText("Succeeded");
  await expect(lines(page).last()).toContainText("the bank is slow");
  await follow.click();
  await expect(lines(page).last()).toContainText("finished");
  await expect(lines(page).last()).toBeInViewport();

  await link(page, "Earlier lines").click();
  await expect(lines(page)).toHaveCount(52);
  const whole = await downloaded(page, () => link(page, "Download").click());
  expect(whole.text.trimEnd().split("\n")).toHaveLength(152);
  await field(page, "Level").selectOption("WARN");
  await expect(lines(page)).toHaveText([/the bank is slow/]);
  expect((await downloaded(page, () => link(page, "Download").click())).text).toMatch(
    /^\S+ WARN {2}#1\/1 .*the bank is slow\n$/,
  );
  await link(page, "Surrounding lines").click();
  await expect(dialog(page).locator("li").last()).toContainText("finished");
});

test("a stack trace is folded, and the tail holds still while it is open", async ({ page, server }) => {
  // The handler refuses the parameter, and logs its name.
  const { id } = await server.finishedRun(await server.job(), { "closed\n\tat Bank.pay\n\tat Job.run": 1 });
  await open(page, `/runs/${id}?tab=logs`);
  await expect(lines(page)).not.toContainText("Job.run", { useInnerText: true });
  await lines(page).getByText("5 lines").click();
  await expect(lines(page)).toContainText("Job.run", { useInnerText: true });
  await expect(button(page, "Paused. Follow the log")).toBeVisible();
});

test("what do I hand to the business? The filtered subtasks, with a column for each label", async ({
  page,
  server,
}) => {
  const labels = [
    { 户名: "张三", account: "6222020200112233445" },
    { 户名: "李四", account: "1" },
    { 户名: "张三丰", note: "=1+1" },
  ];
  await openFromHome(page, await ended(server, await scripted(server, labels, "exit 1")));
  await search(page, "Search labels", "张三");
  await expect(rows(page)).toHaveCount(2);
  const { name, text } = await downloaded(page, () => link(page, "Export CSV").click());
  expect(name).toMatch(/^job-\d+-\d{4}-\d\d-\d\d-subtasks\.csv$/);
  expect(text.split("\r\n").map((line) => line.split(",").slice(0, 6).join(" "))).toEqual([
    '\ufeff"number" "name" "state" "account" "note" "户名"',
    '1 "subtask" "failed" "6222020200112233445\t" "" "张三"',
    `3 "subtask" "failed" "" "'=1+1" "张三丰"`,
    "",
  ]);
});

test("a row that moves takes its link along, and nothing moves while the pointer aims", async ({ page, server }) => {
  const gate = test.info().outputPath("gate");
  const run = await scripted(
    server,
    [{}, {}, {}],
    `[ $n != 3 ] || { until [ -e "${gate}" ]; do sleep 0.1; done; exit 1; }`,
  );
  await page.clock.install();
  await open(page, `/runs/${run.id}`);
  await expect(rows(page)).toHaveText([/Succeeded#1/, /Succeeded#2/, /Running#3/]);
  const aimedAt = await link(page, "#2").elementHandle();

  // The pointer has just moved for as long as the clock stands still.
  await page.clock.setFixedTime(Date.now());
  await link(page, "#2").hover();
  const update = page.waitForResponse(async (it) => it.url().endsWith("/fn/panel") && /status 1/.test(await it.text()));
  await writeFile(gate, "");
  await Promise.all([ended(server, run), update]);
  await expect(rows(page)).toHaveText([/#1/, /#2/, /Running#3/]);

  await page.mouse.move(0, 0);
  await expect(rows(page)).toHaveText([/Failed#3/, /#1/, /#2/]);
  expect(await aimedAt?.textContent()).toBe("#2");
});

test("the times of a run that has ended go on ageing", async ({ page, server }) => {
  const { id } = await server.finishedRun(await server.job());
  await page.clock.install();
  await open(page, `/runs/${id}`);
  await page.clock.fastForward("30:00");
  await expect(page.locator(".byline time")).toHaveText(/^3\d min ago$/);
});
