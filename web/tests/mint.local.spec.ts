import { rmSync } from "node:fs";
import { expect, goTo, test as base } from "./harness";
import { CHAIN_ID, Node, Wallet } from "./harness/chain";
import { inspect } from "./harness/inspect";
import { button, dialog, submit } from "./harness/steps";

const test = base.extend<{ node: Node }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async node({}, use) {
    const node = await Node.start();
    await use(node);
    await node.stop();
  },
});

test("a wallet mints cards, and a new home recalls them from the chain alone", async ({
  app,
  page,
  owner,
  newMachine,
  node,
}) => {
  const wallet = new Wallet(node);
  await wallet.install(page);
  await owner.run(["memory", "add", "The spare key is under the heron."]);
  await owner.run(["memory", "add", "The shop opens at nine.", "--public"]);
  await app.open("Memory");
  const card = (text: string) => page.getByRole("article").filter({ hasText: text });
  await expect(card("heron")).toBeVisible();
  await expect(page.locator("body")).not.toContainText(/mint|chain|wallet/i);

  const [address = ""] = await node.call<string[]>("eth_accounts");
  const chain = ["--rpc", node.url, "--chain-id", `${CHAIN_ID}`, "--wallet", address];
  await owner.run(["chain", "set", ...chain, "--signer", node.url]);
  const { contract } = await owner.json<{ contract: string }>(["chain", "deploy", "--yes"]);
  await app.open("Memory");
  await button(page, "Mint").click();
  const listed = dialog(page).getByRole("list", { name: "Cards to mint" });
  const readers = dialog(page).getByRole("list", { name: "Readers" });
  await expect(listed).toHaveText("The spare key is under the heron.");
  await expect(readers).toContainText(/recovery kit.*laptop/);
  await expect(dialog(page)).toContainText(/Left out: 1 public card.*Estimated cost[\d.]+ ETH.*cannot be erased/);

  const approve = () => button(dialog(page), "Approve in wallet").click();
  const alert = dialog(page).getByRole("alert");
  wallet.chainId = 1;
  await approve();
  await expect(alert).toContainText("The wallet is on chain 1, and Tacita is set to chain 31337");
  expect(wallet.asked).toBe(0);

  Object.assign(wallet, { chainId: CHAIN_ID, approves: false });
  await approve();
  await expect(alert).toContainText("The wallet did not approve");

  wallet.approves = true;
  const funds = await node.call("eth_getBalance", address, "latest");
  await dialog(page).getByLabel("Publish the public cards too").check();
  await expect(readers).toContainText("Anyone 1 public card");
  await inspect(page, "memory, mint", { once: true });
  await node.call("anvil_setBalance", address, "0x1");
  await approve();
  await expect(alert).toContainText(/too few funds/i);
  await node.call("anvil_setBalance", address, funds);
  await page.keyboard.press("Escape");

  await button(page, "Mint").click();
  await dialog(page).getByLabel("Publish the public cards too").check();
  await expect(listed.getByRole("listitem")).toHaveCount(2);
  wallet.asked = 0;
  await approve();
  await expect(dialog(page)).toContainText(/Minted 2 cards.*The fee was/);
  expect(wallet.asked).toBe(1);
  await submit(page, "Done");
  for (const text of ["heron", "shop"]) await expect(card(text)).toContainText(/On chain, no\. \d/);

  await button(page, "Mint").click();
  await expect(alert).toContainText(/nothing|no card/i);

  const { publisher } = await owner.json<{ publisher: string }>(["memory", "pack", "make", "shop", "--out", "pack"]);
  expect(await owner.fails(["memory", "pack", "mint", "-", "--yes"], "my diary")).toContain("is no pack");
  await owner.run(["memory", "pack", "mint", "pack", "--yes"]);

  const heir = newMachine();
  heir.write("kit.txt", await owner.kit());
  await page.goto("about:blank");
  await owner.run(["daemon", "stop"]);
  rmSync(owner.path(".tacita"), { recursive: true });
  await heir.run(["chain", "restore", "--kit", "kit.txt", ...chain, "--contract", contract, "--keystore", "file"]);
  await page.goto((await heir.ui()).link);
  await goTo(page, "Memory");
  await page.getByLabel("Question").fill("where is the spare key?");
  await expect(page.getByRole("list", { name: "Recalled" })).toContainText("under the heron");
  await expect(card("shop")).toContainText(/Public.*On chain/);

  const addPacks = ["memory", "pack", "add", "--minted-by", address, "--publisher"];
  expect(await heir.fails([...addPacks, "7".repeat(64)])).toContain("no pack that is signed by");
  await heir.run([...addPacks, publisher]);
  expect(await heir.run(["memory", "guide", "the shop opens at nine"])).toContain("Pack shop");
});
