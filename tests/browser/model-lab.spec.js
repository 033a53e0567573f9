import { readFileSync } from "node:fs";
import { expect, test } from "./fixtures.js";
import { LabPage } from "./lab-page.js";

const CNN = readFileSync("crates/model-lab/lab/models/digits-cnn.onnx");
const file = (name, buffer) => ({ name, buffer, mimeType: "application/octet-stream" });
const exercise = (name) => readFileSync(`crates/model-lab/lab/exercises/${name}.py`, "utf8");

test("a graph folds, opens, is searched and explains itself, and dimensions bind", async ({ models }) => {
  const workers = () => Promise.all(models.page.workers().map((worker) => worker.evaluate(() => self.name)));
  expect(await workers()).not.toContain("engine");
  await models.open("digits-transformer");
  expect(await workers()).toContain("engine");
  await expect(models.details).toContainText("batch × 10");
  await models.main.getByRole("button", { name: /^3 × layer/ }).click();
  await expect(models.main.getByRole("button", { name: /^layer\.2/ })).toBeVisible();
  await models.main.getByRole("searchbox").fill("layer.1/up/matmul");
  await models.page.keyboard.press("Enter");
  await expect(models.main.locator(".node.selected")).toBeInViewport();
  await expect(models.details).toContainText("Multiplies matrices");
  await expect(models.details).toContainText("batch × 8 × 256");
  await models.fill("batch", "10");
  await expect(models.details).toContainText("10 × 8 × 256");
  await expect(models.details).toContainText("2.621 MFLOP");
  await models.main.getByRole("searchbox").fill("softmax");
  await models.button("Table").click();
  await expect(models.main.locator(".operations tbody tr")).toHaveCount(3);
});

test("an exported program shows as FX by module, takes a pass, and downloads as ONNX", async ({ models }) => {
  const choose = (name, buffer) => models.choose(file(name, buffer));
  await choose("weights.safetensors", Buffer.from('\x40\0\0\0\0\0\0\0{"a":'));
  await expect(models.alert.locator("pre")).toContainText("torch.export.save(");
  await choose("CNN.PT2", readFileSync("crates/model-lab/lab/models/digits-cnn.pt2"));
  await expect(models.details).toContainText("112,106");
  await expect(models.details).toContainText("1 to 4,096");
  await models.main.getByRole("button", { name: /^stage2 \(Stage\)/ }).click();
  await models.main.getByRole("button", { name: /^aten\.conv2d\.default/ }).click();
  await expect(models.details).toContainText("stage2.conv (Conv2d)");
  await expect(models.details).toContainText("return self.block(torch.relu(self.norm(self.conv(x))))");
  await models.button("FX").click();
  await expect(models.main.locator("tr.marked")).toContainText(
    "(relu_2, p_stage2_conv_weight, None, [2, 2], [1, 1])",
  );
  const placeholders = models.main.locator("table.fx tbody tr", { hasText: "placeholder" });
  await expect(placeholders).toHaveCount(1);
  await models.button("Show 38 weights").click();
  await expect(placeholders).toHaveCount(39);
  await expect(placeholders.first()).toContainText("p_stage1_conv_weight");
  await models.button("Hide 38 weights").click();
  await expect(placeholders).toHaveCount(1);

  await models.add("Your own pass");
  await models.write(exercise("gelu_transformer"));
  await models.run();
  await models.page.reload();
  await models.tab("Graph");
  await models.main.getByRole("searchbox").fill("aten.gelu");
  await expect(models.main).toContainText("6 found");
  await models.tab("Versions");
  const download = models.page.waitForEvent("download");
  await models.button("Download").first().click();
  const saved = await download;
  expect(saved.suggestedFilename()).toMatch(/^CNN-v\d\.onnx$/);
  expect(readFileSync(await saved.path()).includes("BatchNormalization")).toBe(true);
});

