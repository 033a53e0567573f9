// Off the straight path: switching task in mid-work, two tabs, newer copies of a file, and refusals.

import { expect, test } from "./fixtures.js";
import { kernel } from "./library.js";
import { Page } from "./page.js";
import { typeAsPerson } from "./typing.js";

const saved = (lab) => expect(lab.page.locator(".save-state")).toHaveText("Saved");
const taskMenu = (page) => page.getByRole("combobox", { name: "Task" });

test("another task gets none of the last one's comparison, markers or breakpoints", async ({ lab, page }) => {
  await lab.append("idle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await lab.settled();
  await lab.timeline.click({ button: "right", position: { x: 300, y: 100 } });
  await page.getByLabel("Marker name").fill("mine");
  await lab.editor.press("Control+Home");
  for (let line = 1; line < 14; line++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("F9");
  await page.locator(".runs").getByRole("button", { name: "Compare" }).click();
  await expect(lab.panel.getByRole("row", { name: /^time/ })).toBeVisible();

  await taskMenu(page).selectOption("vliw-add");
  await expect(lab.cycles).toHaveText("36,869");
  await lab.settled();
  await expect(lab.panel).toContainText("Pick an earlier run");
  await lab.openPanel("Selection");
  await expect(page.getByLabel("Marker name")).toHaveCount(0);
  await lab.openPanel("Debugger");
  await lab.button("Run to a breakpoint or pause").click();
  await expect(page.locator(".position")).toHaveAttribute("data-time", "36869");

  await page.getByRole("link", { name: "Tasks" }).click();
  await page.locator(".card", { hasText: "Tree walk" }).getByRole("button", { name: "Continue" }).click();
  await expect(taskMenu(page)).toHaveValue("tree-walk");
  await taskMenu(page).selectOption("conv-int");
  await taskMenu(page).selectOption("tree-walk");
  await page.getByRole("link", { name: "Tasks" }).click();
  await page.locator(".card", { hasText: "Array add" }).getByRole("button", { name: "Continue" }).click();
  await expect(taskMenu(page)).toHaveValue("vliw-add");
});

test("markers outlast a reload, and go into an exported trace with the regions", async ({ lab, page }) => {
  await lab.write('region "first" {\n  load const 0, 1\n}\nregion "second" {\n  load const 1, 1\n}\n');
  await expect(lab.cycles).toHaveText("2");
  await lab.settled();
  await lab.timeline.click({ button: "right", position: { x: 300, y: 100 } });
  await page.getByLabel("Marker name").fill("mine");
  await saved(lab);
  await page.reload();
  await lab.settled();
  await lab.openPanel("Selection");
  await expect(page.getByLabel("Marker name")).toHaveValue("mine");
  const { name, text } = await lab.download(() => lab.button("Export").click());
  const events = JSON.parse(text).traceEvents;
  expect(events.filter(({ ph }) => ph === "i").map(({ name }) => name)).toEqual(["mine"]);
  await lab.openFiles({ [name]: text });
  await page.getByRole("combobox", { name: "Colour by" }).selectOption("region");
  await expect(page.locator(".legend")).toHaveText("firstsecond");
});

test("a fork in mid-typing keeps the caret, every key, undo and the history", async ({
  lab,
  page,
  context,
}) => {
  await saved(lab);
  const other = new Page(await context.newPage());
  await other.page.goto("./");
  await other.write("idle 11");
  await expect(other.cycles).toHaveText("11");
  await saved(other);

  await lab.typeAtEnd("idle 22 # typed through the fork");
  await expect(lab.alert).toContainText("Both are kept");
  await typeAsPerson(page, ", and after");
  await expect(lab.editor.locator(".cm-line").last()).toHaveText(
    "idle 22 # typed through the fork, and after",
  );
  await expect(page.locator(".runs th").last()).toHaveText("✓ 147,734 cycles");
  for (let undo = 0; undo < 40; undo++) await page.keyboard.press("Control+z");
  await expect(lab.cycles).toHaveText("147,734");
});

test("deleting a draft in a stale tab leaves the kept one its history", async ({ lab, page, context }) => {
  await lab.append("idle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await saved(lab);
  const other = new Page(await context.newPage());
  await other.page.goto("./");
  await other.append("\nidle 10");
  await expect(other.cycles).toHaveText("147,750");
  await saved(other);
  page.once("dialog", (dialog) => dialog.accept());
  await lab.button("Delete Starter").click();
  await expect(lab.alert).toContainText("its version is kept");
  await saved(lab);
  await other.page.reload();
  await expect(other.page.locator(".runs th")).toHaveText([
    "✓ 147,750 cycles",
    "✓ 147,740 cycles",
    "✓ 147,734 cycles",
  ]);
});

test("names stay distinct, a deletion stays on the task, and a refusal goes with its cause", async ({
  lab,
  page,
}) => {
  const name = page.getByLabel("Draft name");
  await lab.openKernel("vliw-add", "Pipelined");
  for (const [typed, given] of [
    ["Starter", "Starter 2"],
    ["  ", "Starter 2"],
  ]) {
    await name.fill(typed);
    await name.press("Enter");
    await expect(name).toHaveValue(given);
  }
  await taskMenu(page).selectOption("tree-walk");
  await taskMenu(page).selectOption("vliw-add");
  page.once("dialog", (dialog) => dialog.accept());
  await lab.button("Delete Starter 2").click();
  await expect(lab.cycles).toHaveText("36,869");

  const file = { name: "notes.json", mimeType: "text/plain", buffer: Buffer.from('{"notes": []}') };
  await page.getByLabel("Import an export").setInputFiles(file);
  await expect(lab.alert).toContainText("notes.json is not an export");
  await expect(page.locator(".drafts li")).toHaveCount(1);
  await lab.append("idle");
  await expect(lab.alert).toHaveCount(0);
});

test("the person picks the file that runs, and a newer copy continues its draft", async ({ lab, page }) => {
  const transpose = `${kernel("transpose/transpose.py")}\n# skip_middle_end_transformations\n`;
  const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  const files = [file("add.py", kernel("vector-add/add_streamed.py")), file("turn.py", transpose)];
  await page.getByLabel("Open files").setInputFiles(files);
  await expect(taskMenu(page)).toHaveValue("vector-add");
  await expect(page.getByLabel("chip")).toHaveValue("trn2");
  await page.getByRole("tab", { name: "turn.py" }).click();
  await expect(page.locator(".running-file")).toContainText("The file that runs is add.py");
  await lab.button("Run this file instead").dblclick();
  await expect(taskMenu(page)).toHaveValue("transpose");
  await page.getByLabel("chip").selectOption("trn1");

  await lab.openFiles({ "turn.py": `# newer\n${transpose}` });
  await expect(lab.editor).toContainText("# newer");
  await expect(page.locator(".drafts li")).toHaveCount(1);
  await expect(page.getByLabel("chip")).toHaveValue("trn1");
  await expect(lab.verdict).toContainText(/Correct.*Result of turn\.py/s, { timeout: 90_000 });
});

test("the first thing that is typed asks the browser to keep the site's storage", async ({ lab, page }) => {
  await page.evaluate(() => {
    navigator.storage.persist = async () => Object.assign(window, { hasAsked: true });
  });
  await lab.typeAtEnd("#");
  await expect.poll(() => page.evaluate(() => window.hasAsked)).toBe(true);
});

test("the page says when the site has been upgraded under it", async ({ page, start }) => {
  const [host, lab] = [await start.staticHost(), new Page(page)];
  await page.goto(host.url);
  await lab.settled();
  await host.update();
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(lab.alert).toContainText("The site has been upgraded");
  await lab.button("Python").click();
  await expect(lab.verdict).toContainText("The site has been upgraded");
});

test("the page says when its host's policy keeps Python's worker from starting", async ({ page, start }) => {
  const [host, lab] = [await start.staticHost(), new Page(page)];
  await page.route(host.url, async (route) => {
    const response = await route.fetch();
    const headers = { ...response.headers(), "content-security-policy": "worker-src 'self'" };
    await route.fulfill({ response, headers });
  });
  await page.goto(host.url);
  await lab.button("Python").click();
  await expect(lab.verdict).toContainText("Python's worker could not start", { timeout: 60_000 });
});
