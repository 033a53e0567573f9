// Drives the built site in Chromium, and prints raw figures as JSON for `crates/bench`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "@playwright/test";
import { launchOptions, Page } from "../browser/page.js";

const [folder] = process.argv.slice(2);
const percentile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)];

/** Runs in the page. It times frames, with their rasterising, and the wait from a key to a change. */
function instrument() {
  const request = window.requestAnimationFrame;
  window.frameTimes = [];
  window.requestAnimationFrame = (draw) =>
    request((time) => {
      const started = performance.now();
      draw(time);
      if (!window.isTimingFrames) return;
      document.querySelector(".timeline canvas").getContext("2d").getImageData(0, 0, 1, 1);
      window.frameTimes.push(performance.now() - started);
    });
  addEventListener("keydown", (event) => Object.assign(window, { keyTime: event.timeStamp }), true);
  window.untilChange = (selector, attribute, isWanted, waitsForFrame) => {
    const element = document.querySelector(selector);
    window.elapsed = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (isWanted !== null && element.getAttribute(attribute) !== isWanted) return;
        observer.disconnect();
        const finish = () => resolve(performance.now() - window.keyTime);
        waitsForFrame ? request(() => setTimeout(finish)) : finish();
      });
      observer.observe(element, { attributeFilter: [attribute] });
    });
  };
}

async function timeKey(page, key, ...change) {
  await page.evaluate((change) => window.untilChange(...change), change);
  await page.keyboard.press(key);
  return page.evaluate(() => window.elapsed);
}

async function timeTyping(lab, ...change) {
  await lab.settled();
  await lab.editor.click();
  await lab.page.keyboard.press("Control+End");
  const samples = [];
  for (let key = 0; key < 15; key++) {
    samples.push(await timeKey(lab.page, "#", ...change));
    await lab.page.waitForTimeout(150);
  }
  return percentile(samples, 0.5);
}

/** Zooms from the whole run down to single operations and back, panning at each level. */
async function timeFrames(lab) {
  const { page } = lab;
  await lab.settled();
  await lab.timeline.hover();
  await lab.timeline.focus();
  await page.evaluate(() => Object.assign(window, { frameTimes: [], isTimingFrames: true }));
  for (const key of [..."wda".repeat(28), ..."sad".repeat(28)]) {
    await page.keyboard.press(key);
    await page.waitForTimeout(20);
  }
  return percentile(
    await page.evaluate(() => Object.assign(window, { isTimingFrames: false }).frameTimes),
    0.95,
  );
}

async function timeSteps(lab, cycles) {
  const samples = [];
  for (let place = 1; place <= 40; place++) {
    await lab.debugAt(Math.floor((cycles * place) / 40));
    await lab.timeline.focus();
    await lab.page.waitForTimeout(40);
    samples.push(await timeKey(lab.page, ",", ".position", "data-time", null, false));
  }
  await lab.openPanel("Why slow?");
  return percentile(samples, 0.95);
}

async function timeSimulator(page, url) {
  await page.route("**/bench/*", (route) =>
    route.fulfill({ path: `target${new URL(route.request().url()).pathname}` }),
  );
  await page.goto(`${url}icon.svg`);
  return page.evaluate(async () => {
    const bench = await import("/bench/cyclelab_bench.js");
    await bench.default();
    return { starter: bench.timeSimulation("starter"), dense: bench.timeSimulation("dense") };
  });
}

async function measure(browser, url) {
  const figures = await timeSimulator(await browser.newPage(), url);
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  await context.addInitScript(instrument);
  const sizes = [];
  context.on("requestfinished", (request) => sizes.push(request.sizes()));
  const lab = new Page(await context.newPage());
  await lab.page.goto(url);
  await lab.settled();
  figures.visit =
    (await Promise.all(sizes)).reduce(
      (sum, size) => sum + size.responseBodySize + size.responseHeadersSize,
      0,
    ) / 1000;

  const verdict = [".verdict-pane [role=status]", "aria-busy", "false", false];
  figures.keyStarter = await timeTyping(lab, ...verdict);
  figures.traceStarter = await timeTyping(lab, ".profiler", "aria-busy", "false", true);
  figures.frameStarter = await timeFrames(lab);
  figures.stepStarter = await timeSteps(lab, 147_734);
  await lab.openKernel("trie-walk", "Interleaved");
  figures.keyInterleaved = await timeTyping(lab, ...verdict);
  await lab.openFiles(`${folder}/dense.vliw`);
  figures.keyDense = await timeTyping(lab, ...verdict);
  await lab.openFiles(`${folder}/long.vliw`);
  figures.frameLong = await timeFrames(lab);
  figures.stepLong = await timeSteps(lab, 51 * 1309);
  return figures;
}

const server = spawn("target/release/cyclelab", ["serve", "--port", "0", "--site", "dist"]);
const browser = await chromium.launch(launchOptions);
try {
  const [url] = String(await once(server.stdout, "data")).match(/http\S+/);
  console.log(JSON.stringify(await measure(browser, url)));
} finally {
  await browser.close();
  server.kill();
}
