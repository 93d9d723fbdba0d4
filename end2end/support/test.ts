import { readFile } from "node:fs/promises";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { PASSWORD, Server } from "./server";

export { expect };

// A refused form or a missing page is an answer, which Chromium logs all the same.
const REFUSAL = /^Failed to load resource: the server responded with a status of 4\d\d/;

interface OfTest {
  /** The server that the page is on. */
  visited: Server;
  /** For this test alone, in place of the shared demo: an empty server, or the demo that keeps making runs. */
  ownServer: "server" | "demo" | undefined;
  signedIn: boolean;
  expectedComplaints: RegExp[];
}

export const test = base.extend<OfTest, { server: Server; serverOptions: string }>({
  serverOptions: ["", { option: true, scope: "worker" }],
  server: [
    async ({ serverOptions }, use) => {
      const server = await Server.start(serverOptions.split(" ").filter(Boolean));
      await use(server);
      await server.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  ownServer: [undefined, { option: true }],
  visited: [
    async ({ server, ownServer }, use) => {
      const own = ownServer && (await Server.start([], [ownServer]));
      await use(own ?? server);
      await own?.stop();
    },
    { timeout: 120_000 },
  ],
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  expectedComplaints: ({}, use) => use([REFUSAL]),
  baseURL: ({ visited }, use) => use(visited.url),
  signedIn: [true, { option: true }],
  // Every test also fails on a complaint of the browser, and on a panic in the console's server side.
  page: async ({ page, visited, signedIn, expectedComplaints }, use) => {
    const complaints: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      const complains = ["error", "warning"].includes(message.type());
      if (complains && !expectedComplaints.some((it) => it.test(message.text())))
        complaints.push(`${page.url()}: ${message.text()}`);
    });
    if (signedIn) await page.request.post("/sign-in", { form: { user: "admin", password: PASSWORD }, maxRedirects: 0 });
    await use(page);
    expect(complaints).toEqual([]);
    expect(visited.log).not.toMatch(/panicked at (?!crates\/demo)/);
  },
});

export const hydrated = (page: Page) => page.locator("body[data-hydrated]").waitFor();

export async function open(page: Page, address: string) {
  await page.goto(address);
  await hydrated(page);
}

type Scope = Page | Locator;
export const field = (scope: Scope, label: string) => scope.getByLabel(label, { exact: true });
export const link = (scope: Scope, name: string) => scope.getByRole("link", { name, exact: true });
export const button = (scope: Scope, name: string) => scope.getByRole("button", { name, exact: true });
export const dialog = (page: Page) => page.locator("dialog.dialog");
export const drawer = (page: Page) => page.locator("dialog.drawer");
export const rows = (page: Page) => page.locator("tbody tr");
export const runState = (page: Page) => page.locator(".heading .pill");
export const runResult = (page: Page) => page.locator(".result");

export async function signIn(page: Page, password = PASSWORD, user = "admin") {
  await field(page, "User name").fill(user);
  await field(page, "Password").fill(password);
  await button(page, "Sign in").click();
}

/** From the notice of a session that has ended. */
export async function signInInANewTab(page: Page) {
  const [tab] = await Promise.all([page.context().waitForEvent("page"), link(page, "Sign in in a new tab").click()]);
  await signIn(tab);
  await hydrated(tab);
  await tab.close();
}

export async function downloaded(page: Page, click: () => Promise<void>) {
  const [file] = await Promise.all([page.waitForEvent("download"), click()]);
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
}

/** By how many pixels it scrolls sideways. */
export const overflow = (scrolled: Locator) => scrolled.evaluate((it) => it.scrollWidth - it.clientWidth);

export async function search(page: Page, label: string, words: string) {
  await field(page, label).fill(words);
  await field(page, label).press("Enter");
}

export async function fromMenu(page: Page, item: string, menu = "More") {
  await page.locator("summary", { hasText: menu }).click();
  await page.locator(".menu-items").getByText(item, { exact: true }).click();
}

export async function runNow(page: Page, params?: object) {
  await link(page, "Run now").click();
  if (params) await field(dialog(page), "Parameters").fill(JSON.stringify(params));
  await button(dialog(page), "Run").click();
}
