import { request as forward } from "node:http";
import type { Page } from "@playwright/test";
import { listen } from "../support/listen";
import { CLIENT, SignOnProvider } from "../support/provider";
import { Server } from "../support/server";
import { button, expect, field, hydrated, link, signIn, test as base } from "../support/test";

const ROLES = "night-shift=operator@default;builders=developer@default/demo;platform=admin@*";
const optionsFor = ({ issuer }: SignOnProvider) => [
  ...["--oidc-issuer", issuer, "--oidc-client-id", CLIENT.id, "--oidc-client-secret", CLIENT.secret],
  ...["--oidc-role", ROLES],
];

const test = base.extend<object, { provider: SignOnProvider }>({
  signedIn: false,
  provider: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const provider = await SignOnProvider.listen();
      await use(provider);
      provider.close();
    },
    { scope: "worker" },
  ],
  server: [
    async ({ provider }, use) => {
      const server = await Server.start(optionsFor(provider));
      provider.start(server.url);
      await use(server);
      await server.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
});

// One server and one provider serve them all.
test.describe.configure({ mode: "default" });

interface User {
  admin: boolean;
  issuer: string | null;
  grants: { app: string | null; role: string }[];
}

async function goOnAs(page: Page, account: string) {
  await field(page, "Account").fill(account);
  await button(page, "Go on").click();
}

async function signOn(page: Page, account: string, address = "/") {
  await page.context().clearCookies();
  await page.goto(address);
  await link(page, "Use single sign-on").click();
  await goOnAs(page, account);
}

/** Follows a sign-on by hand as far as the provider's answer, and gives that unopened. */
async function callbackFor(page: Page, account: string, change: (request: URL) => void = () => undefined) {
  const step = async (url: URL | string) =>
    new URL((await page.request.get(String(url), { maxRedirects: 0 })).headers().location, String(url));
  const start = await page.request.get("/sign-on", { maxRedirects: 0 });
  const request = new URL(start.headers().location);
  change(request);
  return step(await step(`${String(await step(request))}?account=${account}`));
}

async function expectRefusal(page: Page, words: string) {
  await expect(page.getByRole("alert")).toContainText(words);
  expect((await page.context().cookies()).map((cookie) => cookie.name)).not.toContain("fanfold_session");
}

test("a deep link survives sign-on, and roles follow the groups", async ({ page, server, provider }) => {
  const name = server.name("mei");
  provider.accounts.set(name, { preferred_username: name.toUpperCase(), groups: ["night-shift", "builders", "x"] });
  await signOn(page, name, "/jobs?app=demo&q=orders");
  await hydrated(page);
  await expect(page).toHaveURL("/jobs?app=demo&q=orders");
  await expect(link(page, "orders")).toBeVisible();
  expect(await server.api<User>("GET", `/users/${name}`)).toMatchObject({
    admin: false,
    issuer: provider.issuer,
    grants: [
      { app: null, role: "operator" },
      { app: "demo", role: "developer" },
    ],
  });

  provider.accounts.set(name, { preferred_username: "renamed", groups: ["platform"] });
  await signOn(page, name);
  await hydrated(page);
  expect(await server.api<User>("GET", `/users/${name}`)).toMatchObject({ admin: true, grants: [] });
  const trail = await server.api<{ items: { action: string }[] }>("GET", `/audit?actor=${name}`);
  const actions = trail.items.map((entry) => entry.action).reverse();
  expect(actions.join(" ")).toBe("create grant grant sign_in change revoke revoke sign_in");
  expect(server.log).not.toContain(CLIENT.secret);
});

test("a namesake of a local user is another user, with no role", async ({ page, server, provider }) => {
  const name = `${server.name("boss")}.local`;
  await server.api("POST", "/users", { name, password: "the local password", admin: true });
  provider.accounts.set(name, { preferred_username: name });
  await signOn(page, name, "/jobs");
  await hydrated(page);
  await expect(link(page, "orders")).toBeHidden();
  expect(await server.api<User>("GET", `/users/${name}`)).toMatchObject({ admin: true, issuer: null });
  expect(await server.api<User>("GET", `/users/${name}-2`)).toMatchObject({ admin: false, grants: [] });

  await server.api("PATCH", `/users/${name}-2`, { disabled: true });
  await signOn(page, name);
  await expectRefusal(page, "your user is disabled");
});

test("after a refusal the password still leads to the deep link", async ({ page }) => {
  await signOn(page, "nobody", "/calendars");
  await expectRefusal(page, "the provider refused");
  await signIn(page);
  await expect(page).toHaveURL("/calendars");
  await hydrated(page);
});

test("a forged callback signs nobody in", async ({ page, provider }) => {
  provider.accounts.set("forger", { email: "forger@example.com", groups: ["platform"] });
  const afresh = () => page.context().clearCookies();
  const opens = async (callback: URL, words: string) => {
    await page.goto(String(callback));
    await expectRefusal(page, words);
  };

  const ofAnotherBrowser = await callbackFor(page, "forger");
  await afresh();
  await opens(ofAnotherBrowser, "did not begin in this browser");

  const own = await callbackFor(page, "forger");
  await opens(ofAnotherBrowser, "did not begin in this browser");
  ofAnotherBrowser.searchParams.set("state", own.searchParams.get("state") ?? "");
  await opens(ofAnotherBrowser, "did not confirm who you are");
  own.searchParams.set("code", "made-up");
  await opens(own, "did not confirm who you are");

  await afresh();
  const withAnotherNonce = await callbackFor(page, "forger", (request) => {
    request.searchParams.set("nonce", "another");
  });
  await opens(withAnotherNonce, "did not confirm who you are");

  await afresh();
  await page.goto(String(await callbackFor(page, "forger")));
  await hydrated(page);
  await expect(page.getByText("forger@example.com").first()).toBeAttached();
});

test("behind a prefix, one server begins and another finishes, once the provider is up", async ({ page }) => {
  const [provider, servers] = [await SignOnProvider.listen(), [] as Server[]];
  const proxy = await listen((request, response) => {
    const { port } = new URL(servers[request.url?.startsWith("/tools/sign-on?") ? 0 : 1].url);
    const { method, headers, url: path } = request;
    const passed = forward({ host: "127.0.0.1", port, method, headers, path }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    request.pipe(passed.on("error", () => response.destroy()));
  });
  const publicUrl = `${proxy.origin}/tools`;
  try {
    const options = [...optionsFor(provider), "--public-url", publicUrl];
    servers.push(...(await Promise.all([Server.start(options), Server.start(options)])));
    await page.goto(`${publicUrl}/jobs/demo/orders`);
    await link(page, "Use single sign-on").click();
    await expectRefusal(page, "not available just now");

    provider.start(publicUrl);
    provider.accounts.set("lin", { preferred_username: "lin", groups: ["night-shift"] });
    await link(page, "Use single sign-on").click();
    await goOnAs(page, "lin");
    await hydrated(page);
    await expect(page).toHaveURL(`${publicUrl}/jobs/demo/orders`);
    await expect(link(page, "Run now")).toBeVisible();
    await page.goto("about:blank");
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    proxy.close();
    provider.close();
  }
});
