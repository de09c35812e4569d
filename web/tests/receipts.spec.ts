import { expect, goTo, letters, test } from "./harness";
import { button, close, dialog, send } from "./harness/steps";

test("the overview and the receipts say how things stand", async ({ app, page, owner, server }) => {
  const value = letters();
  await owner.run(["secret", "set", "KEY"], value);
  const output = await owner.run(["scrub"], `one ${value}\ntwo ${value}\n`);
  const call = {
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    cwd: owner.root,
    tool_input: { command: "tacita ui" },
  };
  expect(await owner.run(["hook", "claude-code", "--settings", ".claude"], JSON.stringify(call))).toContain("deny");
  await owner.kit();
  await owner.run(["sync"]);

  await app.open("Overview");
  await expect(page.getByLabel("Summary")).toContainText(/in step.*Storage used\s*[\d.]+ \w+/i);
  const doctor = page.getByRole("region", { name: "Doctor" });
  await expect(doctor).toContainText(app.kind === "local" ? "Running as process" : "needs the local daemon");

  await goTo(page, "Receipts");
  await expect(page.getByRole("region", { name: "The last 30 days" })).toContainText(/2 masked.*1 refused/);
  await expect(page.getByRole("region", { name: "Verification" })).toContainText(/Verified.*Anchored on/);
  const lines = page.getByRole("list", { name: "Timeline" }).getByRole("listitem");
  await page.getByLabel("Kind").selectOption("Refusals");
  await expect(lines).toHaveText([/owner_only/]);
  await page.getByLabel("Kind").selectOption("All events");
  await page.getByLabel("Filter by name").fill("key");
  await expect(lines).toHaveText([/Text scrubbed.*2 masked/, /Secret set/]);

  await button(page, "Check an output").click();
  await send(page, "Check", { Output: output });
  await expect(dialog(page)).toContainText("Exactly these bytes");
  await send(page, "Check", { Output: output.trim() });
  await expect(dialog(page)).toContainText("but for its line ends");
  await send(page, "Check", { Output: output.replace("one", "won") });
  await expect(dialog(page)).toContainText("No receipt matches");
  await close(page);

  await server.stop();
  await button(page, "Verify again").click();
  await expect(page.getByRole("region", { name: "Verification" })).toContainText("Not confirmed on");
});
