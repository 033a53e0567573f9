// The CUDA machine in the workbench.

import { readFileSync } from "node:fs";
import { expect, test } from "./fixtures.js";
import { shared, visit } from "./leaderboard-page.js";
import { kernel } from "./library.js";

const slow = { timeout: 120_000 };
test.describe.configure({ timeout: 300_000 });

const sample = (name) => readFileSync(`crates/cli/tests/kernels/cuda/${name}`, "utf8");
const strided = { "strided.cu": sample("strided.cu"), "copy.cuh": sample("parts/copy.cuh") };
const task = (lab) => lab.page.getByRole("combobox", { name: "Task" });

/** Opens a program that has a `main`, from a task of another machine. */
async function openProgram(lab, files) {
  const payload = ([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await lab.page.getByLabel("Open files").setInputFiles(Object.entries(files).map(payload));
  await expect(task(lab)).toHaveValue("cuda-custom");
}

test("the machine loads when it is first used, its starter scores, and an edit is judged", async ({
  lab,
  page,
}) => {
  const loaded = () => page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const isRunning = () => Promise.all(page.workers().map((worker) => worker.evaluate(() => self.name)));
  expect([...(await loaded()), ...(await isRunning())].filter((name) => /cuda/.test(name))).toEqual([]);

  await task(lab).selectOption("cuda-vector-add");
  await expect(lab.verdict).toContainText("µs, modelled", slow);
  await expect(lab.status).toContainText("Correct", slow);
  await expect(lab.editor.locator(".tok-labelName", { hasText: "__global__" }).first()).toBeVisible();
  await expect(lab.button("Bundle text")).toHaveCount(0);

  await lab.typeAtEnd("\nint twice(int n) {\nreturn 2 * m;\n}");
  await expect(lab.status).toContainText("Does not build", slow);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("m");
  expect(await lab.editor.locator(".cm-line", { hasText: "return 2" }).textContent()).toBe(
    "    return 2 * m;",
  );
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Control+/");
  await expect(lab.editor.locator(".tok-comment").last()).toHaveText("// return 2 * m;");
  await expect(lab.status).toContainText("Correct", slow);
});

test("a race is shown at both its lines", async ({ lab, page }) => {
  await openProgram(lab, { "race.cu": sample("race.cu") });
  await expect(lab.verdict.locator(".problems .error").first()).toContainText("race", slow);
  await expect(page.locator(".cm-line:has(.cm-lintRange-error)")).toHaveText([/^\s*words/, /^\s*out/]);
  await lab.button("race.cu:6").first().click();
  await expect(page.locator(".line-selected")).toContainText("= threadIdx.x");
  await lab.button("race.cu:7").first().click();
  await expect(page.locator(".line-selected")).toContainText("63 - threadIdx.x");
});

test("a program that stops in its first launch has no timeline, and says so", async ({ lab, page }) => {
  await openProgram(lab, { "far.cu": sample("race.cu").replace("out[threadIdx.x]", "out[64]") });
  await expect(lab.status).toContainText("Fault", slow);
  await expect(page.getByText("there is nothing to profile")).toBeVisible();
});

test("Stop ends an endless kernel, and the next program runs", async ({ lab }) => {
  const endless = sample("race.cu").replace("__syncthreads();", "for (;;) atomicAdd(out, 1);");
  await openProgram(lab, { "endless.cu": endless });
  await lab.button("Stop").click();
  await expect(lab.status).toContainText("Stopped");
  await lab.write(sample("race.cu").replace("    out[", "    __syncthreads();\n    out["));
  await expect(lab.verdict).toContainText("µs, modelled", slow);
  await expect(lab.verdict.locator(".problems .error")).toHaveCount(0);
});

test("a program and its header open together, and a line's counts lead to its lanes", async ({
  lab,
  page,
}) => {
  await openProgram(lab, strided);
  await expect(page.locator(".file-tabs").getByRole("tab")).toHaveText(["strided.cu", "parts/copy.cuh"]);
  await expect(page.getByRole("log")).toContainText("copied 4096 words", slow);
  await lab.settled();
  await lab.button("See the counts for each line").click();
  const lines = lab.panel.getByRole("region").first();
  const load = lines.getByRole("row", { name: /from\[i \* stride\]/ });
  await expect(load).toContainText("4,096");
  await lines
    .getByRole("button", { name: /sectors/i })
    .first()
    .click();
  await expect(lines.locator("tbody tr").first()).toContainText("from[i * stride]");

  await load.getByRole("button", { name: "Example" }).click();
  await expect(page.locator(".line-selected")).toContainText("from[i * stride]");
  const lanes = lab.panel.getByRole("img", { name: /^The lanes of this access/ });
  await expect(lanes).toHaveAccessibleName(/32 sectors/);
  await expect(lanes.locator(".lane")).toHaveText(Array.from({ length: 32 }, (_, lane) => `${lane}`));

  await page.getByRole("textbox", { name: /^launch/ }).fill("1");
  await page.keyboard.press("Enter");
  await lab.openPanel("Counts");
  await expect(load).not.toContainText("4,096", slow);
  await expect(load).toContainText("512");
});

test("a link and a draft keep the header and the launch, and a header alone is refused", async ({
  lab,
  page,
  friend,
}) => {
  await lab.openFiles({ "copy.cuh": strided["copy.cuh"] });
  await expect(lab.alert).toContainText("copy.cuh is a header");
  await openProgram(lab, strided);
  await page.getByRole("textbox", { name: /^launch/ }).fill("1");
  await page.keyboard.press("Enter");
  const theirs = await friend(await lab.shareLink());
  await expect(page.locator(".save-state")).toHaveText("Saved");
  await page.reload();
  for (const one of [lab, theirs]) {
    await expect(one.page.getByRole("textbox", { name: /^launch/ })).toHaveValue("1");
    await expect(one.page.getByRole("log")).toContainText("copied 4096 words", slow);
  }
});

test("a program with a header is submitted as one file, which a reader can open", async ({
  lab,
  start,
  friend,
}) => {
  await visit(lab, (await start.cyclelab()).url);
  await task(lab).selectOption("cuda-vector-add");
  await lab.openFiles({
    "add.cu": `#include "mine.cuh"\n${kernel("cuda-vector-add/0-starter.cu")}`,
    "mine.cuh": "// From my header.\n",
  });
  await expect(lab.verdict).toContainText("Result of add.cu", slow);
  await expect(lab.status).toContainText("Correct", slow);
  const time = await lab.cycles.textContent();
  await lab.button("Submit").click();
  await lab.claim("ann");
  await expect(lab.dialog).toContainText("sent as one file, with the headers that it includes");
  await lab.dialog.getByLabel("Let anyone read the source").check();
  await lab.button("Send it").click();
  await lab.dialog.getByRole("link", { name: "Rank 1 of 1" }).click(slow);

  const theirs = await friend(lab.page.url());
  await shared(theirs).getByRole("button", { name: "Open" }).click();
  await expect(theirs.editor).toContainText("From my header.");
  await expect(theirs.cycles).toHaveText(time, slow);
});

test("a task of one's own has a stub, and checks a kernel against its reference", async ({ lab, page }) => {
  await page.getByRole("button", { name: /^File/ }).click();
  await page.getByRole("button", { name: /^New task.*CUDA/ }).click();
  await expect(lab.status).toContainText("Wrong result", slow);
  await page.locator(".file-tabs").getByRole("tab", { name: "kernel.cu" }).click();
  await expect(lab.editor).toContainText("void solve(const float* x, float* out, float factor, int n)");
  await lab.write(`__global__ void scale(const float* x, float* out, float factor, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) out[i] = factor * x[i];
}
void solve(const float* x, float* out, float factor, int n) {
    scale<<<(n + 255) / 256, 256>>>(x, out, factor, n);
}`);
  await expect(lab.status).toContainText("Correct", slow);
  await expect(lab.verdict).toContainText(/Milestone beaten.*Enough blocks/);
});
