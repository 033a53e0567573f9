// The calculator, drills, primers, plans and timed sessions.

import { readFileSync } from "node:fs";
import { expect, test } from "./fixtures.js";
import { kernel } from "./library.js";

const CONFIG = {
  model_type: "gpt2",
  n_embd: 768,
  n_layer: 12,
  n_head: 12,
  n_positions: 1024,
  vocab_size: 50257,
};
const figure = (page, name) =>
  page.locator(".groups tr", { has: page.getByText(name, { exact: true }) }).getByRole("button");
const lastStep = (page) => page.locator(".steps > li").last();
const go = (page, path) => page.goto(`./#/practice/${path}`);

/** The answers that the frozen samples give for a drill. */
const answersTo = (id) =>
  readFileSync("crates/practice/tests/frozen/drills-v1.txt", "utf8")
    .split("\n")
    .find((line) => line.startsWith(`${id} `))
    .slice(id.length + 1)
    .split("; ");

async function answer(page, typed) {
  const asked = page.locator(".steps > li:has(form, .choices)");
  const [question, choice] = [await asked.locator(".question").textContent(), typed.match(/^choice (\d)/)];
  if (choice) await asked.getByRole("button").nth(Number(choice[1])).click();
  else {
    await asked.getByRole("textbox").fill(typed);
    await page.keyboard.press("Enter");
  }
  await expect(asked.filter({ hasText: question })).toHaveCount(0);
}

async function setField(page, label, value) {
  await page.getByRole("textbox", { name: label, exact: true }).fill(value);
  await page.keyboard.press("Enter");
}

test("the calculator gives the worked example, shows its working, and shares as a link", async ({
  lab,
  page,
  friend,
}) => {
  await page.getByRole("link", { name: "Practice" }).click();
  await page.getByRole("link", { name: "Calculator" }).click();
  await page.getByRole("combobox", { name: "Chip", exact: true }).selectOption("A100 80");
  await page.getByRole("slider", { name: "Batch" }).fill("20");
  await expect(figure(page, "decode step")).toHaveText("16.3 ms");
  await expect(figure(page, "best batch")).toHaveText("130");
  // This is below the fold, and catches up once the slider rests.
  await expect(page.getByRole("region", { name: /^Tensor/ }).locator(".marked")).toContainText("16.3 ms");
  await expect(page.getByRole("region", { name: /^Operations/ }).locator(".tag")).toHaveText(
    Array(5).fill("memory-bound"),
  );
  await lab.button("Prefill").click();
  await expect(
    page
      .getByRole("region", { name: /^Operations/ })
      .locator(".tag")
      .first(),
  ).toHaveText("compute-bound");
  await expect(page.locator(".chart")).toHaveCount(4);
  await figure(page, "KV cache").click();
  await expect(lab.dialog).toContainText("2 × L × K × H × q = 2 × 32 × 8 × 128 × 2 bytes = 131.1 kB");
  await page.keyboard.press("Escape");

  await setField(page, "Bandwidth", "4 GB");
  await expect(lab.alert).toContainText("a size, where a bandwidth is wanted");
  await setField(page, "Bandwidth", "2*2039 GB/s");
  await expect(figure(page, "decode step")).toHaveText("8.151 ms");
  await lab.button("Share").click();
  const link = await lab.dialog.getByRole("textbox").inputValue();
  const theirs = await friend(link);
  await expect(figure(theirs.page, "decode step")).toHaveText("8.151 ms");
  await expect(theirs.page.getByRole("combobox", { name: "Chip", exact: true })).toHaveValue(
    "A100 80, changed",
  );
  await theirs.page.goto(link.slice(0, -9));
  await expect(theirs.alert).toContainText("cut off");
});

