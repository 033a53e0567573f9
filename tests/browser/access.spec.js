import { seriousFaults } from "./accessibility.js";
import { expect, test } from "./fixtures.js";

const PAGES = [
  "tasks",
  "leaderboard",
  "practice",
  "practice/drills",
  "practice/drill/1/kv-cache/1",
  "practice/calculator",
  "practice/primers",
  "practice/timed",
  "practice/plan",
  "reference",
  "lab/models",
];

test("axe finds no serious fault on any page, in either theme", async ({ lab, models, page }) => {
  test.slow();
  const faults = [];
  const check = async (place) => {
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      for (const fault of await seriousFaults(page)) faults.push(`${place}, ${colorScheme}: ${fault}`);
    }
  };

  await lab.openKernel("vliw-add", "Pipelined");
  // The Sweep dialog needs a knob to show its form.
  await lab.append("\nconst WAIT = 1\nidle WAIT");
  await expect(lab.cycles).toHaveText("516");
  await lab.settled();
  for (const panel of ["Summary", "Tree", "Tensors", "What if", "Table", "Debugger", "Why slow?"]) {
    await lab.openPanel(panel);
    await lab.settled();
    await check(panel);
  }
  for (const dialog of ["Commands", "Share", "Sweep", "Submit"]) {
    await lab.button(dialog).click();
    await lab.dialog.locator("input, button.primary").first().waitFor();
    await check(dialog);
    await lab.button("Close").click();
  }
  for (const path of PAGES) {
    await page.evaluate((path) => location.assign(`#/${path}`), path);
    await page.locator("main:not([hidden]) h1").waitFor();
    await check(path);
  }
  await models.open("digits-cnn");
  await check("the graph");
  await models.add("Fuse Conv", "Quantise");
  await models.run();
  await check("the pipeline");
  for (const [tab, title] of [
    ["Profile", "Where the time goes"],
    ["Versions", "Versions"],
    ["Exercises", "Open a model"],
  ]) {
    await models.tab(tab);
    await models.main.getByRole("heading", { level: 1, name: title }).waitFor();
    await check(tab);
  }
  expect(faults).toEqual([]);
});

test("the keyboard alone opens a task and a kernel, lists the shortcuts, and reads the timeline as a table", async ({
  lab,
  page,
}) => {
  const command = async (typed) => {
    await page.keyboard.press("Control+k");
    await expect(page.getByRole("combobox", { name: "Command" })).toBeFocused();
    await page.keyboard.type(typed);
    await page.keyboard.press("Enter");
    await expect(lab.dialog).toHaveCount(0);
  };
  await command("primers");
  await expect(page).toHaveURL(/practice\/primers$/);
  await page.keyboard.press("?");
  await expect(lab.dialog).toContainText("Add a marker");
  await page.keyboard.press("Escape");
  await expect(page.locator("dialog")).toHaveCount(0);
  await command("task vliw-add");
  // The palette lists the commands that there are when it opens, so the task must be open by then.
  await expect(lab.cycles).toHaveText("36,869");
  await command("new pipelined");
  await expect(lab.cycles).toHaveText("515");
  await lab.settled();
  await command("profiler table");
  await expect(lab.panel.getByRole("row")).toHaveCount(41);
  await command("focus timeline");
  await expect(lab.timeline).toBeFocused();
  await command("focus editor");
  await expect(lab.editor).toBeFocused();
  await page.keyboard.type("# ?");
  await expect(lab.editor).toContainText("# ?");
  // So soon after a key, the first Escape may only call off the search for completions.
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(lab.editor).not.toBeFocused();
});

test("a worker that crashes is replaced, and its work is done again", async ({ lab, page }) => {
  const crashAll = async (when) => {
    const crash = (when) => {
      const fail = () => {
        throw new Error("a crash");
      };
      when === "idle" ? setTimeout(fail) : Object.assign(self, { onmessage: fail });
    };
    await Promise.all(page.workers().map((worker) => worker.evaluate(crash, when)));
  };
  await crashAll("asked");
  await lab.append("\nidle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await lab.settled();

  const restarted = page.waitForEvent("worker");
  await crashAll("idle");
  await restarted;
  await lab.settled();
  await lab.debugAt(100);
  await expect(lab.panel).toContainText("header[0]");
});

test("Enter runs the command that was typed, even before the palette has drawn its list", async ({
  lab,
  page,
}) => {
  await lab.button("Commands").click();
  await page.getByRole("combobox", { name: "Command" }).evaluate((input) => {
    input.value = "primers";
    input.dispatchEvent(new InputEvent("input", { bubbles: true }));
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  });
  await expect(page).toHaveURL(/practice\/primers$/);
});