test("a profile is measured, beside the modelled one, and optimising has a break-even", async ({
  models,
}) => {
  await models.open("digits-cnn");
  await models.fill("batch", "64");
  await models.tab("Profile");
  await models.button("Measure").click();
  await expect(models.main.locator(".timeline canvas")).toBeVisible();
  await expect(models.main.getByRole("tabpanel")).toContainText("modelled H100");
  const slowest = models.main.locator(".slowest tbody tr");
  await expect(slowest).toHaveCount(5);
  await models.button("As modelled").click();
  await expect(slowest.first()).toContainText(/^Conv.*prune its channels.*\d [µm]s.*compute$/);
  await models.button("Compare").click();
  await expect(models.main).toContainText(/Optimising (never )?pays/);
});

test("a pipeline makes versions, the gate rejects a bad step, and versions survive a reload", async ({
  models,
}) => {
  await models.open("digits-cnn");
  await models.add("Fuse Conv", "Prune channels", "Quantise");
  await models.run();
  await expect(models.results.nth(0)).toContainText("It kept the function");
  await expect(models.results.nth(0).locator(".diff .removed")).toHaveCount(10);
  await expect(models.results.nth(1).getByRole("row", { name: /Refitted/ })).toContainText(/9[89]\.\d\d%/);
  await expect(models.results.nth(2)).toContainText("Kept as v3");
  await expect(models.results.nth(2).locator(".layers tbody tr")).toHaveCount(7);

  await models.page.reload();
  await models.tab("Versions");
  await expect(models.main).toContainText(
    "--pass fuse-conv-bn-relu --pass prune-channels=0.3 --pass quantize-int8",
  );
  await expect(models.main.getByRole("row", { name: /Change/ }).last()).toContainText("−87%");
  await models.main.getByRole("row", { name: /^v1/ }).getByRole("button", { name: "Roll back" }).click();
  await models.add("Prune channels");
  await models.fill("Percent to prune", "90");
  await models.run();
  await expect(models.results).toContainText("Rejected");
  await expect(models.main.getByRole("combobox", { name: "Version" }).locator("option")).toHaveCount(4);

  await models.tab("Versions");
  const [download] = await Promise.all([
    models.page.waitForEvent("download"),
    models.button("Download").nth(1).click(),
  ]);
  await models.choose(file(download.suggestedFilename(), readFileSync(await download.path())));
  await expect(models.main.locator(".lab-bar")).toContainText("digits-cnn-v1.onnx");
  await expect(models.main.locator(".node", { hasText: "Conv+Relu" }).first()).toBeVisible();
});

test("a pass of one's own runs in the sandbox, names its line when it fails, and can be stopped", async ({
  models,
}) => {
  await models.open("digits-cnn");
  await models.add("Your own pass");
  await models.write("def transform(graph):\n    print(len(graph.nodes), 'nodes')\n    graph.nodes[99]");
  await models.run();
  await expect(models.alert).toContainText("my_pass.py:3: IndexError");
  await expect(models.main.getByRole("log")).toHaveText("23 nodes");
  await models.write("def transform(graph):\n    while True: pass");
  await models.button("Run the pipeline").click();
  await expect(models.main.locator(".activity")).toContainText("Running your pass");
  await models.button("Stop").click();
  await models.idle();
  await models.write(exercise("example"));
  await models.run();
  await expect(models.results).toContainText("It changed the function");
  await expect(models.results.locator(".diff .added").first()).toContainText("LeakyRelu");
});

test("a damaged file is named and still drawn, and a model can be dropped on any page", async ({
  lab,
  models,
}) => {
  await lab.page.evaluate(
    (bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], "<b>cut.ONNX"));
      dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    },
    [...CNN.subarray(0, 20_000)],
  );
  await models.drawn();
  await expect(models.main).toContainText("<b>cut.ONNX is damaged or cut off");
  await models.choose(file("notes.onnx", Buffer.from("<html>")));
  await expect(models.alert).toContainText("is a web page, not a model");
});

