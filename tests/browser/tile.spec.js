import { expect, test } from "./fixtures.js";
import { kernelPath } from "./library.js";

const slow = { timeout: 120_000 };
test.describe.configure({ timeout: 300_000 });

async function openTask(lab, task) {
  await lab.page.getByRole("combobox", { name: "Task" }).selectOption(task);
  await expect(lab.verdict).toContainText("µs, modelled", slow);
}

test("a convolution shows its time first, can be stopped, and is then checked", async ({ lab, page }) => {
  await lab.openKernel("conv2d", "Wide");
  await expect(lab.cycles).toHaveText("2,933.6", slow);
  await expect(lab.verdict).toContainText("21.6% of the chip’s peak FLOPs");
  await expect(lab.status).toHaveText("Checking values");
  await lab.settled();
  await expect(lab.verdict.getByRole("progressbar")).not.toHaveAttribute("value", "0");
  await lab.button("Stop").click();
  await expect(lab.status).toHaveText("Timed, not checked");
  await expect(lab.cycles).toHaveText("2,933.6");

  await page.getByLabel("dtype").selectOption("fp16");
  await expect(lab.status).toContainText("Correct", slow);
  await expect(lab.verdict).toContainText("The course's limit, 1,300 µs");
  await expect(lab.panel.getByRole("img", { name: /of the roof/ })).toBeVisible();
  await lab.openPanel("Summary");
  await expect(lab.panel.getByRole("row", { name: /^model_flops/ })).toContainText("58137772032");
  await expect(lab.panel.getByRole("row", { name: /^useful/ })).toContainText("µs");
  await lab.openPanel("Tensors");
  await expect(lab.panel.getByRole("row", { name: /^taps/ })).toContainText("36");
  await expect(page.getByRole("tab", { name: "Debugger" })).toHaveCount(0);
});

test("the guided path leads through the limit, overlap and a wrong allocation", async ({ lab, page }) => {
  await openTask(lab, "vector-add");
  await lab.button("Why not 256?").click();
  await expect(lab.verdict).toContainText("has 256 partitions; the limit is 128", slow);
  await expect(page.locator(".cm-lintRange-error").first()).toBeVisible();
  await lab.button("As few transfers as can be").click();
  await expect(lab.cycles).toHaveText("31.9", slow);
  await lab.settled();
  await lab.page.mouse.click(...(await lab.pointAt("VectorE", 0.66)));
  await expect(lab.panel).toContainText(/waited for\s*the result of the load of line 23/);
  await expect(page.locator(".line-selected")).toContainText("nl.add");

  await lab.button("More transfers, less time").click();
  await expect(lab.cycles).toHaveText("28.3", slow);
  await expect(lab.status).toContainText("Correct");
  await lab.openPanel("Compare");
  const earlier = page.getByLabel("Against").locator("option", { hasText: "As few transfers" });
  await page.getByLabel("Against").selectOption(await earlier.getAttribute("value"));
  await expect(lab.panel.getByRole("row", { name: /^dma load/ })).toContainText(/2\s*4\s*\+2/, slow);

  await lab.button("Allocate wrongly").click();
  await expect(lab.status).toContainText("Wrong result", slow);
  await expect(lab.verdict.locator(".problems li").first()).toContainText("overwrites a_tiles");
  await expect(lab.verdict.getByRole("img", { name: "Where the wrong values lie" })).toBeVisible();
});

test("a sweep finds the best tile, and the board keeps chips apart", async ({ lab, page }) => {
  await lab.openKernel("vector-add", "Streamed");
  await expect(lab.status).toContainText("Correct", slow);
  await lab.button("Sweep").click();
  await page.getByLabel("Values").fill("10, 250, 2000");
  await page.keyboard.press("Enter");
  await lab.button("Start").click();
  await expect(page.getByRole("dialog")).toContainText("Finished: 3 of 3", slow);
  await expect(lab.dialog).toContainText(
    /present program is already the best of these, at [\d.]+ µs, modelled/,
  );
  await expect(lab.dialog.locator("tr", { hasText: "±0" }).locator("code")).toHaveText("250");
  await lab.button("Close").click();
  // A run with a library kernel's own figures is not the person's.
  await lab.replace("FREE_DIM = 1000", "FREE_DIM = 250");
  await expect(lab.verdict.locator(".runs")).toBeVisible(slow);

  await page.getByRole("link", { name: "Leaderboard" }).click();
  await expect(page.locator("tr.library")).toHaveCount(4, slow);
  await expect(page.locator("tbody tr.yours").first()).toContainText("Streamed");
  await page.getByLabel("Board", { exact: true }).selectOption("trn2");
  await expect(page.locator("tr.library", { hasText: "direct" })).toContainText(/25.\d+ µs/, slow);
  await expect(page.locator("tr.yours")).toHaveCount(0);
});

