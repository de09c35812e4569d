// Fixtures that let one test walk either back end.

import { randomBytes } from "node:crypto";
import { test as base, expect, type Page } from "@playwright/test";
import { addAuthenticator, type Authenticator } from "./chromium";
import { joinFromKit, refresh } from "./join";
import { Machine } from "./machine";
import { Server } from "./server";

export { addAuthenticator, expect, Machine, Server };

export type Section = "Overview" | "Files" | "Memory" | "Secrets" | "Receipts" | "Agents";

export interface Options {
  backend: "local" | "server";
}

export interface App {
  kind: Options["backend"];
  /** Gets in, the first time. Afterwards it shows what the owner's commands have done since. */
  open(section: Section): Promise<void>;
  /** Lets the owner's commands see what the page has done. */
  pull(): Promise<void>;
}

interface Fixtures {
  /** Has no home yet. */
  newMachine: () => Machine;
  owner: Machine;
  /** The owner has an account there. */
  server: Server;
  /** The same for a test that may not need one. */
  startServer: () => Promise<Server>;
  authenticator: Authenticator;
  app: App;
}

export const test = base.extend<Options & Fixtures>({
  backend: ["local", { option: true }],

  async page({ page }, use) {
    const faults = watch(page);
    await use(page);
    expect(faults).toEqual([]);
  },

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async newMachine({}, use) {
    const machines: Machine[] = [];
    await use(() => {
      const machine = new Machine();
      machines.push(machine);
      return machine;
    });
    await Promise.all(machines.map((machine) => machine.remove()));
  },

  owner: async ({ newMachine }, use) => use(await newMachine().init()),

  async startServer({ owner }, use) {
    const server = new Server();
    let started: Promise<void> | undefined;
    await use(() => (started ??= server.start().then(() => server.admit(owner))).then(() => server));
    await server.remove();
  },

  server: async ({ startServer }, use) => use(await startServer()),

  authenticator: async ({ page }, use) => use(await addAuthenticator(page)),

  async app({ backend, page, owner, startServer, authenticator }, use) {
    void authenticator;
    const server = backend === "server" ? await startServer() : undefined;
    const pull = async () => void (server && (await owner.run(["sync"])));
    const enter = async () =>
      server ? joinFromKit(page, server.url, await owner.kit()) : page.goto((await owner.ui()).link);
    let isIn = false;
    async function open(section: Section) {
      await pull();
      await (!isIn ? enter() : server ? refresh(page) : page.reload());
      isIn = true;
      await goTo(page, section);
    }
    await use({ kind: backend, open, pull });
  },
});

export async function goTo(page: Page, section: Section): Promise<void> {
  await page.getByRole("navigation").getByRole("link", { name: section, exact: true }).first().click();
}

/** Text that nothing else holds, to stand for a secret or to be looked for. */
export function letters(count = 32): string {
  return randomBytes(count).toString("base64").replace(/\W/g, "x").slice(0, count);
}

/** Collects what no page may do: crash, break its content security policy, or ask another host for anything. */
function watch(page: Page): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  page.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (protocol.startsWith("http") && !["localhost", "127.0.0.1"].includes(hostname)) faults.push(request.url());
  });
  return faults;
}