test("a model comes from Hugging Face by its name or its folder's address, with no Referer", async ({
  page,
  start,
}) => {
  const referers = [];
  await page.context().route("https://huggingface.co/**", async (route) => {
    const { pathname } = new URL(route.request().url());
    referers.push(await route.request().headerValue("referer"));
    const headers = { "access-control-allow-origin": "*", "access-control-expose-headers": "x-error-code" };
    if (pathname.startsWith("/own/gated/"))
      return route.fulfill({ status: 401, headers: { ...headers, "x-error-code": "GatedRepo" } });
    const body = {
      "/own/digits/resolve/main/model.onnx": CNN,
      "/own/digits/resolve/main/other/model.onnx": readFileSync(
        "crates/model-lab/lab/models/digits-transformer.onnx",
      ),
    }[pathname];
    return route.fulfill({ status: body ? 200 : 404, body, headers });
  });
  // A static host sets no policy on referrers for the page.
  await page.goto((await start.staticHost()).url);
  const models = new LabPage(page);
  await models.visit();
  await models.fill("Hugging Face name", "own/nothing");
  await expect(models.alert).toContainText("Hugging Face has no own/nothing/onnx/model.onnx");
  await models.fill("Hugging Face name", "own/gated");
  await expect(models.alert).toContainText("own/gated is gated");
  await models.fill("Hugging Face name", "own/digits");
  await expect(models.details).toContainText("112,682");
  await expect(models.alert).toHaveCount(0);
  await models.visit();
  await models.fill("Hugging Face name", "hf.co/own/digits/tree/main/other");
  await expect(models.main.getByRole("button", { name: /^3 × layer/ })).toBeVisible();
  expect(new Set(referers)).toEqual(new Set([null]));
});

test("two tabs never give one number to two versions, and each sees the other's", async ({ models }) => {
  await models.open("digits-cnn");
  await models.idle();
  const other = new LabPage(await models.page.context().newPage());
  await other.page.goto(models.page.url());
  await other.drawn();
  await models.add("Fuse Conv");
  await other.add("Remove dead nodes");
  await Promise.all([models.run(), other.run()]);
  const numbers = await Promise.all(
    [models, other].map((tab) => tab.results.locator("strong.good").textContent()),
  );
  expect(numbers.sort()).toEqual(["✓ Kept as v1", "✓ Kept as v2"]);
  for (const tab of [models, other])
    await expect(tab.main.getByRole("combobox", { name: "Version" }).locator("option")).toHaveCount(3);
});

test("queued steps survive a reload, a double click counts once, and an error goes with its cause", async ({
  models,
}) => {
  const steps = models.main.locator(".pipeline .steps > li");
  const field = (name) => models.main.getByRole("textbox", { name, exact: true });
  await models.open("digits-cnn");
  await models.add("Fold constants", "Remove dead nodes");
  await models.button("Prune channels").dblclick();
  await expect(steps).toHaveCount(3);
  await models.button("Remove the step").first().dblclick();
  await expect(steps).toHaveCount(2);

  for (const [name, refused, taken, shown] of [
    ["Percent to prune", "130", "0.4", "40"],
    ["Gate", "lots", "2.5", "2.5"],
    ["batch", "0", "8", "8"],
  ]) {
    await models.fill(name, refused);
    await expect(models.alert).toContainText(refused);
    await models.fill(name, taken);
    await expect(models.alert).toHaveCount(0);
    await models.page.reload();
    await expect(field(name)).toHaveValue(shown);
  }
  await expect(steps).toHaveText([/Remove dead nodes/, /Prune channels/]);
});

test("versions name the sizes that they were measured at, and an unchanged one is no faster", async ({
  models,
}) => {
  const rows = models.main.getByRole("group", { name: "Versions" }).locator("tbody tr");
  const times = () => rows.locator("td:nth-child(8)").allTextContents();
  await models.open("digits-cnn");
  await models.add("Remove dead nodes", "Fold constants");
  await models.run();
  for (const result of await models.results.all())
    await expect(
      result
        .getByRole("row", { name: /Change/ })
        .getByRole("cell")
        .last(),
    ).toHaveText("same");
  await models.fill("batch", "16");
  await models.add("Remove dead nodes");
  await models.run();

  await models.tab("Versions");
  await expect(rows).toHaveText([/batch 1[^6]/, /batch 1[^6]/, /batch 1[^6]/, /batch 16/]);
  expect(new Set((await times()).slice(0, 3)).size).toBe(1);
  await expect(models.main).toContainText("cannot be compared");
  await models.button("Measure them all").click();
  await models.idle();
  await expect(rows).toHaveText(Array(4).fill(/batch 16/));
  await expect(models.main).not.toContainText("cannot be compared");
  expect(new Set(await times()).size).toBe(1);
});

