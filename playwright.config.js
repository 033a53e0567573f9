import { rmSync } from "node:fs";
import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser/page.js";

const DATABASE = "target/browser-tests.db";
// Each worker reads this file too, by which time the server has the database open.
if (!process.env.TEST_WORKER_INDEX)
  for (const part of ["", "-wal", "-shm"]) rmSync(DATABASE + part, { force: true });

export default defineConfig({
  testDir: "tests/browser",
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { viewport: { width: 1440, height: 900 }, actionTimeout: 30_000, launchOptions },
  webServer: {
    command: `cargo run --quiet --package cyclelab -- serve --port 0 --site dist --database ${DATABASE}`,
    // Playwright takes its base URL from the variable that this group sets.
    wait: { stdout: /(?<playwright_test_base_url>http:\S+)/ },
    timeout: 600_000,
  },
});
