import { expect, goTo, letters, type Machine, test } from "./harness";
import { button, close, dialog, overhear, submit } from "./harness/steps";

/** By way of a file, since output is scrubbed. */
async function valueOf(owner: Machine, name: string): Promise<string> {
  await owner.run(["run", "--shell", `printf %s {{SECRET:${name}}} > received`]);
  return owner.read("received").toString();
}

test("secrets are listed, added and replaced, and no value reaches the page", async ({ app, page, owner }) => {
  const [stored, added, replaced, kept, dropped] = [letters(), letters(), letters(), letters(), letters()];
  await owner.run(["secret", "set", "STORED", "--host", "api.example.com"], stored);
  await valueOf(owner, "STORED");
  await owner.run(["drive", "save", "received", "--as", "leak.txt"]);
  for (const token of [kept, dropped])
    await owner.run(["--agent", "scout", "scrub", "--capture"], `api_key = "${token}"\n`);
  const heard = await overhear(page);
  await app.open("Secrets");
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });
  await expect(row("STORED")).toContainText("api.example.com");
  await expect(row("STORED").locator("time").first()).toBeAttached();

  await button(page, "Add secret").click();
  await submit(page, "Save", { Name: "shop/ADDED", Value: added, Hosts: "db.example.com:5432" });
  await expect(row("shop/ADDED")).toContainText(/db\.example\.com:5432.*never/);
  await button(page, "Replace STORED").click();
  await submit(page, "Save", { Value: replaced });

  const captured = page.getByRole("region", { name: "Captured values" });
  await button(captured, "Drop").first().click();
  await submit(page, "Drop");
  await expect(captured.getByRole("listitem")).toHaveCount(1);
  await button(captured, "Name it").click();
  await submit(page, "Save", { Name: "KEPT" });
  await expect(captured).toBeHidden();

  await app.pull();
  expect(await valueOf(owner, "shop/ADDED")).toBe(added);
  expect(await valueOf(owner, "STORED")).toBe(replaced);
  expect([kept, dropped]).toContain(await valueOf(owner, "KEPT"));

  await goTo(page, "Files");
  await button(page, "leak.txt").click();
  await expect(dialog(page).locator("pre")).toContainText("{{SECRET:STORED");
  await close(page);
  expect(heard()).toContain("api.example.com");
  expect([stored, added, replaced, kept, dropped].filter((value) => heard().includes(value))).toEqual([]);
});