test("a script calls kernels from the sandbox, and a kernel runs on given inputs", async ({ lab, page }) => {
  await openTask(lab, "custom");
  const time = await lab.cycles.textContent();
  await expect(page.getByRole("log")).toContainText(`Agrees with NumPy: True\nModelled time: ${time} µs`);
  await page.getByLabel("inputs").fill("128x64:bf16");
  await page.keyboard.press("Enter");
  await expect(lab.verdict).toContainText("The result is (128, 64) bf16", slow);

  await lab.openFiles("crates/cli/tests/kernels/values.py");
  await expect(page.getByRole("log")).toContainText("microseconds", slow);
  await expect(lab.status).toHaveText("Timed, not checked");
});

test("a dropped kernel finds its task, and in a link waits for Run", async ({ lab, friend }) => {
  await lab.page.getByLabel("Open files").setInputFiles(kernelPath("transpose/transpose.py"));
  await expect(lab.page.getByRole("combobox", { name: "Task" })).toHaveValue("transpose");
  await lab.page.getByLabel("chip").selectOption("trn2");
  await lab.page.getByLabel("dma").selectOption("dynamic");
  await expect(lab.verdict).toContainText(/Unscored for\s*dynamic/, slow);
  const [time, other] = [await lab.cycles.textContent(), await friend(await lab.shareLink())];
  await expect(other.status).toHaveText("Not run yet");
  await other.button("Run").click();
  await expect(other.cycles).toHaveText(time, slow);
});

test("a wrong index is followed back, and the tiles on its way show their values", async ({ lab, page }) => {
  await lab.openKernel("vector-add", "Streamed");
  await expect(lab.status).toContainText("Correct", slow);
  await lab.replace("b[:, chunk]", "b[:, 0:1000]");
  await expect(lab.verdict).toContainText("It was fed by a[1000], b[0].", slow);
  await lab.verdict.locator(".lineage li", { hasText: "← b[0]" }).getByRole("button").click();
  await expect(page.locator(".line-selected")).toContainText("b[:, 0:1000]");

  await lab.settled();
  await lab.button("Debugging").click();
  const [values, chosen] = [page.locator(".tile-values"), page.locator('.tile-values [aria-pressed="true"]')];
  const step = async (name, line) => {
    await lab.button(name).click();
    await expect(values.locator(".row-link")).toContainText(line);
    return Number(await chosen.textContent());
  };
  await page.locator(".heat-map").click();
  await expect(values.getByText(/Where did \[6\d, \d+\] come from/)).toBeVisible();
  const a = Number(await chosen.textContent());
  const b = await step("The next instruction (.)", "b_tile =");
  expect(await step("The next instruction (.)", "total =")).toBeCloseTo(a + b, 2);
  await values.getByText("Where did").click();
  await expect(values).toContainText(/It was fed by a\[(\d+)\], b\[\1\]/);
  expect(await step("The instruction before (,)", "b_tile =")).toBe(b);

  await lab.button("Profiling").click();
  await page.getByLabel("Beneath the engines").selectOption("DMA engines");
  await expect(() => lab.pointAt("b\nfrom", 0.55)).toPass();
});

test("the editor completes and explains NKI's names", async ({ lab, page }) => {
  await lab.openKernel("matmul", "Hoisted");
  await expect(lab.verdict).toContainText("µs, modelled", slow);
  await lab.typeAtEnd("x = nisa.nc_matm");
  const suggestion = page.getByRole("option", { name: /^nc_matm\s*ul\s*\(stationary, moving/ });
  // On a busy machine a keystroke may come before the editor is ready for it, so the last letter is retyped.
  await expect(async () => {
    await page.keyboard.press("Backspace");
    await page.keyboard.type("m");
    await expect(suggestion).toBeVisible({ timeout: 3000 });
  }).toPass({ timeout: 60_000 });
  await page.keyboard.press("Tab");
  await page.keyboard.type("(");
  await expect(page.locator(".help-box")).toContainText(
    "nc_matmul(stationary, moving, *, is_stationary_onezero",
  );
  await page.keyboard.type("y");
  const box = await page.locator(".cm-line").last().boundingBox();
  await expect(async () => {
    await page.mouse.move(box.x + 100, box.y + 8);
    await page.mouse.move(box.x + 101, box.y + 8);
    await expect(page.locator(".cm-tooltip-hover")).toContainText("on the tensor engine", { timeout: 2000 });
  }).toPass();
});
