// Drafts, runs and links: nothing may be lost.

import { readFileSync } from "node:fs";
import { expect, test } from "./fixtures.js";
import { Page } from "./page.js";

const frozen = (name) => readFileSync(`crates/formats/tests/frozen/${name}`, "utf8").trim();
const saved = (lab) => expect(lab.page.locator(".save-state")).toHaveText("Saved");

test("the draft and its runs survive a reload", async ({ lab, page }) => {
  await lab.append("idle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await lab.settled();
  await saved(lab);
  await page.reload();
  await expect(lab.cycles).toHaveText("147,740");
  await expect(page.locator(".runs tr")).toContainText(["147,740", "147,734"]);
});

test("a failed save is shown, with a download", async ({ lab, page }) => {
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await lab.write("idle 2");
  await expect(lab.alert).toContainText("This draft is not saved");
  expect((await lab.download(() => lab.button("Download it").click())).text).toBe("idle 2");
});

test("with no storage at all, the page still runs", async ({ page }) => {
  await page.addInitScript(() => Object.defineProperty(window, "indexedDB", { value: undefined }));
  await page.goto("./");
  const lab = new Page(page);
  await expect(lab.cycles).toHaveText("147,734");
  await expect(lab.alert).toContainText("not saved");
});

test("two tabs that change one draft keep both versions", async ({ lab, context }) => {
  await saved(lab);
  const other = new Page(await context.newPage());
  await other.page.goto("./");
  await other.write("idle 11");
  await expect(other.cycles).toHaveText("11");
  await saved(other);
  await lab.write("idle 22");
  await expect(lab.alert).toContainText("Both are kept");
  await saved(lab);
  await Promise.all([lab.page.reload(), other.page.reload()]);
  await expect(lab.editor).toHaveText("idle 22");
  await expect(other.editor).toHaveText("idle 11");
});

test("a link opens in a fresh profile as a new draft, with its task and size", async ({ lab, friend }) => {
  await lab.openKernel("trie-walk", "Interleaved");
  await lab.set("Size", "rounds", "5");
  await expect(lab.verdict).toContainText("rounds 5");
  const [link, cycles] = [await lab.shareLink(), await lab.cycles.textContent()];

  const theirs = await friend(link);
  await expect(theirs.cycles).toHaveText(cycles);
  await theirs.append("idle");
  await expect(theirs.cycles).not.toHaveText(cycles);
  await theirs.page.goto(link);
  await expect(theirs.cycles).toHaveText(cycles);
  await expect(theirs.page.locator(".drafts li")).toHaveCount(2);
  expect(theirs.page.url()).not.toContain("/s/");
});

test("a cut-off link says so, and leaves the draft alone", async ({ lab, page }) => {
  const link = await lab.shareLink();
  await lab.write("idle 4");
  await page.goto(link.slice(0, -30));
  await expect(lab.alert).toContainText("This link is cut off");
  await expect(lab.editor).toHaveText("idle 4");
});

test("records stored by version 1 open, and an unreadable one is left alone", async ({ lab, page }) => {
  await saved(lab);
  await page.evaluate(
    async ([draft, run]) => {
      const request = indexedDB.open("cyclelab");
      await new Promise((resolve) => request.addEventListener("success", resolve));
      const transaction = request.result.transaction(["drafts", "runs"], "readwrite");
      transaction.objectStore("drafts").put(draft, "d1");
      transaction.objectStore("drafts").put(draft.replace('"version":1', '"version":99'), "d2");
      transaction.objectStore("runs").put(run, "r1");
      await new Promise((resolve) => transaction.addEventListener("complete", resolve));
    },
    [frozen("draft-v1.json"), frozen("run-v1.json")],
  );
  for (const _ of [1, 2]) {
    await page.reload();
    await expect(lab.alert).toContainText("1 stored draft could not be read");
    await saved(lab);
  }
  await lab.button("Mine").click();
  await expect(lab.editor).toHaveText("# é");
});

test("deleting a draft does not take another tab's changes with it", async ({ lab, page, context }) => {
  await saved(lab);
  const other = new Page(await context.newPage());
  await other.page.goto("./");
  await other.write("idle 11");
  await expect(other.cycles).toHaveText("11");
  await saved(other);
  page.once("dialog", (dialog) => dialog.accept());
  await lab.button("Delete Starter").click();
  await expect(lab.alert).toContainText("its version is kept");
  await other.page.reload();
  await expect(other.editor).toHaveText("idle 11");
});

test("any run of the history can be compared or restored, and nothing is lost", async ({ lab, page }) => {
  for (const [added, cycles] of [
    ["idle 6\n", "147,740"],
    ["idle 10\n", "147,750"],
  ]) {
    await lab.append(added);
    await expect(lab.cycles).toHaveText(cycles);
  }
  const act = async (cycles, name) => {
    await lab.button("History").click();
    await lab.dialog.getByRole("row", { name: cycles }).first().getByRole("button", { name }).click();
  };
  await lab.button("History").click();
  await expect(lab.dialog.getByRole("img", { name: /over time/ }).locator("circle")).toHaveCount(3);
  await page.keyboard.press("Escape");
  await act("147,734", "Compare");
  await expect(lab.panel.getByRole("row", { name: /^time/ })).toContainText(/147,734 cycles\s*147,750/);
  await act("147,740", "Restore");
  await expect(lab.cycles).toHaveText("147,740");
  await expect(page.locator(".drafts li")).toHaveCount(1);

  // What does not build is in no run.
  await lab.write("half a thought");
  await expect(lab.status).toContainText("Does not build");
  await act("147,750", "Restore");
  await expect(lab.cycles).toHaveText("147,750");
  await lab.button("Starter (before restoring)").click();
  await expect(lab.editor).toHaveText("half a thought");
});

test("everything exports as one file, even from a full store, and imports beside what is there", async ({
  lab,
  page,
  friend,
}) => {
  await lab.append("idle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await saved(lab);
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await lab.openKernel("vliw-add", "Pipelined");
  await expect(lab.cycles).toHaveText("515");
  const { name, text } = await lab.download(() => lab.button("Export everything").click());

  const theirs = await friend(page.url());
  await theirs.write("idle 9");
  await expect(theirs.cycles).toHaveText("9");
  await theirs.openFiles({ [name]: text.slice(0, -20) });
  await expect(theirs.alert).toContainText(/cyclelab-export.json:\d+: /);
  await theirs.openFiles({ [name]: text });
  await expect(theirs.alert).toContainText(/Imported 3 drafts and [34] runs/);
  await theirs.openFiles({ [name]: text });
  await expect(theirs.alert).toContainText("Imported 0 drafts and 0 runs");
  await saved(theirs);
  await theirs.page.reload();
  await expect(theirs.editor).toHaveText("idle 9");
  await theirs.button("Starter 2").click();
  await expect(theirs.page.locator(".runs tr")).toContainText(["147,740", "147,734"]);
});

test("a link carries the selected range of the trace", async ({ lab, page, friend }) => {
  const [[from, y], [to]] = [await lab.pointAt("alu 0", 0.25), await lab.pointAt("alu 0", 0.5)];
  await page.keyboard.down("Shift");
  await page.mouse.move(from, y);
  await page.mouse.down();
  await page.mouse.move(to, y, { steps: 4 });
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await expect(lab.button("Zoom to it")).toBeVisible();
  const selected = await lab.panel.textContent();

  const theirs = await friend(await lab.shareLink());
  await expect(theirs.panel).toHaveText(selected);
  const middle = await theirs.cycleAt(...(await theirs.pointAt("alu 0", 0.5)));
  expect(Math.abs(middle - 0.375 * 147_734)).toBeLessThan(2000);
});
