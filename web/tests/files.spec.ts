import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { expect, letters, test } from "./harness";
import { button, close, dialog, overhear, send, submit, upload } from "./harness/steps";

const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><script>parent.ran = 1</script></svg>';
const MARKUP = "<img src=x onerror=ran=1>";

async function act(page: Page, name: string, action: string) {
  await button(page, `Actions for ${name}`).click();
  await page.getByRole("menuitem", { name: action }).click();
}

test("files go both ways between the page and the commands", async ({ app, page, owner, startServer }) => {
  const [sent, saved, words] = [randomBytes(3 << 20), randomBytes(1 << 20), letters()];
  await owner.run(["drive", "save", owner.write("saved.bin", saved)]);
  await app.open("Files");

  await upload(page, "résumé 1.bin", sent);
  await expect(button(page, "résumé 1.bin")).toBeVisible();
  const dataTransfer = await page.evaluateHandle((text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], `${text}.txt`));
    return dragged;
  }, words);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expect(button(page, `${words}.txt`)).toBeVisible();
  await expect(page.getByLabel("Transfers")).toBeHidden();
  await app.pull();
  await owner.run(["drive", "fetch", "résumé 1.bin", "--to", "fetched"]);
  expect(owner.read("fetched").equals(sent)).toBe(true);

  const [download] = await Promise.all([page.waitForEvent("download"), act(page, "saved.bin", "Download")]);
  expect(download.suggestedFilename()).toBe("saved.bin");
  expect((await buffer(await download.createReadStream())).equals(saved)).toBe(true);

  const server = await startServer();
  await owner.run(["sync"]);
  const plain = [sent.subarray(0, 32), sent.subarray(-32), saved.subarray(0, 32), words, "résumé"];
  expect(plain.filter((bytes) => server.holds(bytes))).toEqual([]);
});

test("files are previewed, found, renamed, moved, deleted and brought back", async ({ app, page, owner }) => {
  owner.write("work/notes.txt", "first draft");
  owner.write(`work/${MARKUP}.html`, MARKUP);
  owner.write("work/picture.svg", PICTURE);
  owner.write("work/paper.pdf", await page.setContent("<h1>A paper</h1>").then(() => page.pdf()));
  await owner.run(["drive", "save", "work"]);
  await app.open("Files");
  await page.getByRole("link", { name: "work", exact: true }).click();

  await button(page, `${MARKUP}.html`).click();
  await expect(dialog(page).locator("pre")).toHaveText(MARKUP);
  await close(page);
  await button(page, "picture.svg").click();
  await expect(dialog(page).locator("img")).toHaveJSProperty("naturalWidth", 40);
  await close(page);
  await button(page, "paper.pdf").click();
  await expect(dialog(page).frameLocator("iframe[sandbox=allow-scripts]").locator("canvas").first()).toBeVisible();
  await close(page);
  expect(await page.evaluate("window.ran")).toBeUndefined();

  await upload(page, "notes.txt", "second draft");
  await expect(page.getByText("Uploaded 1 file")).toBeVisible();
  await act(page, "notes.txt", "Versions");
  await button(dialog(page), "Restore").click();
  await expect(dialog(page).getByRole("listitem")).toHaveCount(3);
  await close(page);

  await act(page, "notes.txt", "Rename");
  await send(page, "Rename", { Name: "paper.pdf" });
  await expect(dialog(page).getByRole("alert")).toContainText("paper.pdf");
  await submit(page, "Rename", { Name: "Plan.txt" });
  await act(page, "Plan.txt", "Move");
  await submit(page, "Move", { "To folder": "work/old" });
  await expect(button(page, "Plan.txt")).toBeHidden();
  await page.getByRole("searchbox").fill("plan");
  await button(page, "Plan.txt").click();
  await expect(dialog(page).locator("pre")).toHaveText("first draft");
  await close(page);

  await act(page, "Plan.txt", "Delete");
  await submit(page, "Cancel");
  await act(page, "Plan.txt", "Delete");
  await submit(page, "Delete");
  await expect(page.getByText("No file matches")).toBeVisible();
  await page.getByRole("link", { name: "Bin" }).click();
  await button(page, "Restore").click();
  await expect(page.getByText("The bin is empty")).toBeVisible();
  await app.pull();
  await owner.run(["drive", "fetch", "work/old/Plan.txt", "--to", "plan"]);
  expect(owner.read("plan").toString()).toBe("first draft");

  await page.getByRole("link", { name: "Files", exact: true }).first().click();
  if (app.kind === "server") {
    await act(page, "work", "Share");
    return expect(dialog(page)).toContainText("needs the local daemon");
  }
  // Erasing from the bin must spare a new file of the same name.
  await owner.run(["drive", "save", owner.write("twice", "old")]);
  for (const path of ["twice", "work/paper.pdf"]) await owner.run(["drive", "rm", path, "--yes"]);
  await owner.run(["drive", "save", "plan", "--as", "twice/new.txt"]);
  await page.getByRole("link", { name: "Bin" }).click();
  await page.reload();
  await button(page, "Erase work/paper.pdf").click();
  await submit(page, "Erase");
  await expect(button(page, "Restore")).toHaveCount(1);
  await owner.fails(["drive", "restore", "work/paper.pdf"]);
  await button(page, "Erase twice").click();
  await send(page, "Erase");
  await expect(dialog(page).getByRole("alert")).toContainText("that name too");
});

