// The main journeys. They run in Firefox and at phone width too, so they use only what a person could.

import { readFileSync } from "node:fs";
import { expect, test } from "./fixtures.js";

test.afterEach(async ({ page }) => {
  const size = () => [document.documentElement.scrollWidth, document.documentElement.scrollHeight];
  expect(await page.evaluate(size)).toEqual(Object.values(page.viewportSize()));
});

test("edit, see the verdict and the profile, and find it all after a reload", async ({ lab }) => {
  await lab.append("\nidle 6");
  await lab.show("✓");
  await expect(lab.cycles).toHaveText("147,740");
  await lab.show("Profile");
  // The new trace comes after the verdict, and clears what was selected in the old one.
  await lab.settled();
  await lab.openPanel("Table");
  await lab.panel.getByRole("button", { name: /const/ }).first().click();
  await expect(lab.panel).toContainText("load const");
  await lab.page.reload();
  await lab.show("✓");
  await expect(lab.cycles).toHaveText("147,740");
});

test("share a kernel, open its link, and submit it", async ({ lab, page }, { project }) => {
  await lab.show("Task");
  await lab.openKernel("vliw-add", "Pipelined");
  await lab.show("Code");
  await page.goto(await lab.shareLink());
  await lab.show("Task");
  await expect(page.getByRole("textbox", { name: "Draft name" })).toHaveValue("From a link");
  await lab.show("✓");
  await lab.button("Submit").click();
  await lab.claim(`journey ${project.name}`);
  await lab.button("Send it").click();
  await expect(lab.dialog).toContainText("515 cycles");
});

test("run a Python solution and a tile kernel", async ({ lab }) => {
  await lab.button("Python").click();
  await lab.page.locator(".profiler[aria-busy=true]").waitFor({ state: "attached" });
  await lab.show("✓");
  await expect(lab.cycles).toHaveText("147,734");
  await lab.show("Task");
  await lab.openKernel("vector-add", "Streamed");
  await lab.show("✓");
  await expect(lab.verdict).toContainText(/Correct.*modelled/is, { timeout: 90_000 });
});

test("answer a drill", async ({ lab, page }) => {
  await page.getByRole("link", { name: "Practice" }).click();
  await page.getByRole("button", { name: /^Next drill/ }).click();
  await lab.button("Show me").click();
  await expect(page.locator(".working")).toBeVisible();
});

test("open a model, write a pass, and keep its version", async ({ models }) => {
  await models.open("digits-cnn");
  await models.add("Your own pass", "Quantise");
  await models.write(readFileSync("crates/lab/exercises/pass_solution.py", "utf8"));
  await models.run();
  await expect(models.results.first()).toContainText("It kept the function");
  await models.page.reload();
  await models.tab("Versions");
  await expect(models.main.getByRole("row", { name: /^v2/ }).first()).toContainText(/9[89]\.\d\d%/);
});