test("a dropped config.json is read, and what it lacks is named", async ({ lab, page }) => {
  await go(page, "calculator");
  const drop = async (config) => {
    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "config.json"));
      return transfer;
    }, JSON.stringify(config));
    await page.locator(".calculator").dispatchEvent("drop", { dataTransfer });
  };
  await drop({ ...CONFIG, _name_or_path: "<b>mine" });
  await expect(figure(page, "parameters")).toHaveText("124,439,808");
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("<b>mine");
  await drop({ ...CONFIG, n_head: undefined });
  await expect(lab.alert).toContainText("n_head is missing");
  await expect(figure(page, "parameters")).toHaveText("124,439,808");
});

test("a wrong answer gets its slip and its working, and a passed drill ticks the plan", async ({
  lab,
  page,
}) => {
  await go(page, "drill/1/kv-cache/0");
  await lastStep(page).getByRole("textbox").fill("3 ms");
  await page.keyboard.press("Enter");
  await expect(lab.alert).toContainText("a time, where a size is wanted");
  await answer(page, "80*8*128*2");
  await expect(page.locator(".steps > li").first()).toContainText(
    /✕ 163.8 kB.*factor of 2.*2 × 80 × 8 × 128 × 2 bytes/,
  );
  await page.reload();
  await answer(page, "85,9 GB");
  await expect(page.locator(".ending")).toContainText("1 of 2 right");

  await go(page, "drill/1/activation-chain/0");
  await expect(page.locator(".drill")).toContainText(/torch.relu.*Observed: 1.\d+ ms, modelled/s);
  for (const typed of answersTo("1/activation-chain/0")) await answer(page, typed);
  await expect(page.locator(".ending")).toContainText(/5 of 5 right\s*passed/);
  await page.getByRole("link", { name: "Progress" }).click();
  await expect(page.getByRole("row", { name: /Memory and/ })).toContainText(/50%.*in 5 min/);
  await expect(page.getByRole("row", { name: /Does my/ })).toContainText(/100%.*in 1 day/);

  await go(page, "plan");
  await expect(page.locator(".done")).toHaveText(["Drill: A chain of activations"]);
  await lab.button("Read: The roofline").click();
  await page.getByRole("slider").fill("48");
  await expect(page.locator(".live")).toContainText("2,048 FLOP/byte");
  await go(page, "plan/2");
  await expect(page.locator(".done")).toHaveCount(2);
});

test("a tile drill is timed on the machine, and its trace opens afterwards", async ({ lab, page }) => {
  await go(page, "drill/1/tile-vector-add/0");
  const observed = page.locator(".observed strong");
  await expect(observed).toHaveText(/µs/, { timeout: 90_000 });
  const time = Number.parseFloat(await observed.textContent());
  await expect(lab.button("Open its trace")).toHaveCount(0);
  for (const typed of answersTo("1/tile-vector-add/0")) await answer(page, typed);
  await lab.button("Open its trace").click();
  await expect(lab.verdict).toContainText("µs, modelled", { timeout: 90_000 });
  expect(Number(await lab.cycles.textContent())).toBeCloseTo(time, 0);
  await lab.settled();
});

test("a mock interview marks nothing, survives a reload, and reports when the time is up", async ({
  lab,
  page,
  friend,
}) => {
  await page.clock.install();
  await page.reload();
  await go(page, "timed");
  await lab.button("Start the interview").click();
  await answer(page, "1e9 s");
  await expect(page.locator(".steps")).not.toContainText(/✕|answer:/);
  await page.clock.fastForward("20:00");
  await page.reload();
  await expect(lab.sessionClock).toContainText("0:39:");
  await expect(page.locator(".steps > li")).toHaveCount(2);
  await page.getByRole("tab", { name: "Kernel" }).click();
  await lab.button("Open the starter").click();
  await expect(lab.sessionClock).toContainText("best", { timeout: 90_000 });
  await page.clock.fastForward("41:00");
  await page.getByRole("link", { name: "Time is up" }).click();
  await expect(page.getByRole("main")).toContainText("ended after 1:00:00");
  await expect(page.getByRole("region", { name: "Topics" }).getByRole("row")).toHaveCount(4);
  await page.locator(".review > summary").first().click();
  await expect(page.locator(".review").first()).toContainText(/✕ 1,000,000,000 s.*The answer/);

  await page.getByRole("link", { name: "Workbench" }).click();
  const { name, text } = await lab.download(() => lab.fileMenu("Export all your work"));
  const theirs = await friend(page.url());
  await theirs.settled();
  await theirs.openFiles({ [name]: text });
  await expect(theirs.alert).toContainText("and your practice");
  await theirs.page.goto(`${page.url()}practice/timed`);
  await expect(theirs.page.locator(".past")).toContainText("Mock interview");
});

