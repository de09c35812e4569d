// The real binary, in folders of its own.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const TACITA = process.env.TACITA_BIN ?? resolve(import.meta.dirname, "../../../target/debug/tacita");

/** A command that serves until it is stopped. */
export interface Running {
  /** The first that it printed. */
  line: string;
  pid: number;
  /** Without warning, as a crash would. */
  stop(): Promise<void>;
}

export class Machine {
  readonly root = mkdtempSync(join(tmpdir(), "tacita-"));
  private readonly children = new Set<ChildProcess>();

  /** `name`, in the user's home folder. */
  path(name: string): string {
    return join(this.root, name);
  }

  write(name: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  read(name: string): Buffer {
    return readFileSync(this.path(name));
  }

  async init(device = "laptop"): Promise<this> {
    await this.run(["init", "--keystore", "file", "--name", device]);
    return this;
  }

  /** Its standard output. It rejects unless the command exits 0. */
  async run(args: string[], input = ""): Promise<string> {
    const child = this.spawn(args);
    child.stdin.on("error", () => {}).end(input);
    const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (child.exitCode !== 0) throw new Error(`tacita ${args.slice(0, 2).join(" ")} failed: ${errors}`);
    return output;
  }

  /** Its error. It rejects if the command exits 0. */
  fails(args: string[], input = ""): Promise<string> {
    return this.run(args, input).then(() => Promise.reject(new Error(`tacita ${args[0]} succeeded`)), String);
  }

  async json<T>(args: string[], input = ""): Promise<T> {
    return JSON.parse(await this.run(["--json", ...args], input)) as T;
  }

  async start(args: string[]): Promise<Running> {
    const child = this.spawn(args);
    const errors = text(child.stderr);
    const first = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    if (first.done || child.pid === undefined) throw new Error(`tacita ${args[0]} ended: ${await errors}`);
    return { line: first.value, pid: child.pid, stop: () => this.end(child) };
  }

  async ui(...args: string[]): Promise<Running & { link: string; origin: string }> {
    const running = await this.start(["ui", "--no-open", ...args]);
    return { ...running, link: running.line, origin: new URL(running.line).origin };
  }

  async kit(): Promise<string> {
    rmSync(this.path("kit.txt"), { force: true });
    await this.run(["recovery", "kit", "--out", "kit.txt"]);
    return this.read("kit.txt").toString();
  }

  async remove(): Promise<void> {
    await Promise.all([...this.children].map((child) => this.end(child)));
    await this.run(["daemon", "stop"]);
    rmSync(this.root, { recursive: true, force: true });
  }

  private spawn(args: string[]) {
    const { PATH, TACITA_PAGES } = process.env;
    const env = { PATH, TACITA_PAGES, HOME: this.root, TACITA_HOME: this.path(".tacita") };
    const child = spawn(TACITA, args, { cwd: this.root, env });
    this.children.add(child.once("exit", () => this.children.delete(child)));
    return child;
  }

  private async end(child: ChildProcess): Promise<void> {
    if (this.children.has(child) && child.kill("SIGKILL")) await once(child, "exit");
  }
}
