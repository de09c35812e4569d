// What the Files section does by itself, whichever back end it has.

import { expect, test } from "./harness";
import { button, submit } from "./harness/steps";

test("a dropped folder, a folder with nothing in it yet, and several items at once", async ({ app, page, owner }) => {
  async function stored() {
    const { entries } = await owner.json<{ entries: { path: string }[] }>(["drive", "list", "--recursive"]);
    return entries.map(({ path }) => path).sort();
  }
  // More than a browser lists at once.
  const photos = Array.from({ length: 105 }, (_, number) => `trip/photos/${number}.txt`).sort();
  const refused = "a\u202Efdp.exe";
  for (const path of [...photos, refused]) owner.write(path, path);
  await app.open("Files");

  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [owner.path("trip"), owner.path(refused)], dragOperationsMask: 1 };
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
  }
  const transfers = page.getByRole("region", { name: "Transfers" });
  await expect(transfers.getByRole("heading")).toHaveText("1 failed", { timeout: 120_000 });
  await expect(transfers).toContainText(/a\uFFFDfdp.exe.*control character/);
  await button(transfers, /^Cancel/).click();
  await expect(page.getByRole("link", { name: "trip" })).toBeVisible();

  await button(page, "New folder").click();
  await submit(page, "Create", { Name: "draft" });
  await button(page, "Actions for draft").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await submit(page, "Rename", { Name: "kept" });

  await expect(page.getByLabel("Select kept")).toBeVisible();
  await page.getByLabel("Select all").check();
  await page.getByLabel("Select kept").uncheck();
  await button(page, "Move").click();
  await button(page, "kept").click();
  await submit(page, "Move");
  expect(await stored()).toEqual(photos.map((path) => `kept/${path}`));

  await page.getByRole("link", { name: "kept" }).click();
  await expect(page.getByLabel("Select trip")).toBeVisible();
  await page.getByLabel("Select all").check();
  await button(page, "Delete").click();
  await submit(page, "Delete");
  expect(await stored()).toEqual([]);
});
