// The history and the boards say only what is true of the person's own runs.

import { expect, test } from "./fixtures.js";
import { kernel } from "./library.js";

const slow = { timeout: 90_000 };

test("a change is from the last correct run, and half-typed runs leave no trace", async ({ lab, page }) => {
  await page.getByRole("combobox", { name: "Task" }).selectOption("vliw-add");
  await expect(lab.cycles).toHaveText("36,869");
  for (const cycles of ["5", "6"]) {
    await lab.write(`idle ${cycles}`);
    await expect(lab.cycles).toHaveText(cycles);
    await expect(lab.verdict.locator(".headline")).not.toContainText(/[+−]/);
  }
  await lab.write(kernel("vliw-add/vectorised.vliw"));
  await expect(lab.verdict.locator(".headline")).toContainText(/1,539.*−35,330/);
  await expect(page.locator(".runs th")).toHaveText(["✓ 1,539 cycles", "✓ 36,869 cycles"]);

  await lab.set("Size", "n", "64");
  await expect(page.locator(".runs th").first()).toContainText("n 64");
  await expect(lab.verdict.locator(".headline")).not.toContainText(/[+−]/);
});

test("a link is no one's best, and opening it again adds no draft", async ({ lab, friend }) => {
  await lab.append("idle 6");
  await expect(lab.cycles).toHaveText("147,740");
  const link = await lab.shareLink();
  const theirs = await friend(link);
  const best = async () => {
    await theirs.page.getByRole("link", { name: "Tasks" }).click();
    return theirs.page.locator(".card", { hasText: "Tree walk" }).locator("dd").first();
  };
  await expect(theirs.cycles).toHaveText("147,740");
  await theirs.button("Starter").click();
  await expect(theirs.cycles).toHaveText("147,734");
  await theirs.page.goto(link);
  await expect(theirs.cycles).toHaveText("147,740");
  await expect(theirs.page.locator(".drafts li")).toHaveCount(2);
  await expect(await best()).toHaveText("none yet");

  await theirs.page.getByRole("link", { name: "Workbench" }).click();
  await theirs.append("\nidle");
  await expect(theirs.cycles).toHaveText("147,741");
  await expect(await best()).toHaveText("147,741 cycles");
});

test("an endless Python loop leaves no verdict standing, and Stop gives its line", async ({ lab, page }) => {
  await lab.button("Python").click();
  await expect(lab.editor).toHaveAttribute("data-language", "python");
  await expect(lab.status).toContainText("Correct", slow);
  await lab.editor.press("Control+Home");
  await page.keyboard.insertText("print('looping')\nwhile True: pass\n");
  await expect(page.getByRole("log")).toHaveText("looping", slow);
  const seconds = async () => Number.parseInt(await lab.verdict.getByRole("timer").textContent(), 10);
  const first = await seconds();
  await expect.poll(seconds).toBeGreaterThan(first + 1);
  await expect(lab.status).toHaveText("No verdict yet");
  await expect(lab.verdict.locator(".stale .cycles")).toHaveText("147,734");
  await lab.button("Stop").click();
  await lab.button("perf_takehome.py:2").click();
  await expect(page.locator(".line-selected")).toHaveText("while True: pass");
});

test("a sweep passes over a value that loops, and the download has the best one", async ({ lab, page }) => {
  const starter = kernel("tree-walk/starter.py");
  const head = `import os\nPAD = int(os.getenv("WIDTH", 5))\nwhile PAD == 3: pass\n`;
  await lab.openFiles({ "perf_takehome.py": head + starter.replace("= []", '= [{"alu": []}] * PAD') });
  await lab.set("Size", "rounds", "1");
  await expect(lab.cycles).toHaveText("9,499", slow);
  await lab.button("Sweep").click();
  await page.getByLabel("Values").fill("3, 2");
  await page.getByLabel("Seconds each").fill("12");
  await lab.button("Start").click();
  await expect(page.locator(".sweep-table tbody tr")).toContainText(["Out of time", "9,496"], slow);
  await lab.button("Apply WIDTH = 2").click();
  const { text } = await lab.download(() => lab.fileMenu("Download as perf_takehome.py"));
  await lab.openFiles({ "downloaded.py": text });
  await lab.set("Size", "rounds", "1");
  await expect(page.getByLabel("Draft name")).toHaveValue("downloaded.py");
  await expect(lab.cycles).toHaveText("9,496", slow);
});
