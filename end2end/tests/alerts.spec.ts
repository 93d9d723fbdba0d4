import { createHmac } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "../support/listen";
import { Server } from "../support/server";
import {
  test as base,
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
} from "../support/test";

const SECRET = "secret of the browser tests";

interface Message {
  test: boolean;
  alerts: { url: string }[];
}

const webhook = { origin: "", isDown: false, messages: [] as Message[] };

async function receive(request: IncomingMessage, response: ServerResponse) {
  const body = await text(request);
  const signature = createHmac("sha256", SECRET).update(`${String(request.headers["fanfold-timestamp"])}.${body}`);
  if (request.headers["fanfold-signature"] !== `sha256=${signature.digest("hex")}`)
    return response.writeHead(401).end();
  if (webhook.isDown) return response.writeHead(503).end();
  webhook.messages.push(JSON.parse(body) as Message);
  return response.writeHead(204).end();
}

// The server must be told of the webhook when it starts.
const test = base.extend({
  server: [
    async ({ serverOptions }, use) => {
      const listener = await listen((request, response) => void receive(request, response));
      webhook.origin = listener.origin;
      const server = await Server.start(`--allow-alerts-to ${webhook.origin} ${serverOptions}`.trim().split(" "));
      await use(server);
      await server.stop();
      listener.close();
    },
    { scope: "worker", timeout: 120_000 },
  ],
});

test("sets up a channel and a rule, and follows an alert to the failing subtask", async ({ page, server }) => {
  const [job, channel] = [await server.job(), server.name("duty")];
  webhook.messages.length = 0;
  await open(page, "/alerts");
  await link(page, "Channels").click();
  await link(page, "New channel").first().click();
  await field(dialog(page), "Name").fill(channel);
  await expect(field(dialog(page), "Mail server")).toBeVisible();
  await field(dialog(page), "Kind").selectOption("Webhook");
  await expect(field(dialog(page), "Mail server")).toBeHidden();
  await field(dialog(page), "Webhook address").fill("http://127.0.0.1:9/hook");
  await field(dialog(page), "Signing secret").fill(SECRET);
  await button(dialog(page), "Save channel").click();
  await expect(dialog(page).getByRole("alert")).toContainText("--allow-alerts-to http://127.0.0.1:9");
  await field(dialog(page), "Webhook address").fill(`${webhook.origin}/token-in-the-address`);
  await button(dialog(page), "Save channel").click();
  await expect(dialog(page)).toBeHidden();

  const row = rows(page).filter({ hasText: channel });
  await button(row, "Test").click();
  await expect(page.getByText(`A test message was sent through ${channel}.`)).toBeVisible();
  expect(webhook.messages.map((message) => message.test)).toEqual([true]);
  await link(row, "Edit").click();
  await expect(field(dialog(page), "Webhook address")).toHaveValue("");
  expect(await page.content()).not.toMatch(/token-in-the-address|secret of the/);
  await button(dialog(page), "Save channel").click();
  await expect(dialog(page)).toBeHidden();

  await open(page, `/jobs/demo/${job}`);
  await fromMenu(page, "Alert rules");
  await link(page, "New rule").first().click();
  await expect(field(dialog(page), "Only the job")).toHaveValue(job);
  await field(dialog(page), `${channel} Webhook`).check();
  await button(dialog(page), "Save rule").click();
  await expect(rows(page)).toContainText([/Failed · Timed out · Missed · Recovered/]);

  webhook.isDown = true;
  await link(rows(page), `demo/${job}`).click();
  await runNow(page, { fail: [10] });
  await expect(page).toHaveURL(/\/runs\//);
  await open(page, `/alerts?app=demo&job=${job}`);
  await expect(rows(page)).toContainText([/Failed.*1 of 20 subtasks failed.*户名=CUS0010.*Not sent/]);
  await expect(page.locator(".notice")).toContainText("503 Service Unavailable");
  webhook.isDown = false;
  await expect(rows(page)).toContainText([/Sent/], { timeout: 60_000 });

  await open(page, webhook.messages[1].alerts[0].url);
  await rows(page).filter({ hasText: "CUS0010" }).locator(".row-link").click();
  await expect(drawer(page)).toContainText("divide by zero");
});
