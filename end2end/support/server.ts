import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const BINARY = resolve(process.env.FANFOLD_BIN ?? join(import.meta.dirname, "../../target/debug/fanfold"));
const TOKEN = "token-of-the-browser-tests";
export const PASSWORD = "password of the browser tests";

export interface Run {
  id: string;
  state: string;
  business_date: string;
  subtasks: { total: number; running: number; succeeded: number };
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = "SIGTERM") {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, "exit");
}

/** Starts `fanfold demo` or `fanfold server`, and waits until it is ready. */
async function launch(command: string[], listen: string, data: string, output: string[]) {
  const env = { ...process.env, FANFOLD_ADMIN_PASSWORD: PASSWORD, FANFOLD_ADMIN_TOKEN: TOKEN };
  const child = spawn(BINARY, [...command, "--listen", listen, "--data", data], { env });
  const [ready, before] = [
    command[0] === "demo" ? /listening on (\S+).*\nOpen /s : /listening on (http:\S+)\s/,
    output.length,
  ];
  const url = await new Promise<string>((found, failed) => {
    const read = (text: Buffer) => {
      output.push(text.toString());
      const url = ready.exec(output.slice(before).join(""))?.[1];
      if (url) found(url);
    };
    child.stderr.on("data", read);
    child.stdout.on("data", read);
    child.on("error", failed).on("exit", () => failed(new Error(output.join(""))));
  });
  return { child, url };
}

/** A server on a free port, with a data folder of its own. */
export class Server {
  private workers: ChildProcess[] = [];
  private names = 0;

  private constructor(
    readonly url: string,
    private child: ChildProcess,
    private command: string[],
    private data: string,
    private output: string[],
  ) {}

  /** By default it is the demo, in which nothing runs by itself. */
  static async start(options: string[], subcommand = ["demo", "--examples-only"]) {
    const [command, data] = [[...subcommand, ...options], await mkdtemp(join(tmpdir(), "fanfold-"))];
    const output: string[] = [];
    const { child, url } = await launch(command, "127.0.0.1:0", data, output);
    return new Server(url, child, command, data, output);
  }

  /** Kills it, and starts it again at the same address. */
  async restart(meanwhile: () => Promise<void>) {
    await stop(this.child, "SIGKILL");
    await meanwhile();
    this.child = (await launch(this.command, new URL(this.url).host, this.data, this.output)).child;
  }

  async stop() {
    await Promise.all(this.workers.map((worker) => stop(worker, "SIGKILL")));
    await stop(this.child);
    await rm(this.data, { recursive: true });
  }

  get log() {
    return this.output.join("");
  }

  /** Tests share a server, so each names its own things. */
  name(stem: string) {
    return `${stem}-${++this.names}`;
  }

  async api<Reply>(method: string, path: string, body?: object | string) {
    const reply = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${TOKEN}` },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    if (!reply.ok) throw new Error(`${method} ${path}: ${await reply.text()}`);
    return (await reply.json()) as Reply;
  }

  async application(name = this.name("application")) {
    const { worker_key } = await this.api<{ worker_key: string }>("POST", "/apps", { name });
    return { name, key: worker_key };
  }

  /** Saves a job, by default one for the handler `orders`. */
  async job(config: object = {}, app = "demo", name = this.name("job")) {
    await this.api("PUT", `/apps/${app}/jobs/${name}`, { mode: "map_reduce", handler: "orders", ...config });
    return name;
  }

  trigger(job: string, params?: unknown, app = "demo") {
    return this.api<Run>("POST", `/apps/${app}/jobs/${job}/runs`, { params });
  }

  async finishedRun(job: string, params?: unknown, app = "demo") {
    const { id } = await this.trigger(job, params, app);
    return this.api<Run>("GET", `/runs/${id}?wait=100s`);
  }

  async workflow(nodes: object[], name = this.name("workflow")) {
    await this.api("PUT", `/apps/demo/workflows/${name}`, { nodes });
    return name;
  }

  /** Runs a workflow until it ends, or for as long as `wait`. */
  async workflowRun(workflow: string, wait = "100s") {
    const { id } = await this.api<Run>("POST", `/apps/demo/workflows/${workflow}/runs`);
    return this.api<Run>("GET", `/workflow-runs/${id}?wait=${wait}`);
  }

  async runsOf(job: string) {
    return (await this.api<{ items: Run[] }>("GET", `/runs?job=${job}`)).items;
  }

  /** Starts `fanfold worker`, and gives the way to stop it. */
  worker(options: string[]) {
    const child = spawn(BINARY, ["worker", ...options], { stdio: "ignore" });
    this.workers.push(child);
    return (signal?: NodeJS.Signals) => stop(child, signal);
  }

  demoWorker(key: string, ...options: string[]) {
    return this.worker(["--server", this.url, "--key", key, "--demo", ...options]);
  }
}
