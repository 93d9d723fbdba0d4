import { existsSync, readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { test as base, expect } from "@playwright/test";
import { example, examples, pages, ROOT } from "../support/docs";
import { listen } from "../support/listen";
import { SIGN_IN, Terminal } from "../support/terminal";

/** The examples that this file does not run, and why. */
const LEFT_OUT: [RegExp, string][] = [
  [/^(README|docs\/rust-sdk)\.md\S+ rust/, "they are doc tests of crates/worker"],
  [/ java( \d+)?$|^docs\/java-sdk\.md#a-first-job\S+ (sh [23]|properties)$/, "DocsTest in sdk/java/example runs them"],
  [/^docs\/java-sdk\.md#a-first-job\S+ sh$/, "it writes into the reader's Maven repository"],
  [/^docs\/(rust-sdk\.md#a-first-worker|deployment\.md#get-the-binary) sh$/, "scripts/check-dist does the same"],
  [/^README\.md#fanfold sh$|^docs\/protocol\.md#the-conformance-suite sh$/, "they start the tests themselves"],
  [/^docs\/benchmarks\.md/, "they measure a release build"],
  [/^docs\/deployment\.md#(systemd|docker-and-compose|kubernetes) sh$/, "they need systemd, Docker or a cluster"],
  [/^docs\/monitoring\.md#metrics yaml$/, "it configures Prometheus"],
  [/ mermaid$|^docs\/protocol\.md#connection text$/, "they are diagrams"],
];

const test = base.extend<{ terminal: Terminal; site: Site }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  terminal: async ({}, use) => {
    const terminal = await Terminal.open();
    await use(terminal);
    await terminal.close();
  },
  // eslint-disable-next-line no-empty-pattern -- As above.
  site: async ({}, use) => {
    const requests: Site["requests"] = [];
    const { origin, close } = await listen((request, reply) => {
      void text(request).then((body) => {
        requests.push({ url: request.url, headers: request.headers, body });
        reply.end('{"code": 0}');
      });
    });
    await use({ origin, requests });
    close();
  },
});

/** Stands in for the reader's own service. */
interface Site {
  origin: string;
  requests: (Pick<IncomingMessage, "url" | "headers"> & { body: string })[];
}

const followed = new Set([SIGN_IN]);

/** A test of the examples with these names under docs/, which gets their texts. */
function follow(title: string, names: string[], body: (terminal: Terminal, texts: string[], site: Site) => unknown) {
  const paths = names.map((name) => `docs/${name}`);
  paths.forEach((path) => followed.add(path));
  test(title, async ({ terminal, site }) => void (await body(terminal, paths.map(example), site)));
}

const fieldsOf = (json: string) => Object.keys(JSON.parse(json) as object).sort();
const masked = (message: string) => message.trim().replace(/\d+/g, "0");

test("every example is followed here, or left out for a reason", () => {
  const others = [...examples.keys()].filter((name) => !followed.has(name));
  expect(others.filter((name) => !LEFT_OUT.some(([pattern]) => pattern.test(name)))).toEqual([]);
  expect(LEFT_OUT.filter(([pattern]) => !others.some((name) => pattern.test(name)))).toEqual([]);
});

test("every link and path leads somewhere, and the README leads to every page", () => {
  for (const { path, prose } of pages.values()) {
    for (const [link, file, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(path), file) : path;
      const exists = anchor ? pages.get(target)?.anchors.includes(anchor) : existsSync(join(ROOT, target));
      expect.soft(exists, `${path}: ${link}`).toBe(true);
    }
    for (const [, named] of prose.matchAll(/`((?:app|crates|deploy|docs|end2end|scripts|sdk|server)\/[\w./-]*)`/g))
      expect.soft(existsSync(join(ROOT, named)), `${path}: ${named}`).toBe(true);
    if (path.startsWith("docs/")) expect.soft(pages.get("README.md")!.prose.includes(`(${path})`), path).toBe(true);
  }
});

follow(
  "a first run over REST, its log and an error",
  ["rest-api.md#a-first-run sh 2", "rest-api.md#errors json", "runs.md#what-is-it-doing-now text"],
  async (terminal, [firstRun, error, logLine]) => {
    await terminal.startDemo();
    const output = await terminal.run(`${firstRun}\napi "/runs/$run/logs.txt"`);
    expect(output).toMatch(/"state": "failed",\s+"result": 200.*"level":"ERROR".*"户名":"CUS0010"/s);
    expect(masked(output)).toContain(masked(logLine));
    const refused = `api /apps/demo/jobs/late -X PUT -d '{"handler": "tree", "backoff": {"initial": "9999d"}}' || true`;
    expect(JSON.parse(await terminal.run(refused))).toEqual(JSON.parse(error));
  },
);

follow(
  "the command line",
  ["command-line.md#the-command-line sh", "command-line.md#in-scripts sh"],
  async (terminal, [tour, script]) => {
    await terminal.startDemo();
    expect(await terminal.run(tour)).toMatch(/demo\/orders.*settling order id_20.*户名=CUS0010/s);
    expect(await terminal.run(`${script}\necho "$total"`)).toBe("210\n");
  },
);

follow(
  "a team, and a reason in the audit trail",
  ["access.md#add-a-team sh", "audit.md#giving-a-reason sh", "audit.md#reading-and-exporting json"],
  async (terminal, [team, stop, entry]) => {
    await terminal.startDemo();
    await terminal.run(team);
    expect(await terminal.api("/members?namespace=payments")).toMatchObject({
      items: [{ user: "mei", role: "admin" }],
    });
    await terminal.run(`run=$(api /apps/demo/jobs/orders/runs -d '{"delay": "1d"}' | jq -r .id)\n${stop}`);
    const recorded = await terminal.run("api /audit?action=stop | jq '.items[0]'");
    expect(JSON.parse(recorded)).toMatchObject({ reason: "wrong business date" });
    expect(fieldsOf(recorded)).toEqual(fieldsOf(entry));
  },
);

follow(
  "a schedule on a calendar, and a backfill",
  ["schedules.md#schedules json", "schedules.md#calendars csv", "schedules.md#backfill sh"],
  async (terminal, [schedule, calendar, backfill]) => {
    await terminal.startDemo();
    await terminal.run('api /calendars/cn-bank/import --data-binary "$1"', calendar);
    const asked = { schedule: JSON.parse(schedule) as object, after: "2025-01-25T00:00:00Z", count: 1 };
    const preview = await terminal.api<{ description: { en: string } }>("/schedules/preview", "POST", asked);
    expect(preview).toMatchObject({ local_times: ["2025-01-26T02:30:00"] });
    expect(pages.get("docs/schedules.md")!.prose).toContain(`"${preview.description.en}"`);
    expect(await terminal.run(`{ ${backfill} } | jq '[.items[].run | strings] | length'`)).toBe("3\n");
  },
);

follow("a workflow with an approval", ["workflows.md#define-one sh"], async (terminal, [define]) => {
  await terminal.startDemo();
  await terminal.run(define);
  const { id } = await terminal.api<{ id: string }>("/apps/demo/workflows/settle/runs", "POST");
  await expect(() => terminal.api(`/workflow-runs/${id}/nodes/approve/approve`, "POST")).toPass({ intervals: [100] });
  expect(await terminal.api(`/workflow-runs/${id}?wait=100s`)).toMatchObject({ state: "succeeded" });
});

follow("jobs as files", ["files.md#jobs-as-files sh", "files.md#the-file yaml"], async (terminal, [commands, file]) => {
  await terminal.start("fanfold server");
  await terminal.api("/apps", "POST", { name: "shop" });
  await terminal.run('fanfold apply - <<<"$1"', file);
  expect(await terminal.run(commands)).toMatch(/0 to change.*0 changed, [1-9] unchanged/s);
});

follow(
  "a script and an HTTP job",
  ["scripts-and-http-jobs sh", "scripts json", "scripts python", "http-jobs json"].map(
    (name) => `scripts-and-http.md#${name}`,
  ),
  async (terminal, texts, site) => {
    const [worker, script, source, call] = texts.map((it) => it.replace("https://billing.example.com", site.origin));
    await terminal.start("fanfold server");
    await terminal.startWorker("shop", worker);
    const run = (job: string) =>
      terminal.run('api /apps/shop/jobs/it -X PUT -d "$1" >saved; fanfold run it --date 2025-03-20 --wait', job);
    expect(await run(script.replace('"…"', () => JSON.stringify(source)))).toBe("210\n");
    expect(JSON.parse(await run(call.replace("…", "a secret")))).toEqual({ code: 0 });
    expect(site.requests).toMatchObject([{ url: "/settle?day=2025-03-20", headers: { "x-token": "a secret" } }]);
  },
);

follow(
  "an alert, and its webhook's signature",
  ["alerts.md#alerts sh", "alerts.md#alerts sh 2", "alerts.md#alerts text", "alerts.md#webhooks python"],
  async (terminal, [server, rule, message, check], site) => {
    await terminal.start(server.replace("https://hooks.example.com", site.origin));
    await terminal.startWorker("billing");
    await terminal.run(rule);
    // Before anything fails the channel becomes a webhook, so no mail is sent.
    await terminal.api("/channels/duty", "PUT", { kind: "webhook", url: site.origin, secret: "shared" });
    await terminal.api("/apps/billing/jobs/settle", "PUT", { mode: "map_reduce", handler: "orders" });
    const { id } = await terminal.api<{ id: string }>("/apps/billing/jobs/settle/runs", "POST", {
      params: { fail: [10] },
    });
    await expect.poll(() => site.requests.length).toBeGreaterThan(0);
    const [{ headers, body }] = site.requests;
    const sent = (JSON.parse(body) as { text: string }).text.replace(/panicked at \S+ /, "").replace(id, "0");
    expect(masked(sent)).toBe(masked(message.replace(/\w+\n$/, "0")));

    const ask = `${check}\nimport json, sys\nheaders = {key.title(): it for key, it in json.loads(sys.argv[1]).items()}
print([is_genuine(headers, sys.argv[2].encode(), secret) for secret in (b"shared", b"another")])`;
    expect(await terminal.run('python3 -c "$@"', ask, JSON.stringify(headers), body)).toBe("[True, False]\n");
  },
);

follow("a backup is restored", ["operations.md#back-up-and-restore sh"], async (terminal, [restore]) => {
  await terminal.start("fanfold server");
  await terminal.api("/apps", "POST", { name: "shop" });
  await terminal.start(restore);
  expect(await terminal.api("/apps")).toMatchObject({ items: [{ name: "shop" }] });
});

follow(
  "a server starts with the settings for sign-on, a proxy and a JSON log",
  ["sign-on.md#single-sign-on sh", "deployment.md#behind-a-proxy sh", "monitoring.md#logs json"],
  async (terminal, [signOn, proxy, line]) => {
    await terminal.start(signOn);
    expect(await terminal.run('curl -sSf "$FANFOLD_SERVER/jobs/sign-in"')).toContain("Use single sign-on");
    const log = await terminal.start(`set -a\n${proxy}\nfanfold server --data proxied --log-format json`);
    expect(fieldsOf(/.*listening on.*/.exec(log)![0])).toEqual(fieldsOf(line));
    await terminal.run("FANFOLD_SERVER+=/jobs/; api /apps");
  },
);

follow(
  "commands that need PostgreSQL or other machines are understood",
  [
    "access.md#a-lost-password sh",
    "operations.md#set-up-a-cluster sh",
    "operations.md#move-from-sqlite-to-postgresql sh",
  ],
  async (terminal, scripts) => {
    // All before --help is checked, and nothing is done.
    for (const script of scripts)
      expect(await terminal.run(`fanfold() { command fanfold "$@" --help; }\n${script}`)).toContain("Usage:");
  },
);

follow("the Maven dependency is the starter", ["java-sdk.md#a-first-job-with-spring-boot xml"], (_, [dependency]) => {
  const pom = readFileSync(join(ROOT, "sdk/java/fanfold-spring-boot-starter/pom.xml"), "utf8").split(
    "<description>",
  )[0];
  for (const line of dependency.trim().split("\n").slice(1, -1)) expect(pom).toContain(line.trim());
});
