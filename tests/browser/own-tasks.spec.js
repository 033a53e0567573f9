// A person's own task, a group that is set it, and a kernel in another site's page.

import { readFile } from "node:fs/promises";
import { expect, test } from "./fixtures.js";
import { visit } from "./leaderboard-page.js";
import { Page } from "./page.js";

const SLOW = { timeout: 90_000 };
const TASK = (await readFile("crates/cli/tests/kernels/task-v1.py", "utf8")).replace(
  "each word.",
  "each word. <img src=x onerror=alert(1)>",
);

test("an own task is set to a group, entered by a member, and followed by its owner", async ({
  lab,
  start,
  friend,
}) => {
  test.slow();
  await visit(lab, (await start.cyclelab()).url);
  await lab.page
    .getByLabel("Open files")
    .setInputFiles({ name: "task.py", mimeType: "text/plain", buffer: Buffer.from(TASK) });
  await expect(lab.cycles).toHaveText("18", SLOW);
  await expect(lab.verdict).toContainText("Fewer cycles is better");
  const statement = lab.page.locator(".statement");
  await expect(statement.locator("strong")).toHaveText("bias");
  await expect(statement).toContainText("<img src=x");
  await expect(statement.locator("img")).toHaveCount(0);

  await lab.page.getByRole("link", { name: "Groups", exact: true }).click();
  await lab.claim("tess");
  await lab.page.getByLabel("Title").fill("Week <b>3</b>");
  await lab.page.getByLabel("Deadline", { exact: true }).fill("2099-01-15T17:00");
  await lab.button("Make the group").dblclick();
  await expect(lab.page.getByText("Its deadline is 15 Jan 2099, 17:00.")).toBeVisible();
  await lab.button("Add it").click();
  await expect(lab.page.getByRole("heading", { name: "Task 1: Add a bias" })).toBeVisible(SLOW);

  const sam = await friend(await lab.page.getByLabel("Invitation link").inputValue());
  await expect(sam.page.getByText("owner will see all that you submit")).toBeVisible();
  await sam.claim("sam");
  await sam.button("Join the group").click();
  await sam.button("Open the starter").click();
  await expect(sam.status).toHaveText("Not run yet");
  await sam.button("Run").click();
  for (const cycles of [18, 21]) {
    if (cycles > 18) await sam.append("idle 3");
    await expect(sam.cycles).toHaveText(`${cycles}`, SLOW);
    await sam.button("Submit").click();
    await expect(sam.dialog).toContainText("owner, tess, can read the source");
    await sam.button("Send it").click();
    await expect(sam.dialog).toContainText(`Accepted at ${cycles} cycles, right on 16 secret inputs`);
    await sam.button("Close").click();
  }

  await lab.page.reload();
  await expect(lab.page.locator(".standings")).toContainText("18 cyclessam");
  expect((await lab.download(() => lab.button("Download as CSV").click())).text).toContain('"sam"');
  await lab.button("2 entries").click();
  await expect(lab.dialog).toContainText("The source is the same.");
  await lab.button("Next").click();
  await expect(lab.dialog.locator(".diff .added")).toHaveText("+ idle 3");
  await lab.button("Open").click();
  await lab.button("Run").click();
  await expect(lab.cycles).toHaveText("21", SLOW);
});

test("the manual's frame runs in another site, and touches nothing that the reader has stored", async ({
  lab,
  start,
}) => {
  const { url } = await start.cyclelab();
  await visit(lab, url);
  const [, snippet] = (await readFile("docs/embedding.md", "utf8")).match(/```html\n(.*)\n```/);
  const blog = await lab.page.context().newPage();
  await blog.setViewportSize({ width: 660, height: 900 });
  await blog.addInitScript(() => {
    window.touched = [];
    for (const name of ["localStorage", "sessionStorage", "indexedDB"])
      Object.defineProperty(window, name, { get: () => window.touched.push(name) && undefined });
  });
  await blog.goto(`${(await start.staticHost()).url}script-hashes.txt`);
  await blog.setContent(`${snippet.replace("https://lab.example.org/", url)}<iframe src="${url}"></iframe>`);
  const frame = blog.locator("iframe").first().contentFrame();
  const framed = new Page(frame);
  await expect(framed.status).toHaveText("✓ Correct");
  for (const part of [framed.editor, framed.cycles, framed.timeline]) await expect(part).toBeInViewport();
  await expect(blog.locator("iframe").last().contentFrame().locator("#app")).toHaveCount(0);

  const edited = (Number((await framed.cycles.textContent()).replace(",", "")) + 5).toLocaleString("en");
  await framed.editor.press("Control+End");
  await blog.keyboard.insertText("\nidle 5");
  await expect(framed.cycles).toHaveText(edited);
  expect(await frame.locator("body").evaluate(() => window.touched)).toEqual([]);
  const [tab] = await Promise.all([
    blog.context().waitForEvent("page"),
    frame.getByRole("link", { name: "Open in cyclelab" }).click(),
  ]);
  await expect(new Page(tab).cycles).toHaveText(edited);
});

test("Share gives a picture of the timeline, and a frame whose Python waits for Run", async ({ lab }) => {
  await lab.page.getByRole("combobox", { name: "Task" }).selectOption("vector-add");
  await expect(lab.status).toHaveText("✓ Correct", SLOW);
  await lab.settled();
  await lab.button("Share").click();
  const [, address] = (await lab.page.getByLabel("HTML for a frame").inputValue()).match(/src="(.*?)"/);
  const [download] = await Promise.all([
    lab.page.waitForEvent("download"),
    lab.button("Save the timeline as PNG").click(),
  ]);
  const picture = await readFile(await download.path());
  expect([picture.toString("latin1", 1, 4), picture.readUInt32BE(16)]).toEqual([
    "PNG",
    await lab.timeline.evaluate((it) => it.width),
  ]);

  const asked = [];
  lab.page.on("request", (request) => asked.push(request.url()));
  await lab.page.goto(address);
  await expect(lab.status).toHaveText("Not run yet");
  expect(asked.filter((url) => url.includes("/python/"))).toEqual([]);
  await lab.button("Run").click();
  await expect(lab.status).toHaveText("✓ Correct", SLOW);
});
