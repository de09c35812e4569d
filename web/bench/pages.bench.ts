// How the pages bear large homes, on each back end. docs/performance.md has the method.

import { randomBytes, randomInt } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { type App, expect, goTo, letters, test as walk } from "../tests/harness";
import { button } from "../tests/harness/steps";

const FILES = Number(process.env.FILES ?? 10_000);
const CARDS = Number(process.env.CARDS ?? 100_000);
const UPLOAD_MIB = Number(process.env.UPLOAD_MIB ?? 1024);
const ROUNDS = 3;

// Playwright's own contexts are private windows, whose file system is memory in another process.
const test = walk.extend({
  async context({ playwright, launchOptions, locale, newMachine }, use) {
    const profile = newMachine().path("chromium");
    const context = await playwright.chromium.launchPersistentContext(profile, { ...launchOptions, locale });
    await use(context);
    await context.close();
  },
});

test("first load", async ({ app, page }) => {
  const [pages, modules]: [Promise<number>[], Promise<number>[]] = [[], []];
  page.context().on("requestfinished", (request) => {
    if (/\/(api|v1)\//.test(request.url())) return;
    const sizes = request.url().endsWith(".wasm") ? modules : pages;
    sizes.push(request.sizes().then(({ responseBodySize }) => responseBodySize));
  });
  await app.open("Overview");
  await expect(page.getByLabel("Summary")).toBeVisible();
  const kilobytes = async (sizes: Promise<number>[]) =>
    Math.round((await Promise.all(sizes)).reduce((sum, size) => sum + size, 0) / 1000);
  console.log(
    `${app.kind}: the first load is ${await kilobytes(pages)} kB (target 1,000), ` +
      `and unlocking fetches ${await kilobytes(modules)} kB of WebAssembly`,
  );
});

test("a large folder", async ({ app, page, owner }) => {
  for (let number = 0; number < FILES; number++) owner.write(`many/report ${number}.txt`, sentence());
  await owner.run(["drive", "save", "many"]);
  // Each name is searched for these.
  for (let number = 0; number < 10; number++) await owner.run(["secret", "set", `KEY_${number}`], letters(40));
  await measure(app, page, ["Files", "many"], FILES, "items");
});

test("many cards", async ({ app, page, owner }) => {
  const lines = Array.from({ length: CARDS }, () => JSON.stringify({ text: sentence() }));
  await owner.run(["memory", "import", owner.write("cards.jsonl", lines.join("\n"))]);
  await measure(app, page, ["Memory"], CARDS, "cards");
});

test("a large upload", async ({ app, page, owner }) => {
  for (let mebibyte = 0; mebibyte < UPLOAD_MIB; mebibyte++) appendFileSync(owner.path("large"), randomBytes(1 << 20));
  await app.open("Files");
  // 5 starts the marks anew, so that they leave out the passphrase's stretching.
  for (const { id } of await processes(page)) writeFileSync(`/proc/${id}/clear_refs`, "5");
  const before = await peaks(page);
  const seconds = await timed(async () => {
    await page.getByLabel("Upload", { exact: true }).setInputFiles(owner.path("large"));
    await expect(button(page, "large")).toBeVisible();
    await expect(page.getByLabel("Transfers")).toBeHidden();
  });
  const after = await peaks(page);
  await app.pull();
  expect(await owner.json(["drive", "list"])).toMatchObject({ entries: [{ bytes: UPLOAD_MIB * 2 ** 20 }] });
  console.log(
    `${app.kind}: ${UPLOAD_MIB} MiB upload in ${seconds.toFixed(1)} s. The tab peaks at ${after.tab} MiB ` +
      `(${before.tab} before; target 300), Chromium's other processes at ${after.others} (${before.others} before)`,
  );
});

/** Each round loads the page anew, so it has nothing cached. */
async function measure(app: App, page: Page, links: string[], count: number, noun: string) {
  const times: string[] = [];
  const shown = `${count.toLocaleString("en-GB")} ${noun}`;
  for (let round = 0; round < ROUNDS; round++) {
    await app.open("Agents");
    await expect(page.getByRole("region", { name: "Devices" })).toBeVisible();
    times.push((await page.evaluate(follow, { links, shown })).toFixed(2));
    await goTo(page, "Agents");
  }
  console.log(`${app.kind}: ${shown} open in ${times.join(", ")} s (target about 1)`);
}

/** Seconds from the first click until `shown` is painted. It runs in the page, so Playwright's own waits do not count. */
async function follow({ links, shown }: { links: string[]; shown: string }): Promise<number> {
  const [start, frame] = [performance.now(), () => new Promise(requestAnimationFrame)];
  for (const name of links) {
    const link = () => [...document.links].find((link) => link.textContent.trim() === name);
    while (!link()) await frame();
    link()?.click();
  }
  while (!document.body.textContent.includes(shown)) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}

async function timed(work: () => Promise<void>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function processes(page: Page) {
  const devtools = await page.context().browser()!.newBrowserCDPSession();
  return (await devtools.send("SystemInfo.getProcessInfo")).processInfo;
}

/** The kernel's high-water marks of resident memory, in MiB. A worker lives in its tab's process. */
async function peaks(page: Page): Promise<{ tab: number; others: number }> {
  const processInfo = await processes(page);
  const peak = ({ id }: { id: number }) =>
    Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) / 1024);
  const [tabs, others] = [true, false].map((isTab) =>
    processInfo.filter(({ type }) => (type === "renderer") === isTab),
  );
  return { tab: Math.max(...tabs!.map(peak)), others: others!.map(peak).reduce((sum, mebibytes) => sum + mebibytes) };
}

/** 25 made-up words, from a vocabulary of about 5,000. */
function sentence(): string {
  const syllable = () => "bdfgklmnprstvz".charAt(randomInt(14)) + "aeiou".charAt(randomInt(5));
  return `${Array.from({ length: 25 }, () => syllable() + syllable()).join(" ")}.`;
}