test("a value in a name never reaches the page, which can still work with the file", async ({ app, page, owner }) => {
  const [value, heard] = [letters(), await overhear(page)];
  const [key, other] = ["{{SECRET:shop:KEY}}", `${value.slice(0, 20)}.log`];
  await owner.run(["secret", "set", "shop/KEY"], value);
  for (const name of [`a-${value}.txt`, "b.txt", other, `${value.slice(4, 24)}.log`]) {
    owner.write(`top/${value}/${name}`, name === "b.txt" ? "plain" : "inside");
  }
  await owner.run(["drive", "save", "top"]);
  await owner.run(["snapshot", "create", `top/${value}`]);
  await app.open("Files");
  for (const name of ["top", key]) await page.getByRole("link", { name, exact: true }).click();

  await button(page, `a-${key}.txt`).click();
  await expect(dialog(page).locator("pre")).toHaveText("inside");
  await close(page);
  await act(page, "b.txt", "Rename");
  await send(page, "Rename", { Name: `a-${key}.txt` });
  await expect(dialog(page).getByRole("alert")).toContainText(/a file at top\/\{\{SECRET.*\/a-\{\{SECRET/);
  // A placeholder that names no file is only text.
  await submit(page, "Rename", { Name: `c-${key}.txt` });
  await upload(page, "d.txt", "new");
  await expect(button(page, "d.txt")).toBeVisible();
  await button(page, /^\{\{SECRET.*\.log$/)
    .first()
    .click();
  await expect(dialog(page).getByRole("alert")).toContainText("Several names are shown as");
  await close(page);
  await page.getByRole("searchbox").fill(value.slice(0, 10));
  await expect(page.getByText("No file matches")).toBeVisible();
  await app.pull();
  for (const name of [`c-${key}.txt`, "d.txt"]) await owner.run(["drive", "versions", `top/${value}/${name}`]);

  await page.getByRole("link", { name: "Snapshots" }).click();
  await page.getByRole("list", { name: "Snapshots" }).getByRole("link").click();
  await expect(page.getByRole("table")).toContainText(`${key}/a-${key}.txt`);
  if (app.kind === "local") {
    await button(page, `Restore ${key}/a-${key}.txt`).click();
    await send(page, "Restore");
    const folder = /tacita-restored-\w+/.exec(await page.getByText("tacita-restored-").innerText());
    expect(readdirSync(owner.path(`${folder?.[0]}/${value}`))).toEqual([`a-${value}.txt`]);
  }
  expect(heard()).toContain(key);
  expect(heard()).not.toContain(value.slice(4, 20));
});

test("the owner opens an agent's drive, its restore points and the snapshots", async ({ app, page, owner }) => {
  const value = letters();
  await owner.run(["secret", "set", "KEY"], value);
  await owner.run(["config", "set", "memory_folder", owner.path("memories"), "--for", "scout"]);
  owner.write("memories/MEMORY.md", `Likes tea.\nThe key is ${value}\n`);
  await owner.run(["mirror", "now", "--for", "scout"]);
  await owner.run(["drive", "save", owner.write("report.txt", "done"), "--for", "scout"]);
  for (const text of ["one\n", `two ${value}\n`]) {
    for (const name of ["main", "other"]) owner.write(`project/${name}.txt`, name === "main" ? text : "same");
    await owner.run(["snapshot", "create", "project"]);
  }
  await app.open("Files");

  await page.getByRole("link", { name: "scout" }).click();
  await expect(button(page, "report.txt")).toBeVisible();
  await page.getByRole("link", { name: "Restore points" }).click();
  await button(page, "Show changes").click();
  await expect(dialog(page).locator("ins")).toHaveText(["+Likes tea.", "+The key is {{SECRET:KEY}}"]);
  await close(page);
  if (app.kind === "local") {
    owner.write("memories/MEMORY.md", "Likes coffee.\n");
    await button(page, "Restore").click();
    await submit(page, "Restore");
    expect(owner.read("memories/MEMORY.md").toString()).toContain("Likes tea.");
  } else {
    await expect(page.getByText("needs the local daemon")).toBeVisible();
  }

  await page.getByRole("link", { name: "Snapshots" }).click();
  if (app.kind === "local") {
    await button(page, "Show changes").click();
    await expect(dialog(page).locator("ins")).toHaveText("+two {{SECRET:KEY}}");
    await close(page);
  }
  await page.getByRole("list", { name: "Snapshots" }).getByRole("link").last().click();
  await expect(page.getByRole("table")).toContainText("project/main.txt");
  if (app.kind === "local") {
    await button(page, "Restore project/main.txt").click();
    await send(page, "Restore");
    const folder = /tacita-restored-\w+/.exec(await page.getByText("tacita-restored-").innerText());
    expect(owner.read(`${folder?.[0]}/project/main.txt`).toString()).toBe("one\n");
    expect(readdirSync(owner.path(`${folder?.[0]}/project`))).toEqual(["main.txt"]);
  }
});
