import { button, downloaded, expect, field, fromMenu, link, open, test } from "../support/test";

test("an export is edited, its difference is seen, and it is imported", async ({ page, server }) => {
  const { name: app } = await server.application();
  const job = await server.job({ handler: "orders", params: { count: 20 } }, app);
  await open(page, "/jobs");
  await fromMenu(page, "Import and export", "Settings");
  await expect(page.getByRole("heading", { name: "Import and export" })).toBeVisible();
  await field(page, "Application").selectOption(app);
  await expect(link(page, "Export as YAML")).toHaveAttribute("href", new RegExp(`app=${app}$`));
  const { name, text: exported } = await downloaded(page, () => link(page, "Export as YAML").click());
  expect(name).toBe(`${app}.yaml`);
  expect(exported).toContain("count: 20");

  await field(page, "Paste YAML").fill(exported.replace("handler:", "handlr:"));
  await button(page, "Show the difference").click();
  await expect(page.getByRole("alert")).toContainText(/line \d+: handlr: unknown field. Did you mean “handler”/i);
  await expect(page.locator(".difference .removed")).toContainText("handlr: orders");

  const probe = '<b id="probe">x</b>';
  const edited = `${exported.replace("count: 20", "count: 30")}      added: {handler: tree, description: '${probe}'}\n`;
  await field(page, "Paste YAML").fill(edited);
  await button(page, "Show the difference").click();
  await expect(page.locator(".import-result").getByRole("status")).toContainText("1 to create, 1 to change");
  await expect(page.locator(".difference .removed")).toContainText("count: 20");
  await expect(page.locator("#probe")).toHaveCount(0);

  // Only what has been seen is applied.
  await server.job({ handler: "orders", params: { count: 25 } }, app, job);
  await button(page, "Apply these changes").click();
  await expect(page.getByRole("alert")).toContainText("has changed since the difference was shown");

  await field(page, "Paste YAML").fill("");
  await field(page, "Or choose a file").setInputFiles({ name: "a.yaml", mimeType: "", buffer: Buffer.from(edited) });
  await button(page, "Show the difference").click();
  await expect(page.locator(".difference .removed")).toContainText("count: 25");
  await button(page, "Apply these changes").click();
  await expect(page.locator(".import-result").getByRole("status")).toContainText("Imported: 1 created, 1 changed");
  await link(page, `${app}/${job}`).click();
  await expect(page.getByRole("heading", { name: job })).toBeVisible();

  const { text: one } = await downloaded(page, () => fromMenu(page, "Export as YAML"));
  expect(one).toContain("count: 30");
  expect(one).not.toContain("added");
});
