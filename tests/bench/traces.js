// Opens each trace in Chromium, in a fresh profile, and prints as JSON the seconds until it is on screen.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions, Page } from "../browser/page.js";
import { startCyclelab } from "../browser/servers.js";

/** The time includes loading the page's module and its worker. */
async function timeOpening(browser, url, path) {
  const context = await browser.newContext({ serviceWorkers: "block" });
  const page = await context.newPage();
  await page.goto(url);
  await new Page(page).settled();
  const started = performance.now();
  await page.getByLabel("Open files").setInputFiles(path);
  await page.getByRole("region", { name: "The five slowest" }).waitFor({ timeout: 120_000 });
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
  const seconds = (performance.now() - started) / 1000;
  await context.close();
  return seconds;
}

const folder = mkdtempSync(join(tmpdir(), "cyclelab-"));
const flags = ["--port", "0", "--database", join(folder, "boards.db")];
const server = await startCyclelab("target/release/cyclelab", flags);
const browser = await chromium.launch(launchOptions);
try {
  const seconds = [];
  for (const path of process.argv.slice(2)) seconds.push(await timeOpening(browser, server.url, path));
  console.log(JSON.stringify(seconds));
} finally {
  await browser.close();
  await server.stop();
  rmSync(folder, { recursive: true });
}
