// A server's pages have no link: a browser joins, and is unlocked after each reload.

import { expect, type Page } from "@playwright/test";
import { button } from "./steps";

/** The page needs an authenticator. */
export async function joinFromKit(page: Page, url: string, kit: string): Promise<void> {
  await page.goto(url);
  await page.getByLabel("Recovery kit", { exact: true }).fill(kit);
  await page.getByLabel("Device name").fill("browser");
  await page.getByLabel("Unlock with a passkey").check();
  await button(page, "Join").click();
  await expect(page.getByRole("navigation", { name: "Sections" })).toBeVisible();
}

/** Unlocking syncs. */
export async function refresh(page: Page): Promise<void> {
  await page.reload();
  await button(page, /Unlock/).click();
  await expect(page.getByRole("navigation", { name: "Sections" })).toBeVisible();
}
