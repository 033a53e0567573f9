// Times CUDA kernels in Chromium, and prints the milliseconds as JSON for `crates/bench`.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, expect } from "@playwright/test";
import { launchOptions, Page } from "../browser/page.js";
import { startCyclelab } from "../browser/servers.js";

const links = JSON.parse(process.argv[2]);
const patience = { timeout: 300_000 };

/** Runs in the page. From the next key, it times the wait for a modelled time, and for the final verdict. */
function watchVerdict() {
  const pane = document.querySelector(".verdict-pane");
  window.elapsed = new Promise((resolve) => {
    let [pressed, timed, hasBegun] = [0, 0, false];
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
    const observer = new MutationObserver(() => {
      const isBusy = pane.querySelector('[aria-busy="true"]') !== null;
      const status = pane.querySelector(".status").textContent;
      hasBegun ||= isBusy;
      if (!hasBegun || (isBusy && status !== "Checking values")) return;
      timed ||= performance.now() - pressed;
      if (status === "Checking values") return;
      observer.disconnect();
      resolve({ timed, checked: performance.now() - pressed, status });
    });
    observer.observe(pane, { subtree: true, childList: true, attributes: true, characterData: true });
  });
}

/** Gives the medians over some keystrokes, each of which adds a space to the program. */
async function timeKeys(browser, url, keys) {
  const context = await browser.newContext({ serviceWorkers: "block" });
  const lab = new Page(await context.newPage());
  await lab.page.goto(url);
  await expect(lab.verdict).toContainText("µs, modelled", patience);
  await expect(lab.status).toContainText("Correct", patience);
  await lab.editor.press("Control+End");
  const samples = [];
  for (let key = 0; key < keys; key++) {
    await lab.settled();
    await lab.page.evaluate(watchVerdict);
    await lab.page.keyboard.press(" ");
    samples.push(await lab.page.evaluate(() => window.elapsed));
    expect(samples[key].status).toContain("Correct");
  }
  await context.close();
  const median = (name) => samples.map((sample) => sample[name]).sort((a, b) => a - b)[keys >> 1];
  return { timed: median("timed"), checked: median("checked") };
}

const folder = mkdtempSync(join(tmpdir(), "cyclelab-"));
const server = await startCyclelab("target/release/cyclelab", [
  "--port",
  "0",
  "--database",
  join(folder, "boards.db"),
]);
const browser = await chromium.launch(launchOptions);
try {
  const figures = [];
  for (const [link, keys] of links) figures.push(await timeKeys(browser, server.url + link, keys));
  console.log(JSON.stringify(figures));
} finally {
  await browser.close();
  await server.stop();
  rmSync(folder, { recursive: true });
}