test("two hours on a kernel plots each better score, and the clock follows to the workbench", async ({
  lab,
  page,
}) => {
  await go(page, "timed");
  await page.getByLabel("Kernel task").selectOption("vliw-add");
  await lab.button("Start the two hours").click();
  await expect(lab.cycles).toHaveText("36,869");
  await lab.write(kernel("vliw-add/vectorised.vliw"));
  await expect(lab.sessionClock).toContainText("best 1,539");
  await expect(page.locator(".save-state")).toHaveText("Saved");
  await page.reload();
  await lab.sessionClock.click();
  page.once("dialog", (dialog) => dialog.accept());
  await lab.button("Finish").click();
  await expect(page.getByRole("main")).toContainText("1,539 cycles, 24.0× your first. That beats 2,000");
  await expect(page.locator(".chart circle")).toHaveCount(2);
  await page.getByRole("link", { name: "Progress" }).click();
  await expect(page.locator(".done")).toHaveText(["I have worked on a kernel against the clock"]);
});

test("with a blocked store, practice goes on and offers a download until there is room", async ({
  lab,
  page,
}) => {
  const setItem = await page.evaluateHandle(() => Storage.prototype.setItem);
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await go(page, "drill/1/kv-cache/0");
  await answer(page, "320 KiB");
  await expect(lab.alert).toContainText("not saved");
  expect((await lab.download(() => lab.button("Download it").click())).text).toContain("320 KiB");
  await setItem.evaluate((setItem) => {
    Storage.prototype.setItem = setItem;
  });
  await page.getByRole("link", { name: "Progress" }).click();
  await expect(lab.alert).toHaveCount(0);
  await go(page, "drill/1/kv-cache/0");
  await page.reload();
  await expect(page.locator(".steps")).toContainText("✓ 327.7 kB");
});

test("an answer may use the drill's symbols and any word for its unit, even after a refusal", async ({
  lab,
  page,
}) => {
  await go(page, "drill/1/one-sequence/0");
  const field = lastStep(page).getByRole("textbox");
  await field.fill("2Q/C");
  await page.keyboard.press("Enter");
  await expect(lab.alert).toContainText("nor a symbol that is given");
  await field.fill("2P/C");
  await expect(lab.alert).toHaveCount(0);
  await expect(page.locator(".echo")).toContainText("= 20.21 µs");
  for (const typed of ["2P/C", "2B * P / W", "215 t/s"]) await answer(page, typed);
  await expect(page.locator(".ending")).toContainText("3 of 3 right");
});

