// The first minute, the layouts and the reference.

import { expect, test } from "./fixtures.js";

test.use({ viewport: { width: 1280, height: 800 } });

test("a first visit is offered three ways in and a tour, and a second is not", async ({ lab, page }) => {
  const [welcome, tour] = ["Welcome", "Tour"].map((name) => page.getByRole("region", { name }));
  await expect(welcome).toContainText("fewer cycles");
  await expect(lab.cycles).toHaveText("147,734");
  await expect(page.getByRole("img", { name: /binary tree/ })).toBeInViewport();
  await lab.button("Take the tour").click();
  await lab.button("Next").click();
  await expect(tour).toContainText("2 of 5");
  await lab.button("Skip the tour").click();
  await expect(welcome.or(tour)).toHaveCount(0);

  await expect(page.locator(".save-state")).toHaveText("Saved");
  await page.reload();
  await lab.settled();
  await expect(welcome).toHaveCount(0);
});

test("bringing a file from the welcome opens it", async ({ lab, page }) => {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    lab.button("Bring your own file").click(),
  ]);
  await chooser.setFiles({ name: "mine.vliw", mimeType: "text/plain", buffer: Buffer.from("idle 7") });
  await expect(lab.cycles).toHaveText("7");
});

test("a guided step is ticked by the person's own kernel, and not by the library's", async ({
  lab,
  page,
}) => {
  await lab.button("Learn in ten minutes").click();
  const goal = page.locator(".goal");
  await expect(goal).toHaveText(/^Goal: Join two lines/);
  await expect(goal).toBeInViewport();
  await page.locator(".cm-line", { hasText: "load load x, a" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Delete");
  await page.keyboard.type(" ;");
  await expect(page.getByRole("heading", { name: "Guided path: 1 of 5 done" })).toBeVisible();
  await expect(goal).toContainText("under 15,000 cycles");

  await lab.button("Open this step’s kernel").click();
  await expect(lab.cycles).toHaveText("12,291");
  await expect(goal).toHaveText(/^Goal: /);
});

test("writing has room for 35 lines of 90 columns, and the layout is remembered", async ({ lab, page }) => {
  await lab.editor.click();
  await page.keyboard.press("Alt+Shift+2");
  await expect(lab.timeline).toBeHidden();
  await lab.append(`\n#${"x".repeat(89)}`);
  const [line, editor] = [page.locator(".cm-line").last(), await page.locator(".cm-scroller").boundingBox()];
  const text = await line.locator("span").boundingBox();
  expect(text.x + text.width).toBeLessThanOrEqual(editor.x + editor.width);
  expect(await page.locator(".cm-scroller").evaluate((it) => it.scrollLeft)).toBe(0);
  expect(editor.height / (await line.boundingBox()).height).toBeGreaterThanOrEqual(35);
  await expect(lab.cycles).toBeInViewport();

  await page.keyboard.press("Alt+Shift+Z");
  await expect(lab.cycles).toBeHidden();
  await page.keyboard.press("Alt+Shift+Z");
  await lab.verdict.focus();
  await page.keyboard.press("Alt+Shift+H");
  await expect(lab.button("verdict pane")).toBeFocused();
  await expect(page.locator(".save-state")).toHaveText("Saved");
  await page.reload();
  await expect(lab.button("Writing")).toHaveAttribute("aria-pressed", "true");
  await expect(lab.verdict).toBeHidden();
});

test("Debug here unfolds the profiler at the word that the problem names", async ({ lab, page }) => {
  await lab.button("Writing").click();
  await lab.write("scratch far[900], one, zero\nload const one, 1\nalu // one, one, zero\nidle");
  await expect(lab.status).toContainText("Fault");
  await lab.settled();
  await lab.button("Debug here").first().click();
  await expect(page.locator(".picked-word")).toContainText("one");
  await expect(page.locator('.word[aria-pressed="true"]')).toBeInViewport();
});

test("the full statement opens at its task, and a search finds the glossary first", async ({ lab, page }) => {
  await page.getByRole("combobox", { name: "Task" }).selectOption("trie-walk");
  await lab.settled();
  await page.getByRole("link", { name: "Full statement" }).click();
  await expect(page.getByRole("heading", { name: "trie-walk" })).toBeInViewport();
  await expect(page.getByRole("heading", { name: "VLIW tasks" })).not.toBeInViewport();

  const search = page.getByRole("searchbox", { name: "Search the reference" });
  await search.fill("<b>nothing like it");
  await expect(page.getByText("Nothing in the reference")).toBeVisible();
  await search.fill("psum");
  const first = page.locator(".results li").first();
  await expect(first).toContainText("PSUM: The small on-chip memory");
  await first.getByRole("link").click();
  await expect(page.getByRole("cell", { name: "PSUM", exact: true })).toBeInViewport();
});
