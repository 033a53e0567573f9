import { expect, test } from "./fixtures.js";

const card = (page, title) => page.locator(".card", { has: page.getByRole("heading", { name: title }) });

test("the tasks page leads to a guided start, and then shows the best and the next goal", async ({
  lab,
  page,
}) => {
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(page.locator(".card").first()).toContainText("Array add");
  await expect(card(page, "Array add")).toContainText(/none yet.*15,000/);
  await card(page, "Array add").getByRole("button", { name: "Start" }).click();
  await expect(lab.cycles).toHaveText("36,869");
  await expect(lab.verdict).toContainText(/floor\s*512 cycles/);
  await lab.button("Eight words at once").click();
  await expect(lab.cycles).toHaveText("1,539");
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(card(page, "Array add")).toContainText("none yet");
  await card(page, "Array add").getByRole("button", { name: "Continue" }).click();
  await lab.append("\nidle");
  await expect(lab.cycles).toHaveText("1,540");
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(card(page, "Array add")).toContainText(/1,540.*530 cycles: Keep both load slots busy/);
});

test("hints open one at a time, and a revealed step compares with the one before", async ({ lab, page }) => {
  await page.getByRole("combobox", { name: "Task" }).selectOption("trie-walk");
  await lab.button("Hint 1 of 5").click();
  await expect(page.locator(".hints li")).toHaveText(["All 256 walkers fit in scratch."]);
  await expect(lab.button("Move work between engines")).toHaveCount(0);
  await lab.button("Show solutions").click();
  await lab.button("Move work between engines").click();
  await expect(lab.cycles).toHaveText("1,470");
  await lab.button("Compare with the step before").click();
  await expect(lab.panel.getByRole("row", { name: /^time/ })).toContainText(/1,8\d\d cycles\s*1,470/);
  await expect(lab.panel.locator(".diff .added", { hasText: "alu >> to[lane]" })).toHaveCount(1);
  await page.getByRole("combobox", { name: "Task" }).selectOption("conv-int");
  await expect(lab.button("Show solutions")).toBeVisible();
  await expect(page.locator(".hints li")).toHaveCount(0);
});

test("Pack keeps its schedule beside the source, with the cycles that the command line gets", async ({
  lab,
}) => {
  await lab.openKernel("trie-walk", "Interleaved");
  await expect(lab.cycles).toHaveText("2,587");
  await lab.button("Pack").click();
  await expect(lab.dialog).toContainText("From 2,587 to 2,229 cycles", { timeout: 90_000 });
  await lab.button("Keep this schedule").click();
  await expect(lab.cycles).toHaveText("2,229");
  await expect(lab.editor).toContainText("SPACING = 4");
  await lab.append("\n# A comment leaves it fitting.");
  await lab.page.reload();
  await expect(lab.cycles).toHaveText("2,229");
  await lab.append("\nload const 0, 1");
  await expect(lab.verdict).toContainText("so it is not used");
  await expect(lab.cycles).toHaveText("2,588");
});
