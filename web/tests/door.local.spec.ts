import { expect, goTo, letters, test } from "./harness";
import { button, dialog, send, submit } from "./harness/steps";

test("a link lets one browser in, which stays in", async ({ page, browser, owner }) => {
  const ui = await owner.ui("--section", "secrets");
  await page.goto(ui.link);
  const heading = page.getByRole("heading", { level: 1 });
  await expect(heading).toHaveText("Secrets");
  expect(page.url()).not.toContain("link");
  await page.reload();
  await expect(heading).toHaveText("Secrets");
  expect(await page.context().cookies()).toEqual([]);

  const other = await browser.newPage();
  await other.goto(ui.origin);
  await expect(other.getByRole("alert")).toContainText(/only by a one-time link/i);
  await other.goto(ui.link);
  await expect(other.getByRole("alert")).toContainText(/used already.*tacita ui/i);
  await expect(other.getByRole("navigation")).toBeHidden();
  await other.close();

  // The binary has its files only in Brotli.
  for (const [offer, encoding] of Object.entries({ "gzip, br": "br", "gzip, br;q=0": null })) {
    const index = await fetch(ui.origin, { headers: { "accept-encoding": offer } });
    expect(index.headers.get("content-encoding")).toBe(encoding);
    expect(await index.text()).toContain("</html>");
  }

  // Pages on another port of loopback share the host name, and get nothing by it.
  const neighbour = await page.context().newPage();
  await neighbour.goto((await owner.ui()).origin);
  await expect(neighbour.getByRole("alert")).toContainText(/only by a one-time link/i);
});

test("the first run leads from nothing to a protected agent", async ({ page, newMachine, server }) => {
  const [machine, passphrase] = [newMachine(), letters()];
  machine.write(".hermes/config.yaml", "{}\n");
  await page.goto((await machine.ui()).link);
  await page.getByLabel("Device name").fill("desk");
  await page.getByLabel("Ask for a passphrase").check();
  for (const field of await page.locator("[type=password]").all()) await field.fill(passphrase);
  await button(page, "Create my keys").click();
  const [summary, steps] = [page.getByLabel("Summary"), page.getByRole("region", { name: "Get started" })];
  await expect(summary).toContainText(/needs you/i);

  await button(steps, "Make a kit").click();
  await send(page, "Write kit", { Passphrase: passphrase });
  await expect(dialog(page)).toContainText(machine.path("tacita-recovery-kit.txt"));
  await submit(page, "Done");

  await button(steps, "Add a remote").click();
  await send(page, "Add", { Address: machine.path("usb") });
  await expect(dialog(page).getByRole("alert")).toContainText("tacita remote add NAME FOLDER");
  const { code } = await server.admin<{ code: string }>(["invite"]);
  await submit(page, "Add", { Address: server.url, Invitation: code });

  await button(steps, "Add secret").click();
  await submit(page, "Save", { Name: "KEY", Value: letters() });
  await button(steps, "Protect Hermes").click();
  await submit(page, "Install");
  await expect(steps).toBeHidden();
  expect(machine.read(".hermes/config.yaml").toString()).toContain("tacita");

  await button(page, "Sync now").first().click();
  await expect(summary).toContainText(/in step/i);
  expect(await machine.json(["status"])).toMatchObject({
    device: "desk",
    keystore: "passphrase",
    has_kit: true,
    secrets: 1,
  });
  await goTo(page, "Agents");
  await expect(page.getByRole("region", { name: "Devices" })).toContainText("desk");
});
