// The pages that only a server has, by keyboard and judged by axe.

import { expect, letters, test } from "./harness";
import { choose, inspect, tabTo } from "./harness/inspect";
import { button } from "./harness/steps";

test("joining and unlocking", async ({ page, owner, server }) => {
  const [kit, passphrase] = [await owner.kit(), letters()];
  async function type(label: string, text: string) {
    await tabTo(page.getByLabel(label, { exact: true }));
    await page.keyboard.insertText(text);
  }

  await page.goto(server.url);
  await type("Recovery kit", kit);
  await type("Passphrase", passphrase);
  await type("Type it again", "something else");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("differ");
  await inspect(page, "door, join");

  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(passphrase);
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Summary")).toContainText("Storage used");
  await inspect(page, "Overview, server");

  await choose(button(page, "Lock"));
  await type("Passphrase", passphrase);
  await inspect(page, "door, locked");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Overview");
});
