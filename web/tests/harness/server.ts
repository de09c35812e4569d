import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Machine, type Running } from "./machine";

/** `tacita server`, with SQLite and a folder. */
export class Server {
  private readonly machine = new Machine();
  private running?: Running;
  private port = "0";
  readonly data = this.machine.path("data");

  /** By name, which passkeys need. */
  get url(): string {
    return `http://localhost:${this.port}`;
  }

  /** After a `stop`, on the same port. */
  async start(): Promise<void> {
    this.running = await this.machine.start(["server", "--listen", `127.0.0.1:${this.port}`, "--data", this.data]);
    this.port = new URL(this.running.line).port;
  }

  async stop(): Promise<void> {
    await this.running?.stop();
  }

  admin<T>(args: string[]): Promise<T> {
    return this.machine.json<T>(["server", "admin", ...args, "--data", this.data]);
  }

  /** Makes `owner`'s account, and syncs. */
  async admit(owner: Machine): Promise<void> {
    const { code } = await this.admin<{ code: string }>(["invite"]);
    await owner.run(["login", this.url, "--invite", code]);
    await owner.run(["sync"]);
  }

  /** Whether any file of its data has these bytes. */
  holds(bytes: string | Uint8Array): boolean {
    const files = readdirSync(this.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    return files.some((file) => readFileSync(join(file.parentPath, file.name)).includes(Buffer.from(bytes)));
  }

  remove(): Promise<void> {
    return this.machine.remove();
  }
}
