import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/harness/chromium";
import type { Options } from "./tests/harness";

/** A spec runs on both back ends, unless its name has one of them. */
export default defineConfig<Options>({
  testDir: "tests",
  outputDir: "../target/pages-tests",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: { launchOptions, actionTimeout: 30_000, locale: "en-GB", reducedMotion: "reduce" },
  projects: [
    { name: "local", testIgnore: "*.server.spec.ts", use: { backend: "local" } },
    { name: "server", testIgnore: "*.local.spec.ts", use: { backend: "server" } },
  ],
});
