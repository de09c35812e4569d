// A real EVM node on loopback, and a browser wallet that forwards to it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";

const ANVIL = resolve(import.meta.dirname, "../../../target/tools/chain/anvil");

export const CHAIN_ID = 31337;

interface Call {
  method: string;
  params?: unknown[];
}

interface Reply {
  result?: unknown;
  error?: { code: number; message: string };
}

export class Node {
  private constructor(
    readonly url: string,
    readonly stop: () => Promise<unknown>,
  ) {}

  static async start(): Promise<Node> {
    const anvil = spawn(ANVIL, ["--host", "127.0.0.1", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
    await once(anvil, "spawn");
    for await (const line of createInterface(anvil.stdout)) {
      const address = /Listening on (\S+)/.exec(line)?.[1];
      if (!address) continue;
      setImmediate(() => anvil.stdout.resume());
      return new Node(`http://${address}`, () => (anvil.kill() ? once(anvil, "exit") : Promise.resolve([])));
    }
    throw new Error("anvil ended before it listened");
  }

  async forward({ method, params = [] }: Call): Promise<Reply> {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const reply = await fetch(this.url, { method: "POST", headers: { "content-type": "application/json" }, body });
    return (await reply.json()) as Reply;
  }

  async call<T>(method: string, ...params: unknown[]): Promise<T> {
    const { result, error } = await this.forward({ method, params });
    if (error) throw new Error(error.message);
    return result as T;
  }
}

/** The node holds the keys. A test plays the person at the wallet by setting these fields. */
export class Wallet {
  chainId = CHAIN_ID;
  approves = true;
  /** How many transactions it was asked to approve. */
  asked = 0;

  constructor(private readonly node: Node) {}

  async install(page: Page): Promise<void> {
    await page.exposeFunction("askWallet", (call: Call) => this.answer(call));
    await page.addInitScript(() => {
      const { askWallet } = window as unknown as { askWallet: (call: Call) => Promise<Reply> };
      async function request(call: Call) {
        const { result, error } = await askWallet(call);
        if (error) throw Object.assign(new Error(), error);
        return result;
      }
      Object.assign(window, { ethereum: { request } });
    });
  }

  private async answer(call: Call): Promise<Reply> {
    if (call.method === "eth_chainId") return { result: `0x${this.chainId.toString(16)}` };
    if (call.method === "eth_requestAccounts") return this.node.forward({ method: "eth_accounts" });
    if (call.method === "eth_sendTransaction") this.asked += 1;
    return this.approves ? this.node.forward(call) : { error: { code: 4001, message: "User rejected the request." } };
  }
}
