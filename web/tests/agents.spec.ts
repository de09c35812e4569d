import type { Page } from "@playwright/test";
import { expect, goTo, type Machine, test } from "./harness";
import { button, dialog, send, submit } from "./harness/steps";

interface Member {
  name: string;
  rights: string[];
  expires: string;
}

async function takeCode(page: Page, fields: Record<string, string>): Promise<string> {
  await send(page, "Make a code", fields);
  const code = await page.getByLabel("One-time code").innerText();
  await submit(page, "Done");
  return code;
}

async function member(owner: Machine, name: string): Promise<Member | undefined> {
  return (await owner.json<{ members: Member[] }>(["member", "list"])).members.find((member) => member.name === name);
}

test("an agent is added, approved with a passkey, given rights, renewed and revoked, and a folder is shared", async ({
  app,
  page,
  owner,
  newMachine,
  authenticator,
  startServer,
}) => {
  await startServer();
  await app.open("Agents");
  await button(page, "Add agent").click();
  const [agent, code] = [newMachine(), await takeCode(page, { Name: "scout" })];
  const number = /\d{4}-\d{4}-\d{4}/.exec(await agent.fails(["enrol", "-", "--wait", "0"], code))?.[0];

  await button(page, "Approve").click();
  await expect(dialog(page).locator("output")).toHaveText(`${number}`);
  await authenticator.forges(true);
  await send(page, "Approve with a passkey");
  await expect(dialog(page).getByRole("alert")).toContainText("does not verify");
  await agent.fails(["enrol", "--wait", "0"]);
  await authenticator.forges(false);
  await submit(page, "Approve with a passkey");
  await agent.run(["enrol"]);
  await agent.run(["drive", "save", agent.write("found.txt", "a finding")]);
  await agent.run(["snapshot", "create", "found.txt", "--label", "before the trip"]);
  await agent.run(["sync"]);

  const line = page.getByRole("listitem").filter({ hasText: "scout" });
  await expect(line).toContainText("May read and add");
  await button(line, "Rights").click();
  await dialog(page).getByLabel("Delete", { exact: true }).check();
  await submit(page, "Save");
  await app.pull();
  const before = await member(owner, "scout");
  expect(before?.rights).toEqual(["read", "add", "delete"]);
  await button(line, "Renew").click();
  await expect(page.getByText("Lease renewed")).toBeVisible();
  await owner.run(["sync"]);
  expect(Date.parse(`${(await member(owner, "scout"))?.expires}`)).toBeGreaterThan(Date.parse(`${before?.expires}`));

  await app.open("Files");
  await page.getByRole("link", { name: "scout" }).click();
  await expect(button(page, "found.txt")).toBeVisible();
  await page.getByRole("link", { name: "Snapshots" }).click();
  await expect(page.getByRole("list", { name: "Snapshots" })).toContainText("before the trip");
  await goTo(page, "Agents");
  await button(line, "Revoke").click();
  await submit(page, "Revoke");
  await expect(line).toContainText("Revoked");
  await expect.poll(() => agent.run(["sync"]).catch(String)).toMatch(/revoked/);
  if (app.kind === "server") return;

  // Sharing needs the local daemon.
  owner.write("trip/plan.txt", "north");
  await owner.run(["drive", "save", "trip"]);
  await app.open("Files");
  await button(page, "Actions for trip").click();
  await page.getByRole("menuitem", { name: "Share" }).click();
  const [guest, offer] = [await newMachine().init("guest"), await takeCode(page, { Person: "guest" })];
  const accepting = guest.run(["share", "accept", "-", "--as", "trip"], offer);
  await goTo(page, "Agents");
  await button(page, "Approve").click();
  await submit(page, "Approve with a passkey");
  await accepting;
  await expect(page.getByRole("region", { name: /people/i })).toContainText("guest");
  expect(await guest.run(["drive", "list", "trip"])).toContain("plan.txt");
});
