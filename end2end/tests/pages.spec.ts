import { violations } from "../support/axe";
import { expect, fromMenu, hydrated, open, overflow, test } from "../support/test";
import { tour } from "../support/tour";

const LOOKS = [
  { locale: "en-US", timezoneId: "America/St_Johns", colorScheme: "light", viewport: { width: 1440, height: 900 } },
  { locale: "zh-CN", timezoneId: "Asia/Shanghai", colorScheme: "dark", viewport: { width: 390, height: 800 } },
] as const;

for (const look of LOOKS) {
  test.describe(`in ${look.locale}, ${look.timezoneId}, ${look.colorScheme}, ${look.viewport.width} px wide`, () => {
    test.use(look);

    test("every page loads without a complaint, passes axe and fits the screen", async ({ page, server }) => {
      test.slow();
      for (const address of Object.values(await tour(server))) {
        await open(page, address);
        await expect(page.locator("html")).toHaveAttribute("lang", look.locale.replace("-US", ""));
        await expect(page.locator(".failure"), address).toHaveCount(0);
        expect.soft(await violations(page), address).toEqual([]);
        expect.soft(await overflow(page.locator("html")), address).toBeLessThanOrEqual(0);
      }
      await page.goto("/sign-in");
      expect(await violations(page)).toEqual([]);
    });
  });
}

test("links lead through all pages and back, without a page load or a complaint", async ({ page, server }) => {
  const addresses = Object.values(await tour(server));
  await open(page, "/runs");
  let pageLoads = 0;
  page.on("load", () => pageLoads++);
  const follow = (href: string) => {
    const anchor = Object.assign(document.createElement("a"), { href });
    document.body.append(anchor);
    anchor.click();
    anchor.remove();
  };
  for (const stride of [1, addresses.length - 1]) {
    for (let step = 1; step <= addresses.length; step++) {
      const address = addresses[(step * stride) % addresses.length];
      await page.evaluate(follow, address);
      await expect(page).toHaveURL(address);
      await expect(page.locator("h1")).toBeVisible();
      // The way back leaves each page while it is still loading.
      if (stride === 1) await expect(page.locator(".loading, .failure")).toHaveCount(0);
    }
  }
  expect(pageLoads).toBe(0);
});

test("the chosen language and theme outlast the page", async ({ page }) => {
  await open(page, "/jobs?q=tree");
  await fromMenu(page, "Dark", "admin");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(14, 17, 23)");
  await hydrated(page);
  await fromMenu(page, "简体中文", "admin");
  await expect(page.locator("h1")).toHaveText("任务");
  await expect(page).toHaveURL("/jobs?q=tree");
  await expect(page).toHaveTitle("任务 · Fanfold");
});

test("pages complete while other requests for them are aborted", async ({ context, page, server }) => {
  const { id } = await server.finishedRun("orders");
  const [{ name, value }] = (await context.cookies()).filter((cookie) => cookie.name === "fanfold_session");
  const addresses = [
    "/runs",
    `/runs/${id}?subtask=${id}-1`,
    "/jobs/demo/orders/edit",
    "/logs?q=id_1",
    "/applications/demo",
  ];
  const client = async (first: number) => {
    for (let number = first; number < first + 10; number++) {
      const signal = number % 10 === (first / 10) % 10 ? AbortSignal.timeout(5) : undefined;
      const reply = fetch(server.url + addresses[number % addresses.length], {
        headers: { cookie: `${name}=${value}` },
        signal,
      });
      const html = reply.then((it) => it.text());
      if (signal) await html.catch(() => "");
      else expect(await html).toMatch(/<h1>.*<\/html>/s);
    }
  };
  await Promise.all(Array.from({ length: 20 }, (_, index) => client(index * 10)));
  await open(page, "/runs");
});

test("assets are compressed and cached for good", async ({ page }) => {
  const style = page.waitForResponse(/\/assets\/fanfold-[0-9a-f]{16}\.css$/);
  await page.goto("/runs");
  expect((await style).headers()).toMatchObject({
    "content-encoding": "gzip",
    "cache-control": "public, max-age=31536000, immutable",
  });
});
