import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { example } from "./docs";
import { BINARY } from "./server";

const TOKEN = "token-of-the-docs";
/** Sets the address and the token, and defines `api`. */
export const SIGN_IN = "docs/rest-api.md#a-first-run sh";

/** A reader's bash, in an empty folder. The docs' address and token become those of the server that it started last. */
export class Terminal {
  private url = "";
  private endings: (() => Promise<unknown>)[] = [];

  private constructor(readonly folder: string) {}

  static async open() {
    const folder = await mkdtemp(join(tmpdir(), "fanfold-docs-"));
    await symlink(BINARY, join(folder, "fanfold"));
    return new Terminal(folder);
  }

  private bash(script: string) {
    const typed = `${example(SIGN_IN)}\n${script}`
      .replaceAll("http://127.0.0.1:7420", this.url)
      .replaceAll("FANFOLD_TOKEN=…", `FANFOLD_TOKEN=${TOKEN}`);
    const PATH = `${this.folder}${delimiter}${process.env.PATH}`;
    const env = { PATH, FANFOLD_LISTEN: "127.0.0.1:0", FANFOLD_ADMIN_TOKEN: TOKEN, FANFOLD_ADMIN_PASSWORD: TOKEN };
    return { words: ["--norc", "-euo", "pipefail", "-c", typed, "bash"], options: { cwd: this.folder, env } };
  }

  /** Gives the standard output, and fails if any command does. */
  async run(script: string, ...parameters: string[]) {
    const { words, options } = this.bash(script);
    const { stdout } = await promisify(execFile)("bash", [...words, ...parameters], options).catch(
      (error: Error & { stdout: string }) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
    );
    return stdout;
  }

  async api<Reply>(path: string, method = "GET", body?: object) {
    const data = body ? ["-d", JSON.stringify(body)] : [];
    return JSON.parse((await this.run('api "$@"', path, "-X", method, ...data)) || "null") as Reply;
  }

  /** For a script that ends in a server or a worker. Gives what it has printed once that matches `ready`. */
  async start(script: string, ready = /listening on .*\n/) {
    const { words, options } = this.bash(script);
    const child = spawn("bash", words, { ...options, detached: true });
    const closed = once(child, "close");
    this.endings.push(async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, "SIGKILL");
      await closed;
    });
    let output = "";
    await new Promise((found, failed) => {
      const read = (text: Buffer) => ready.test((output += text.toString())) && found(output);
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      void closed.then(() => failed(new Error(output)), failed);
    });
    this.url = /listening on (http:[\d/.:]+)/.exec(output)?.[1] ?? this.url;
    return output;
  }

  startDemo() {
    return this.start("fanfold demo --examples-only", /\nOpen /);
  }

  /** Registers the application, and starts a worker of it with `KEY` replaced by its key. */
  async startWorker(app: string, command = "fanfold worker --key KEY --demo") {
    const { worker_key } = await this.api<{ worker_key: string }>("/apps", "POST", { name: app });
    await this.start(command.replace("KEY", worker_key), /the worker is connected/);
  }

  async close() {
    await Promise.all(this.endings.map((end) => end()));
    await rm(this.folder, { recursive: true });
  }
}
