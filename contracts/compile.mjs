// Checks that the committed bytecode is what Ledger.sol compiles to. With --write, renews it.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const beside = (name) => new URL(name, import.meta.url);
const solc = createRequire(beside("../target/tools/chain/"))("solc");

const input = {
  language: "Solidity",
  sources: { "Ledger.sol": { content: readFileSync(beside("Ledger.sol"), "utf8") } },
  settings: {
    // No newer opcode, so that it runs on chains that lag behind Ethereum.
    evmVersion: "paris",
    optimizer: { enabled: true, runs: 200 },
    // Without a hash of the source, a changed comment leaves deployed contracts valid.
    metadata: { appendCBOR: false },
    outputSelection: { "*": { Ledger: ["evm.bytecode.object", "evm.deployedBytecode.object"] } },
  },
};
const { errors = [], contracts } = JSON.parse(solc.compile(JSON.stringify(input)));
if (errors.length > 0) throw new Error(errors.map((error) => error.formattedMessage).join(""));

const { bytecode, deployedBytecode } = contracts["Ledger.sol"].Ledger.evm;
for (const [name, { object }] of Object.entries({ "Ledger.bin": bytecode, "Ledger.bin-runtime": deployedBytecode })) {
  if (process.argv.includes("--write")) writeFileSync(beside(name), `${object}\n`);
  if (readFileSync(beside(name), "utf8") !== `${object}\n`) {
    throw new Error(`${name} is not what Ledger.sol compiles to. Run \`node contracts/compile.mjs --write\`.`);
  }
}
