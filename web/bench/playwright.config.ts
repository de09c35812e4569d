import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { defineConfig } from "@playwright/test";
import walks from "../playwright.config";

// On the build's disk and not in /tmp, which may be memory.
process.env.TMPDIR = resolve(import.meta.dirname, "../../target/bench");
mkdirSync(process.env.TMPDIR, { recursive: true });

const PATIENCE = 10 * 60_000;

export default defineConfig(walks, {
  testDir: ".",
  testMatch: "*.bench.ts",
  outputDir: "../../target/pages-tests",
  timeout: PATIENCE,
  expect: { timeout: PATIENCE },
  use: { actionTimeout: PATIENCE },
});
