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
