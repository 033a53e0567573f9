import { rmSync } from "node:fs";
import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser/page.js";

import { CYCLELAB } from "./tests/browser/servers.js";

const DATABASE = "target/browser-tests.db";
// Each worker reads this file too, by which time the server has the database open.
if (!process.env.TEST_WORKER_INDEX)
  for (const part of ["", "-wal", "-shm"]) rmSync(DATABASE + part, { force: true });

export default defineConfig({
  testDir: "tests/browser",
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  // A test that passes only on its second try is listed as flaky, and does not fail the run.
  retries: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    launchOptions,
    // It would hide requests from the tests that hold or mock them. Those that are about it turn it on.
    serviceWorkers: "block",
  },
  projects: [
    { name: "chromium", testIgnore: "journeys.spec.js" },
    {
      name: "phone",
      testMatch: "journeys.spec.js",
      use: { viewport: { width: 390, height: 800 }, hasTouch: true },
    },
    {
      name: "firefox",
      testMatch: "journeys.spec.js",
      // The ordinary Firefox, driven by WebDriver BiDi. Playwright 1.66 sends it a command that Firefox 153 lacks.
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.CYCLELAB_FIREFOX },
        serviceWorkers: "allow",
      },
    },
  ],
  webServer: {
    command: `${CYCLELAB} serve --port 0 --site dist --database ${DATABASE}`,
    // Playwright takes its base URL from the variable that this group sets.
    wait: { stdout: /(?<playwright_test_base_url>http:\S+)/ },
    timeout: 60_000,
  },
});
