import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PASSWORD } from "../support/server";
import {
  button,
  dialog,
  drawer,
  expect,
  field,
  fromMenu,
  hydrated,
  link,
  open,
  rows,
  signIn,
  signInInANewTab,
  test,
} from "../support/test";

const BACKEND = join(import.meta.dirname, "../../app/src/backend");
const PROBE = '</textarea></script><b id="probe">x</b>';

test.describe("without a session", () => {
  test.use({ signedIn: false });

  test("every server function, the stream and every page refuses", async ({ request }) => {
    const source = readdirSync(BACKEND)
      .map((file) => readFileSync(join(BACKEND, file), "utf8"))
      .join("");
    const functions = [...source.matchAll(/endpoint = "(\w+)"/g)].map(([, name]) => `/fn/${name}`);
    expect(functions).toHaveLength(source.split("#[server").length - 1);
    for (const address of functions) expect((await request.post(address, { data: {} })).status(), address).toBe(401);
    expect((await request.get("/live")).status()).toBe(401);
    for (const address of ["/runs", "/jobs/demo/orders", "/assets/a/b"]) {
      for (const method of ["GET", "POST"]) {
        const reply = await request.fetch(address, { method, maxRedirects: 0 });
        expect(reply.headers().location).toBe(`/sign-in?next=${encodeURIComponent(address)}`);
      }
    }
  });

  test("signing in comes back to the page, and signing out ends the session", async ({ page, context }) => {
    await page.goto("/jobs?q=orders");
    await signIn(page, "not the password");
    await expect(page.getByRole("alert")).toBeVisible();
    await signIn(page);
    await expect(page).toHaveURL("/jobs?q=orders");
    const [session] = (await context.cookies()).filter(({ name }) => name === "fanfold_session");
    expect(session).toMatchObject({ httpOnly: true, sameSite: "Lax", secure: false });

    await hydrated(page);
    await fromMenu(page, "Sign out", "admin");
    await expect(page).toHaveURL("/sign-in");
    await context.addCookies([session]);
    expect((await page.request.get("/live")).status()).toBe(401);
  });

  test("the return address is local, and the cookie is Secure behind https", async ({ request }) => {
    const [form, headers] = [{ user: "admin", password: PASSWORD }, { "x-forwarded-proto": "https" }];
    const reply = await request.post("/sign-in?next=//other.example/x", { form, headers, maxRedirects: 0 });
    expect(reply.headers().location).toBe("/other.example/x");
    expect(reply.headers()["set-cookie"]).toContain("; Secure");
  });
});

test("the password is changed, and changed back", async ({ page }) => {
  await open(page, "/runs");
  for (const [current, next] of [
    [PASSWORD, "another good password"],
    ["another good password", PASSWORD],
  ]) {
    await fromMenu(page, "Change password", "admin");
    await field(page, "Current password").fill(next);
    await field(page, "New password").fill(next);
    await field(page, "New password again").fill(next);
    await button(page, "Change password").click();
    await expect(field(page, "Current password")).toHaveAccessibleDescription(/not the current password/);
    await field(page, "Current password").fill(current);
    await button(page, "Change password").click();
    await expect(dialog(page)).toContainText("The password is changed.");
    await link(page, "Done").click();
  }
});

test("a form from another origin, a GET and an oversized form change nothing", async ({ page, server }) => {
  const job = await server.job();
  const form = { command: "trigger", on: `demo/${job}` };
  const elsewhere: Record<string, string>[] = [
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
  ];
  for (const headers of elsewhere) {
    expect((await page.request.post("/jobs", { form, headers })).status()).toBe(403);
    expect((await page.request.post("/fn/submit", { data: { form: Object.entries(form) }, headers })).status()).toBe(
      403,
    );
  }
  await page.request.get("/jobs", { params: { ...form, do: "trigger" } });
  expect((await page.request.get("/fn/submit", { params: form })).status()).toBe(405);
  expect((await page.request.post("/jobs", { form: { ...form, params: "x".repeat(4 * 1024 * 1024) } })).status()).toBe(
    413,
  );
  expect(await server.runsOf(job)).toEqual([]);

  await page.request.post("/jobs", { form, headers: { origin: server.url } });
  expect(await server.runsOf(job)).toHaveLength(1);
});

test("markup in a name, label, parameter, result and log line shows as text", async ({ page, server }) => {
  const app = await server.application();
  server.demoWorker(app.key, "--name", PROBE);
  const config = { mode: "sharded", handler: "interest", shards: `0=${PROBE}`, description: PROBE, params: PROBE };
  const job = await server.job(config, app.name);
  const sharded = await server.finishedRun(job, undefined, app.name);
  const refused = await server.finishedRun(await server.job(), { [PROBE]: 1 });
  await open(page, `/runs/${refused.id}`);
  await fromMenu(page, "Mark as succeeded");
  await field(page, "Reason").fill(PROBE);
  await field(page, "Result (optional)").fill(PROBE);
  await button(page, "Mark as succeeded").click();
  await expect(page.locator(".result")).toContainText("probe");

  const escaped = JSON.stringify(PROBE);
  const shown = [
    [`/runs/${refused.id}`, page.locator(".result"), escaped],
    [`/logs?q=${encodeURIComponent("</script><b")}`, page.locator(".log mark").first(), "</script><b"],
    [`/runs/${sharded.id}`, rows(page).locator(".chips"), PROBE],
    [`/runs/${sharded.id}?subtask=${sharded.id}-1`, drawer(page).locator(".attempt-head"), PROBE],
    [`/applications/${app.name}`, page.locator("h3"), PROBE],
    [`/jobs/${app.name}/${job}/edit`, page.locator("textarea[name=params]"), escaped],
    [`/jobs/demo/${encodeURIComponent(PROBE)}/edit`, page.locator(".heading"), PROBE],
  ] as const;
  for (const [address, place, text] of shown) {
    await open(page, address);
    await expect(place).toContainText(text);
    await expect(page.locator("#probe")).toHaveCount(0);
  }
  await open(page, `/runs/${sharded.id}`);
  await rows(page).locator(".chip", { hasText: PROBE }).click();
  await expect(link(page, "Clear the filters")).toHaveCount(0);
  await expect(page.locator(".chosen")).toContainText(PROBE);
});

test("a session that ends loses nothing that was typed", async ({ page, server }) => {
  const job = server.name("typed");
  await open(page, "/jobs/new?app=demo");
  await field(page, "Name").fill(job);
  await button(page, "tree").click();
  await page.request.post("/runs", { form: { command: "sign_out" } });
  await expect(page.getByText("Live updates have stopped")).toBeVisible();
  await button(page, "Create job").click();

  await signInInANewTab(page);
  await button(page, "Create job").click();
  await expect(page.locator("h1")).toHaveText(job);
  await expect(page.getByText("Live updates have stopped")).toHaveCount(0);
});