test("an exercise's answers survive a reload, sent or not, and a double click gives only one", async ({
  models,
}) => {
  const questions = models.main.locator(".exercises .steps > li");
  await models.visit("exercises/open");
  await models.button("Show me").dblclick();
  await expect(questions).toHaveCount(2);
  await questions.getByRole("textbox").fill("64 * 64 * 9");
  await models.page.reload();
  await expect(questions.getByRole("textbox")).toHaveValue("64 * 64 * 9");
  await models.button("Answer").click();
  await expect(questions).toHaveText([/Not answered/, /✓/, /Why is/]);
});

test("with a blocked store the lab still works, and says what will be lost", async ({ models }) => {
  await models.page.addInitScript(() => Object.defineProperty(window, "indexedDB", { value: undefined }));
  await models.page.reload();
  await models.open("digits-cnn");
  await models.add("Fold constants");
  await models.run();
  await expect(models.results).toContainText("Kept as v1");
  await expect(models.alert).toContainText("Versions are not being saved");
});

test("each Python exercise refuses its starter and takes its solution, which ticks the plan", async ({
  models,
}) => {
  test.slow();
  const titles = { gelu: "Swap", pass: "Fold", quantise: "Quantise", prune: "Prune" };
  for (const [id, title] of Object.entries(titles)) {
    await models.visit(`exercises/${id}`);
    await expect(models.main.getByRole("heading", { level: 1 })).toContainText(title);
    const unmet = models.main.getByRole("img", { name: "Not met" });
    await models.button("Check").click();
    await expect(models.main).toContainText("The graph is the same", { timeout: 90_000 });
    await expect(unmet).toHaveCount(id === "gelu" ? 2 : 1);
    await models.write(exercise(`${id}_solution`));
    await models.button("Check").click();
    await expect(unmet).toHaveCount(0);
    if (id === "gelu") {
      await models.main.getByText("Its nodes, as").click();
      await expect(models.main.getByRole("row", { name: /\(relu, batch_norm_2\)/ })).toContainText(
        "aten.add",
      );
      await models.main.getByRole("button", { name: /^One call of an operator/ }).click();
      await models.main.locator(".steps").getByRole("textbox").fill("2");
      await models.button("Answer").click();
    }
    if (id === "quantise")
      await models.main.getByRole("button", { name: /still costs too much accuracy/ }).click();
    await expect(models.main).toContainText("✓ Solved");
  }
  await models.button("Solution").click();
  await expect(models.main.getByRole("textbox", { name: "In PyTorch" })).toContainText("fx.symbolic_trace");
  await models.page.getByRole("link", { name: "Practice" }).click();
  await expect(models.page.locator(".goals li.done", { hasText: "I can write a pass" })).toBeVisible();
});

test("the pipeline's exercise follows the model in use, and ends with a design and its rubric", async ({
  models,
}) => {
  await models.visit("exercises/pipeline");
  await models.button("Open digits-cnn").click();
  await models.drawn();
  await models.add("Fuse Conv", "Prune channels", "Quantise");
  await models.run();
  await models.tab("Exercises");
  await expect(models.main.getByRole("img", { name: "Met", exact: true })).toHaveCount(2);
  await models.main
    .getByRole("textbox", { name: "Your design" })
    .fill("A registry keeps every model that we take. ".repeat(6));
  await models.button("Show the rubric").click();
  await expect(models.main.getByText("✓ mentioned")).toHaveCount(1);
  await expect(models.main).toContainText("✓ Solved");
});
