// What only a server's pages have: a browser that is itself a member, with keys, a home and logs of its own.

import { randomBytes } from "node:crypto";
import { cpSync, rmSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { addAuthenticator, expect, goTo, letters, type Machine, test } from "./harness";
import { button, submit, upload } from "./harness/steps";

const PASSPHRASE = "three plain words";

const sections = (page: Page) => page.getByRole("navigation", { name: "Sections" });

async function join(page: Page, fields: Record<string, string>): Promise<void> {
  const all = { Passphrase: PASSPHRASE, "Type it again": PASSPHRASE, ...fields };
  for (const [label, text] of Object.entries(all)) await page.getByLabel(label, { exact: true }).fill(text);
  await button(page, "Join").click();
}

async function unlock(page: Page, passphrase = PASSPHRASE): Promise<void> {
  await page.getByLabel("Passphrase").fill(passphrase);
  await button(page, "Unlock").click();
}

async function addCard(page: Page, text: string): Promise<void> {
  await button(page, "Add card").first().click();
  await submit(page, "Save", { Text: text });
}

/** Every byte that the site has stored. */
function stored(page: Page): Promise<string> {
  return page.evaluate(async () => {
    async function read(folder: FileSystemDirectoryHandle): Promise<string> {
      let text = "";
      for await (const [, item] of folder)
        text += await (item.kind === "file" ? (await item.getFile()).text() : read(item));
      return text;
    }
    return JSON.stringify(localStorage) + (await read(await navigator.storage.getDirectory()));
  });
}

async function holds(owner: Machine, name: string, content: Buffer): Promise<boolean> {
  await owner.run(["sync"]);
  await owner.run(["drive", "fetch", name, "--to", `fetched ${name}`]);
  return owner.read(`fetched ${name}`).equals(content);
}

test("a browser joins by the kit, shares its home between tabs, locks, and is revoked", async ({
  page,
  owner,
  server,
  newMachine,
}) => {
  const [kit, mark] = [await owner.kit(), letters()];
  await page.goto(server.url);
  await join(page, { "Recovery kit": kit.replace(/^[a-z]+ /m, "") });
  await expect(page.getByRole("alert")).toContainText(/word/);
  await join(page, { "Recovery kit": await (await newMachine().init()).kit() });
  await expect(page.getByRole("alert")).toContainText("no account for that kit");
  await join(page, { "Recovery kit": kit.toUpperCase().replaceAll("\n", "\r\n") });
  await goTo(page, "Memory");

  const other = await page.context().newPage();
  await other.goto(server.url);
  await unlock(other, "three other words");
  await expect(other.getByRole("alert")).toContainText("wrong passphrase");
  await unlock(other);
  await goTo(other, "Memory");
  for (const round of [1, 2]) {
    await Promise.all([addCard(page, `left ${round} ${mark.slice(0, 8)}`), addCard(other, `right ${round}`)]);
  }
  await button(other, "Lock").click();
  await unlock(page);
  await expect(page.getByRole("article")).toHaveCount(4);
  await other.close();
  await owner.run(["sync"]);
  await owner.run(["check"]);
  const { cards } = await owner.json<{ cards: { text: string }[] }>(["memory", "list"]);
  expect(cards).toHaveLength(4);

  const kept = await stored(page);
  expect(kept).toContain("SQLite format 3");
  expect([mark.slice(0, 8), PASSPHRASE, "laptop"].filter((text) => kept.includes(text))).toEqual([]);

  // A change that the server does not have is not called done, and outlasts the tab.
  await server.stop();
  await button(page, "Add card").first().click();
  await page.getByLabel("Text", { exact: true }).fill("written while away");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("only in this browser");
  await page.goto("about:blank");
  await server.start();
  await page.goto(server.url);
  await unlock(page);
  await expect(sections(page)).toBeVisible();
  await owner.run(["sync"]);
  expect(await owner.run(["memory", "list"])).toContain("written while away");

  await button(page, "Lock").click();
  await owner.run(["member", "revoke", "browser", "--yes"]);
  await owner.run(["sync"]);
  await unlock(page);
  await goTo(page, "Overview");
  await expect(page.getByText("this browser was revoked")).toBeVisible();
  await button(page, "Lock").click();
  await button(page, "Forget this browser").click();
  await button(page, "Erase keys").click();
  await expect(button(page, "Join")).toBeVisible();
  expect(await stored(page)).not.toContain("SQLite format 3");
});

test("a browser joins by approval, and refuses a server that went back", async ({
  page,
  owner,
  server,
  newMachine,
}) => {
  const invite = async (...more: string[]) => (await owner.json<{ code: string }>(["member", "add", ...more])).code;
  const code = await invite("phone", "--device");
  await page.goto(server.url);
  await page.getByLabel("By approval on another device").check();
  await join(page, { "One-time code": await invite("scout") });
  await expect(page.getByRole("alert")).toContainText("a browser is a device");

  await addAuthenticator(page, { hasPrf: false });
  await page.getByLabel("One-time code").fill(code);
  await page.getByLabel("Unlock with a passkey").check();
  await button(page, "Join").click();
  await expect(page.getByRole("alert")).toContainText("PRF");

  await page.getByLabel("Unlock by typing").check();
  await join(page, {});
  await owner.run(["member", "approve", "phone", "--number", await page.getByLabel("Confirmation").innerText()]);
  await goTo(page, "Memory");

  const backup = newMachine().path("data");
  await server.stop();
  cpSync(server.data, backup, { recursive: true });
  await server.start();
  await addCard(page, "after the backup");
  await server.stop();
  rmSync(server.data, { recursive: true });
  cpSync(backup, server.data, { recursive: true });
  await server.start();
  await page.reload();
  await unlock(page);
  await expect(page.getByRole("article")).toContainText("after the backup");
  await goTo(page, "Overview");
  await expect(page.getByText(/needs you/i).first()).toBeVisible();
});

test("a file of several packs streams both ways, and a failed upload leaves nothing", async ({
  app,
  page,
  owner,
  server,
}) => {
  const [large, account] = [randomBytes(20 << 20), (await owner.json<{ owner: string }>(["status"])).owner];
  const used = async () => (await server.admin<{ accounts: { used: number }[] }>(["accounts"])).accounts[0]?.used;
  await app.open("Files");
  await server.admin(["quota", account, "18MiB"]);
  await upload(page, "large.bin", large);
  const transfers = page.getByLabel("Transfers");
  await expect(transfers.getByRole("alert")).toContainText("quota");
  expect(await used()).toBeLessThan(1 << 20);

  await server.admin(["quota", account, "none"]);
  await button(transfers, "Retry").click();
  await expect(transfers).toBeHidden();
  await upload(page, "twin.bin", large);
  await expect(button(page, "twin.bin")).toBeVisible();
  expect(await used()).toBeLessThan(22 << 20);
  expect(await holds(owner, "twin.bin", large)).toBe(true);

  await app.open("Files");
  await button(page, "Actions for large.bin").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "Download" }).click(),
  ]);
  expect((await buffer(await download.createReadStream())).equals(large)).toBe(true);

  // A prune waits for the word of every writer, and the browser is one.
  for (const name of ["large.bin", "twin.bin"]) await owner.run(["drive", "rm", name, "--purge", "--yes"]);
  await owner.run(["snapshot", "prune"]);
  await app.open("Files");
  await owner.run(["sync"]);
  expect(await used()).toBeLessThan(1 << 20);
});
