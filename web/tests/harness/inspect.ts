// Using a page with the keyboard alone, and judging how it looks.

import { join } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import axe from "axe-core";

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 760 };
const MOST_TABS = 120;

/** Names a folder that gets a picture of each page in every look. */
const SCREENSHOTS = process.env.TACITA_SCREENSHOTS;

const LOOKS = [
  { name: "desktop light", size: DESKTOP, colorScheme: "light" },
  { name: "phone dark", size: PHONE, colorScheme: "dark" },
  { name: "desktop dark", size: DESKTOP, colorScheme: "dark" },
  { name: "phone light", size: PHONE, colorScheme: "light" },
] as const;

/**
 * Fails if axe finds a violation of any weight, or the page is wider than the screen.
 *
 * Colours do not depend on the width, nor layout on the colours, so two looks cover all four. `once` judges only the
 * second, for a page whose parts are judged elsewhere.
 */
export async function inspect(page: Page, name: string, { once } = { once: false }): Promise<void> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const look of SCREENSHOTS ? LOOKS : LOOKS.slice(once ? 1 : 0, 2)) {
    await page.setViewportSize(look.size);
    await page.emulateMedia({ colorScheme: look.colorScheme });
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, look.name, `${name}.png`), caret: "initial" });
    expect.soft(await page.evaluate(faults), `${name}, ${look.name}`).toEqual([]);
  }
}

async function faults(): Promise<string[]> {
  const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
    iframes: false,
    preload: false,
    resultTypes: ["violations"],
  });
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  const boxes = [document.documentElement, ...document.querySelectorAll(".modal")];
  return boxes.some((box) => box.scrollWidth > box.clientWidth) ? [...found, "it scrolls sideways"] : found;
}

/** Presses Tab until `control` has the focus. */
export async function tabTo(control: Locator): Promise<void> {
  const element = await control.elementHandle();
  const keyFrom = (wanted: Node) => {
    const focused = document.activeElement ?? document.body;
    if (focused === wanted) return undefined;
    return focused.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab";
  };
  for (let presses = 0; presses < MOST_TABS; presses++) {
    const key = await element.evaluate(keyFrom);
    if (!key) break;
    await control.page().keyboard.press(key);
  }
  await expect(control).toBeFocused();
}

export async function choose(control: Locator, key = "Enter"): Promise<void> {
  await tabTo(control);
  await control.page().keyboard.press(key);
}
