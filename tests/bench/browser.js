// Drives the built site in Chromium, and prints raw figures as JSON for `crates/bench`.

import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { LabPage } from "../browser/lab-page.js";
import { launchOptions, Page } from "../browser/page.js";
import { startCyclelab } from "../browser/servers.js";
import { timeSimulator } from "./simulator.js";

const [folder, ...models] = process.argv.slice(2);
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
    await lab.page.waitForTimeout(250);
    samples.push(await timeKey(lab.page, ",", ".position", "data-time", null, false));
  }
  await lab.openPanel("Why slow?");
  return percentile(samples, 0.95);
}

/** The solution times itself, and that is taken off. */
async function timePython(lab, verdict, bundles, slots, runs) {
  const solution = `import time
OPS = {"alu": "^", "valu": "+", "load": "const", "store": "store", "flow": "add_imm"}
def slot(engine, i):
    return (OPS[engine], 0 if engine == "store" else 100 + i % 1400, 200 + i % 1300, 300 + i % 1200)[: 3 if engine in ("load", "store") else 4]
class KernelBuilder:
    def build_kernel(self, *sizes):
        started = time.perf_counter()
        self.instrs = [{e: [slot(e, 8 * (b + s)) for s in range(n)] for e, n in ${JSON.stringify(slots)}.items()} for b in range(${bundles})]
        print(1000 * (time.perf_counter() - started))`;
  await lab.openFiles({ "perf_takehome.py": solution });
  const samples = [];
  for (let run = 0; run < runs; run++) {
    await lab.settled();
    await lab.page.getByText("Finding the Python line").waitFor({ state: "hidden", timeout: 300_000 });
    await lab.page.waitForTimeout(500);
    const elapsed = await timeKey(lab.page, "Control+Enter", ...verdict);
    samples.push(elapsed - Number(await lab.page.getByRole("log").textContent()));
    if ((await lab.cycles.textContent()) !== bundles.toLocaleString("en"))
      throw new Error("the solution did not run");
  }
  return percentile(samples, 0.5);
}

/** The resident memory of the browser's page processes, workers and sandbox included, in MB. */
async function pageMemory(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const pages = processInfo.filter((info) => info.type === "renderer").map((info) => info.id);
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", pages.join()]);
  return stdout
    .trim()
    .split(/\s+/)
    .reduce((sum, size) => sum + Number(size) / 1000, 0);
}