test("the second click of a double click answers nothing", async ({ page }) => {
  await go(page, "drill/1/activation-chain/0");
  const steps = page.locator(".steps > li");
  // Whatever the layout, the second click is made to land on the next question's button.
  const secondClick = async (button) => {
    await button.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  await secondClick(page.getByRole("button", { name: "Show me" }));
  await answer(page, "257 µs");
  await lastStep(page).getByRole("button").nth(1).dblclick();
  await expect(steps).toHaveCount(3);
  await secondClick(lastStep(page).getByRole("button").last());
  for (const typed of answersTo("1/activation-chain/0").slice(2)) await answer(page, typed);
  await expect(page.locator(".ending")).toContainText("5 of 5 right");
});

test("two clicks, in one tab or in two, start one interview", async ({ lab, page, context }) => {
  const other = await context.newPage();
  // Until it is clicked this tab sees an empty journal, as if both were clicked at the same moment.
  await other.addInitScript(() => {
    const { getItem } = Storage.prototype;
    Storage.prototype.getItem = function (key) {
      return key === "cyclelab.journal" ? null : getItem.call(this, key);
    };
    addEventListener("click", () => Object.assign(Storage.prototype, { getItem }), { capture: true });
  });
  await go(other, "timed");
  const theirs = other.getByRole("button", { name: "Start the two hours" });
  await theirs.waitFor();
  await go(page, "timed");
  await lab.button("Start the interview").dblclick();
  await expect(page.locator(".steps > li")).toHaveCount(1);
  await theirs.click();
  page.once("dialog", (dialog) => dialog.accept());
  await lab.button("Finish").click();
  await page.getByRole("link", { name: "Interview" }).click();
  await expect(page.locator(".past li")).toHaveCount(1);
  await expect(lab.sessionClock).toHaveCount(0);
});

test("an unsent answer outlasts a reload, and stays with its own question and tab", async ({
  lab,
  page,
  context,
}) => {
  const field = (tab) => lastStep(tab).getByRole("textbox");
  await go(page, "drill/1/kv-cache/0");
  await field(page).pressSequentially("2*80*8*128");
  const other = await context.newPage();
  await go(other, "drill/1/kv-cache/0");
  await field(other).fill("999");
  await go(page, "drill/1/kv-cache/1");
  await expect(field(page)).toHaveValue("");
  await page.goBack();
  await page.reload();
  await expect(field(page)).toHaveValue("2*80*8*128");
  await field(page).press("End");
  await page.keyboard.type("*2\n");
  for (const tab of [page, other]) {
    await expect(tab.locator(".steps > li").first()).toContainText("✓ 327.7 kB");
    await expect(field(tab)).toHaveValue("");
  }

  await go(page, "timed");
  await lab.button("Start the interview").click();
  await page.getByRole("tab", { name: "Drill 3" }).click();
  await field(page).fill("16 GB /");
  await page.reload();
  await expect(page.getByRole("tab", { name: "Drill 3" })).toHaveAttribute("aria-selected", "true");
  await expect(field(page)).toHaveValue("16 GB /");
});

test("the clock covers nothing, at any width", async ({ lab, page }) => {
  await go(page, "timed");
  await page.getByLabel("Kernel task").selectOption("vliw-add");
  await lab.button("Start the two hours").click();
  const clock = lab.sessionClock;
  await expect(clock).toContainText("best 36,869");
  for (const width of [1280, 1240, 1100, 900, 390]) {
    await page.setViewportSize({ width, height: 800 });
    await expect(clock).toBeInViewport({ ratio: 1 });
    const covered = await clock.evaluate((clock) => {
      const own = clock.getBoundingClientRect();
      const isUnder = (element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        return left < own.right && right > own.left && top < own.bottom && bottom > own.top;
      };
      const controls = [...document.querySelectorAll(".top-bar a, .top-bar button, .editor-pane")];
      return controls.filter(isUnder).map((element) => element.textContent);
    });
    expect(covered, `at ${width}`).toEqual([]);
  }
});

test("the notice that time is up goes once the report is seen", async ({ lab, page }) => {
  await page.clock.install();
  await page.reload();
  await go(page, "timed");
  await lab.button("Start the interview").click();
  await expect(lab.sessionClock).toBeVisible();
  await page.clock.fastForward("01:01:00");
  const notice = page.getByRole("link", { name: "Time is up" });
  await expect(notice).toBeVisible();
  await page.locator(".past a").click();
  await expect(notice).toHaveCount(0);
});

test("the calculator's errors go with their cause, and a reload loses no change", async ({ lab, page }) => {
  await go(page, "calculator");
  await setField(page, "Batch", "1.5");
  await expect(lab.alert).toContainText("Batch stays as it was");
  await page.getByRole("combobox", { name: "Model" }).selectOption("Llama 3 70B");
  await expect(lab.alert).toHaveCount(0);
  await expect(page.getByRole("status").filter({ hasText: "does not fit" })).toBeVisible();
  await setField(page, "Latency limit", "4 GB");
  await expect(lab.alert).toContainText("a size, where a time is wanted");
  await setField(page, "Latency limit", "50 ms");
  await expect(lab.alert).toHaveCount(0);
  await page.getByRole("combobox", { name: "Chip", exact: true }).selectOption("H200");
  await page.reload();
  await expect(figure(page, "largest batch that fits")).toHaveText("7");

  await go(page, "primers/memory");
  await setField(page, "Tokens in each sequence", "many");
  await expect(lab.alert).toContainText("stays as it was");
  await setField(page, "Tokens in each sequence", "4,096");
  await expect(lab.alert).toHaveCount(0);
});

test("an old link's chip can be brought up to date, and a quantised config sets the weights", async ({
  page,
}) => {
  const link = readFileSync("crates/roofline/tests/frozen/scenario-v1-mi300x.txt", "utf8").trim();
  await page.goto(`./${new URL(link).hash}`);
  const field = page.getByRole("textbox", { name: "Link, one way" });
  const results = page.getByRole("region", { name: "Results" });
  await expect(field).toHaveValue("448 GB/s");
  await expect(results).toContainText("corrected since");
  await page.getByRole("combobox", { name: "Chip", exact: true }).selectOption("MI300X");
  await expect(field).toHaveValue("64 GB/s");
  await expect(results).not.toContainText("corrected since");

  await page
    .getByLabel("Open a config.json")
    .setInputFiles("crates/roofline/tests/configs/qwen3-32b-awq.json");
  await expect(figure(page, "weights")).toHaveText("16.38 GB");
  await expect(results).toContainText("quantised by awq");
  await expect(page.getByRole("combobox", { name: "Weights" })).toHaveValue("int4");
});

test("a model of experts is named, split over nodes and priced, and its link holds all that", async ({
  lab,
  page,
  friend,
}) => {
  await go(page, "calculator");
  await page.getByLabel("Open a config.json").setInputFiles("crates/roofline/tests/configs/deepseek-v3.json");
  await expect(figure(page, "parameters")).toHaveText("671,026,404,352");
  await expect(page.getByRole("list", { name: "Parts of the layers" })).toContainText(
    "58 × 8 of 256 experts",
  );
  await setField(page, "Name", " ");
  await expect(lab.alert).toContainText("Name stays as it was");
  await setField(page, "Name", "<b>Ours");
  await page.getByRole("combobox", { name: "Chips", exact: true }).selectOption("32");
  await page.getByRole("combobox", { name: "Expert groups" }).selectOption("32");
  await setField(page, "Batch", "1024");
  await expect(figure(page, "all-to-alls")).toHaveText("6.966 ms");
  await expect(page.getByRole("region", { name: /^Ways to split/ }).locator(".marked")).toContainText(
    "32 expert",
  );
  await setField(page, "Price a chip-hour", "$2.50");
  const cost = await figure(page, "a million output tokens").textContent();
  expect(cost).toMatch(/^\$\d/);

  await lab.button("Share").click();
  const theirs = await friend(await lab.dialog.getByRole("textbox").inputValue());
  await expect(figure(theirs.page, "a million output tokens")).toHaveText(cost);
  await expect(theirs.page.getByRole("textbox", { name: "Name" })).toHaveValue("<b>Ours");
  // A dense model has no experts to share out.
  await theirs.page.getByRole("combobox", { name: "Model" }).selectOption("Llama 3 70B");
  await expect(theirs.page.getByRole("combobox", { name: "Expert groups" })).toHaveCount(0);
  await expect(theirs.page.getByLabel("Tensor split")).toHaveText("32 chips");
});
