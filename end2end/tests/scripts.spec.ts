import { listen } from "../support/listen";
import { button, expect, field, fromMenu, link, open, rows, runNow, runResult, runState, test } from "../support/test";

const MAP_REDUCE = `import json, os, sys
task = os.environ["FANFOLD_TASK"]
if task == "root":
\twith open(os.environ["FANFOLD_MAP"], "w") as file:
\t\tfor i in range(1, 6):
\t\t\tprint(json.dumps({"payload": i, "labels": {"customer": f"CUS{i}"}}), file=file)
\tsys.exit()
if task == "reduce":
\tresult = sum(json.loads(line)["result"] for line in sys.stdin)
else:
\tresult = json.load(sys.stdin) ** 2
\tprint("WARN </textarea> squared to", result)
open(os.environ["FANFOLD_RESULT"], "w").write(json.dumps(result))`;

test("a Python MapReduce typed into the browser runs with labels and reduce", async ({ page, server }) => {
  const app = await server.application();
  await open(page, `/jobs/new?app=${app.name}`);
  await field(page, "Name").fill(server.name("squares"));
  await field(page, "A script").check();
  await field(page, "MapReduce").check();
  await field(page, "Interpreter").fill("python3");
  const editor = field(page, "Script");
  await editor.clear();
  const keys: Partial<Record<string, string>> = { "\t": "Tab", "\n": "Enter" };
  for (const piece of MAP_REDUCE.split(/([\t\n])/).filter(Boolean)) {
    const key = keys[piece];
    await (key ? page.keyboard.press(key) : page.keyboard.insertText(piece));
  }
  await button(page, "Create job").click();
  await expect(page.getByText("fanfold worker --allow-scripts")).toBeVisible();

  await runNow(page);
  await expect(runState(page)).toHaveText("Queued");
  await expect(page.getByText("fanfold worker --allow-scripts")).toBeVisible();
  server.worker(["--server", server.url, "--key", app.key, "--allow-scripts"]);
  await expect(runState(page)).toHaveText("Succeeded");
  await expect(runResult(page)).toHaveText("55");
  await expect(rows(page)).toHaveCount(5);
  await expect(rows(page).filter({ hasText: "CUS4" })).toContainText("16");
  await link(page, "Input and result").click();
  await expect(page.locator(".work .code")).toHaveText(MAP_REDUCE);

  await link(page, "version 1").click();
  await link(page, "Edit").click();
  await expect(editor).toBeVisible();
  await page.reload();
  await expect(editor).toHaveValue(MAP_REDUCE.replaceAll("\t", "    "));
});

test("the editor follows with templates, keeps what was written, and lets the keyboard go", async ({ page }) => {
  await open(page, "/jobs/new?app=demo");
  await field(page, "A script").check();
  const editor = field(page, "Script");
  await expect(editor).toHaveValue(/^set -euo pipefail/);
  await button(page, "Python").click();
  await field(page, "MapReduce").check();
  await expect(editor).toHaveValue(/^import json[^]*"reduce"/);

  await button(page, "Python").press("Tab");
  await expect(editor).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(field(page, "Parameters")).toBeFocused();

  await editor.fill("户\nb");
  await editor.press("ControlOrMeta+a");
  await editor.press("Tab");
  await expect(editor).toHaveValue("    户\n    b");
  await editor.press("Escape");
  await editor.press("Tab");
  await expect(field(page, "Parameters")).toBeFocused();

  await field(page, "Broadcast").check();
  await expect(field(page, "Run it after the shares, as reduce")).toBeVisible();
  page.once("dialog", (question) => void question.dismiss());
  await button(page, "bash").click();
  await expect(editor).toHaveValue("    户\n    b");
});

test("a secret header is sent, kept by an edit, never shown, and asked for in a copy", async ({ page, server }) => {
  const tokens: unknown[] = [];
  const { origin, close } = await listen((request, response) => {
    tokens.push(request.headers["x-token"]);
    response.end('{"code":0}');
  });
  const app = await server.application();
  server.worker(["--server", server.url, "--key", app.key, "--allow-http", origin]);

  await open(page, `/jobs/new?app=${app.name}`);
  await field(page, "Name").fill(server.name("call"));
  await field(page, "An HTTP call").check();
  await field(page, "URL").fill(`${origin}/settle`);
  await field(page, "Secret headers").fill("X-Token: very-private");
  await button(page, "Create job").click();
  await expect(page.locator(".work .code")).toHaveText(`GET ${origin}/settle X-Token: ********`);

  await link(page, "Edit").click();
  await expect(field(page, "Secret headers")).toHaveValue("X-Token: ********");
  expect(await (await page.request.get(page.url())).text()).not.toContain("very-private");
  await field(page, "Method").selectOption("POST");
  await button(page, "Save job").click();
  await runNow(page);
  await expect(runState(page)).toHaveText("Succeeded");
  expect(tokens).toEqual(["very-private"]);

  await link(page, "version 2").click();
  await fromMenu(page, "Copy");
  await button(page, "Create job").click();
  await expect(field(page, "Secret headers")).toHaveAccessibleDescription(/type the secret value of X-Token/);
  close();
});
