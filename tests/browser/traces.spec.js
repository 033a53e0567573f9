// The Traces page: torch.profiler's traces, as they are dropped, read and compared.

import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { seriousFaults } from "./accessibility.js";
import { expect, test } from "./fixtures.js";

const sample = (name) => readFileSync(`crates/torch-trace/samples/${name}`);

/** A float32 matmul on an A100, whose kernel takes 8 ms of the run's 10, and then a copy to the host. */
function gpuTrace(name = "aten::mm") {
  const event = (cat, name, pid, ts, dur, args) => ({ ph: "X", cat, name, pid, tid: 7, ts, dur, args });
  const square = [4096, 4096];
  const traceEvents = [
    event("cpu_op", name, 9, 0, 900, { "Input Dims": [square, square], "Input type": ["float", "float"] }),
    event("cuda_runtime", "cudaLaunchKernel", 9, 300, 400, { correlation: 1 }),
    event("kernel", "ampere_sgemm_128x64_nn", 0, 1000, 8000, { correlation: 1 }),
    event("cuda_runtime", "cudaMemcpyAsync", 9, 1000, 100, { correlation: 2 }),
    event("gpu_memcpy", "Memcpy DtoH (Device -> Pinned)", 0, 9000, 1000, { correlation: 2, bytes: 1e7 }),
  ];
  return JSON.stringify({ deviceProperties: [{ id: 0, name: "NVIDIA A100-SXM4-80GB" }], traceEvents });
}

/** Drops `{name: contents}` on an element. */
async function drop(target, files) {
  const encoded = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
  await target.evaluate((element, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of files)
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))], name));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, encoded);
}

const region = (page, name) => page.getByRole("region", { name, exact: true });

test("a GPU's trace gets the whole page, with its split, roofline, causes and launches", async ({
  lab,
  page,
}) => {
  const loaded = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map((it) => it.name)
        .join(),
    );
  expect(await loaded()).not.toMatch(/\/trace/);
  await drop(lab.editor, { "run.json": gpuTrace() });
  const slowest = region(page, "The five slowest").getByRole("listitem").first();
  await expect(slowest).toContainText("Its time makes sense, at 88% of the fp32 peak");
  await expect(lab.editor).toBeHidden();
  await expect(page.getByRole("group", { name: "The time of GPU 0" }).getByRole("row")).toHaveText([
    "Compute8 ms80%",
    "Copies1 ms10%",
    "Communication0 s0%",
    "Idle1 ms10%",
  ]);
  await expect(region(page, "Causes").getByRole("button")).toHaveText([
    "Float32 matmuls",
    "Copies to and from the host",
  ]);

  await page.getByRole("combobox", { name: "Roofs" }).selectOption("H100");
  await expect(slowest).toContainText("only 26% of the fp32 peak");

  const viewer = region(page, "Trace viewer");
  await page.getByRole("tab", { name: "Kernels" }).click();
  await lab.button("ampere_sgemm_128x64_nn").click();
  await viewer.getByRole("button", { name: "Next match" }).click();
  await expect(viewer.getByRole("tabpanel")).toContainText(
    "Launched bycudaLaunchKernel300 µsmm (fp32 4096×4096",
  );
  await viewer.getByRole("button", { name: /^mm / }).click();
  await expect(viewer.getByRole("tabpanel")).toContainText("Launches 1 device operationampere_sgemm");

  // It is still open after a visit to another page.
  await page.getByRole("link", { name: "Workbench" }).click();
  await expect(lab.editor).toBeVisible();
  await page.getByRole("link", { name: "Traces" }).click();
  await expect(viewer.getByRole("tabpanel")).toContainText("Launches 1 device operation");
});

test("a trace opens from the calculator and the lab too, gzipped or not", async ({ lab, page }) => {
  const text = gunzipSync(sample("fused.json.gz")).toString();
  const drops = [
    ["practice/calculator", ".calculator", "host.pt.trace.json", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["lab", "main.lab", "RUN.JSON.GZ", sample("fused.json.gz")],
  ];
  for (const [path, target, name, contents] of drops) {
    await page.evaluate((path) => location.assign(`#/${path}`), path);
    await drop(page.locator(target), { [name]: contents });
    await expect(page.locator(".traces-bar")).toContainText(name);
    await expect(region(page, "The five slowest")).toContainText("flash_attention_for_cpu");
  }
  await lab.button("Close this trace").click();
  await lab.button("Close this trace").click();
  await expect(lab.button("Open a trace…")).toBeVisible();
});

test("the example compares eager with compiled, and passes axe", async ({ lab, page }) => {
  await page.getByRole("link", { name: "Traces" }).click();
  await lab.button("Try an example").click();
  await expect(region(page, "Causes")).toContainText("A materialised attention matrix");
  const report = region(page, "Report");
  for (const name of ["Findings", "Rooflines", "Host calls", "Compare"]) {
    await report.getByRole("tab", { name }).click();
    expect(await seriousFaults(page, "main.traces")).toEqual([]);
  }
  await expect(report).toContainText("Before is eager.json.gz, and after is compiled.json.gz");
  await expect(report).toContainText(/of compiling is repaid after [\d,]+ calls/);
  await page.getByLabel("Compiling took").fill("1 ns");
  await page.keyboard.press("Enter");
  await expect(report).toContainText("1 ns of compiling is repaid after 1 call.");

  await report.getByRole("tab", { name: "Host calls" }).click();
  await page.getByLabel("Filter by name").fill("BMM");
  await expect(report.getByRole("row")).toHaveText([/^Host call/, /^aten::bmm6/]);
});

test("bad files are refused by name, and a trace's text stays text", async ({ lab, page }) => {
  const bomb = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(1 << 20, " "))));
  await drop(lab.editor, { "bomb.json.gz": bomb });
  await expect(lab.alert).toContainText("bomb.json.gz unpacks to more than 256 MB");
  const main = page.locator("main.traces");
  await drop(main, { "bad.json": '{"schemaVersion": 1,\n"traceEvents": [{"ph": oops}]}' });
  await expect(lab.alert).toContainText("bad.json:2: expected a value, found oops");
  await drop(main, { "<b>.json": gpuTrace("<img src=x>") });
  await expect(region(page, "The five slowest")).toContainText("<img src=x>");
  await expect(main.locator("img, b").or(lab.alert)).toHaveCount(0);
});
