import { randomBytes } from "node:crypto";
import { expect, goTo, type Machine, test } from "./harness";
import { button, upload } from "./harness/steps";

async function holds(owner: Machine, name: string, content: Buffer): Promise<boolean> {
  await owner.run(["drive", "fetch", name, "--to", `fetched ${name}`]);
  return owner.read(`fetched ${name}`).equals(content);
}

test("a dropped connection and a full quota get a plain message, and nothing is lost", async ({
  app,
  page,
  owner,
  server,
}) => {
  const [first, second] = [randomBytes(200_000), randomBytes(3 << 20)];
  const account = (await owner.json<{ owner: string }>(["status"])).owner;
  await owner.kit();
  await app.open("Files");
  const transfers = page.getByLabel("Transfers");

  // The server is really killed. `tacita ui` cannot come back without a new link, so there the browser goes offline.
  await (app.kind === "server" ? server.stop() : page.context().setOffline(true));
  await upload(page, "first.bin", first);
  await expect(transfers.getByRole("alert")).toContainText(/connection|reach/i);
  await (app.kind === "server" ? server.start() : page.context().setOffline(false));
  await button(transfers, "Retry").click();
  await expect(transfers).toBeHidden();
  await owner.run(["sync"]);
  expect(await holds(owner, "first.bin", first)).toBe(true);

  // browser.server.spec.ts fills the quota from a server's page.
  if (app.kind === "server") return;

  // The home has the file, and only its copy waits.
  await server.admin(["quota", account, "2MiB"]);
  await upload(page, "second.bin", second);
  await expect(button(page, "second.bin")).toBeVisible();
  await goTo(page, "Overview");
  await button(page, "Sync now").first().click();
  await expect(page.getByRole("alert").first()).toContainText(/quota|full/i);
  await server.admin(["quota", account, "none"]);
  await owner.run(["sync"]);
  expect(await holds(owner, "second.bin", second)).toBe(true);
});