async function timeConvolution(browser, url) {
  const lab = new Page(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  const session = await browser.newBrowserCDPSession();
  const checked = () => lab.status.filter({ hasText: "Correct" }).waitFor({ timeout: 300_000 });
  await lab.page.goto(url);
  await lab.openKernel("conv2d", "Wide");
  const [traces, checks, memories] = [[], [], []];
  const sampler = setInterval(() => pageMemory(session).then((size) => memories.push(size)), 500);
  await checked();
  for (let run = 0; run < 3; run++) {
    const started = performance.now();
    await lab.button("Run").click();
    await lab.status.filter({ hasText: "Checking values" }).waitFor();
    await lab.page.locator('.profiler[aria-busy="false"]').waitFor();
    traces.push((performance.now() - started) / 1000);
    await checked();
    checks.push((performance.now() - started) / 1000);
  }
  // With another setting, the reference's answers have to be worked out again.
  const started = performance.now();
  await lab.set("Size", "height", "226");
  await lab.status.filter({ hasText: "Checking values" }).waitFor();
  await checked();
  const afresh = (performance.now() - started) / 1000;
  clearInterval(sampler);
  return {
    convolutionAfresh: afresh,
    convolutionTrace: percentile(traces, 0.5),
    convolutionChecked: percentile(checks, 0.5),
    convolutionMemory: Math.max(...memories),
  };
}

/** From a key to the painted values of a store, which depend on the most: the slowest of the last eight. */
async function timeTileValues(browser, url) {
  const lab = new Page(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  await lab.page.addInitScript(instrument);
  await lab.page.goto(url);
  await lab.openKernel("conv2d", "Wide");
  await lab.set("Size", "height", "32");
  await lab.set("Size", "width", "16");
  await lab.verdict.getByText("height 32, width 16").waitFor({ timeout: 300_000 });
  await lab.status.filter({ hasText: "Correct" }).waitFor({ timeout: 300_000 });
  await lab.settled();
  await lab.page.getByRole("searchbox").fill("store");
  await lab.page.keyboard.press("Enter");
  await lab.page.locator(".chip").waitFor();
  await lab.openPanel("Values");
  await lab.page.locator(".heat-map").waitFor();
  await lab.page.getByRole("searchbox").focus();
  const samples = [];
  for (let store = 0; store < 8; store++)
    samples.push(await timeKey(lab.page, "Shift+Enter", ".tile-values", "data-span", null, true));
  await lab.page.close();
  return Math.max(...samples);
}

/** From choosing the file to its drawing, in a fresh profile; and the most that the tab grows by. */
async function timeModel(browser, url, path) {
  const [times, growths, session] = [[], [], await browser.newBrowserCDPSession()];
  for (let run = 0; run < 3; run++) {
    const lab = new Page(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
    const models = new LabPage(lab.page);
    await lab.page.goto(url);
    await lab.settled();
    await models.visit();
    await lab.page.waitForTimeout(1500);
    const [memories, started] = [[await pageMemory(session)], performance.now()];
    const sampler = setInterval(() => pageMemory(session).then((size) => memories.push(size)), 100);
    await models.choose(path);
    await models.drawn();
    times.push((performance.now() - started) / 1000);
    await models.idle();
    clearInterval(sampler);
    growths.push(
      (1e6 * (Math.max(...memories, await pageMemory(session)) - memories[0])) / statSync(path).size,
    );
    await lab.page.close();
  }
  return { [`open ${path}`]: percentile(times, 0.5), [`memory ${path}`]: Math.max(...growths) };
}

/** From an input event to the end of the frame's work: the figures, the plots, style and layout. */
async function timeSlider(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${url}#/practice/calculator`);
  await page.locator(".profiler[aria-busy=false] .timeline").waitFor({ state: "attached" });
  const samples = await page.getByRole("slider", { name: "Batch" }).evaluate(async (slider) => {
    const [results, times] = [document.querySelector(".groups"), []];
    for (let turn = 0; turn < 200; turn++) {
      await new Promise(requestAnimationFrame);
      const [before, started] = [results.textContent, performance.now()];
      slider.value = 12 + ((7 * turn) % 37);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      // A task that is queued in a frame runs once that frame has been painted.
      await new Promise((resolve) => setTimeout(resolve));
      times.push(performance.now() - started);
      if (results.textContent === before) throw new Error("the results did not follow the slider");
    }
    return times;
  });
  await page.close();
  return percentile(samples, 0.95);
}

async function measure(browser, url) {
  const figures = await timeSimulator(browser, url, "site");
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  await context.addInitScript(instrument);
  const requests = [];
  context.on("requestfinished", (request) => requests.push(request));
  const lab = new Page(await context.newPage());
  await lab.page.goto(url);
  await lab.settled();
  const kilobytes = (sizes) => sizes.reduce((sum, size) => sum + size) / 1000;
  await lab.page.evaluate(() => navigator.serviceWorker.ready);
  // What the service worker then asks for again comes from the browser's cache, but for the page and itself.
  const firsts = requests.filter(
    (request, at) => requests.findIndex((it) => it.url() === request.url()) === at,
  );
  const sent = await Promise.all(firsts.map((request) => request.sizes()));
  const worker = ["service-worker.js.br", "index.html"].map((name) => statSync(`dist/${name}`).size);
  figures.visit = kilobytes([
    ...sent.map((size) => size.responseBodySize + size.responseHeadersSize),
    ...worker,
  ]);
  const paths = new Set(requests.map((request) => request.url().replace(url, "") || "index.html"));
  figures.visitGzip = kilobytes([...paths].map((path) => gzipSync(readFileSync(`dist/${path}`)).length));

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
  figures.pythonOverhead = await timePython(
    lab,
    verdict,
    1500,
    { alu: 12, valu: 6, load: 2, store: 2, flow: 1 },
    9,
  );
  figures.pythonCrossing = (await timePython(lab, verdict, 500_000, { alu: 3, flow: 1 }, 3)) / 1000;
  await Promise.all(browser.contexts().map((open) => open.close()));
  figures.tileValues = await timeTileValues(browser, url);
  figures.slider = await timeSlider(browser, url);
  for (const path of models) Object.assign(figures, await timeModel(browser, url, path));
  return { ...figures, ...(await timeConvolution(browser, url)) };
}

const server = await startCyclelab("target/release/cyclelab", [
  "--port",
  "0",
  "--database",
  `${folder}/boards.db`,
]);
const browser = await chromium.launch(launchOptions);
try {
  console.log(JSON.stringify(await measure(browser, server.url)));
} finally {
  await browser.close();
  await server.stop();
}
