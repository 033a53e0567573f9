// The page as a person uses it, for the browser tests and the benchmark.

import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { typeAsPerson } from "./typing.js";

export const launchOptions = { executablePath: process.env.CYCLELAB_CHROMIUM };

export class Page {
  constructor(page) {
    this.page = page;
    this.editor = page.getByRole("textbox", { name: "Program" });
    this.verdict = page.getByRole("region", { name: "Verdict" });
    this.status = this.verdict.locator(".status");
    this.cycles = this.verdict.locator(".cycles");
    this.timeline = page.locator(".timeline canvas");
    this.panel = page.getByRole("tabpanel");
    this.dialog = page.getByRole("dialog");
    this.alert = page.getByRole("alert");
    // A slow run shows a timer too, so this one is found by its name.
    this.sessionClock = page.getByRole("timer", { name: "Timed session" });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Waits for the verdict, the trace and its analysis. */
  async settled() {
    await expect(this.page.locator('.profiler[aria-busy="false"] .timeline')).toBeAttached({
      timeout: 60_000,
    });
    const panel = this.page.locator(".workbench .panel");
    await expect(panel.locator(".stale").or(panel.getByText("Working it out"))).toHaveCount(0, {
      timeout: 60_000,
    });
  }

  /** On a phone, turns to the pane whose tab starts with `name`. */
  async show(name) {
    if (await this.page.evaluate(() => innerWidth < 860))
      await this.page.locator(".pane-tabs button", { hasText: name }).click({ timeout: 90_000 });
  }

  async write(text) {
    await this.editor.press("Control+a");
    await this.page.keyboard.insertText(text);
  }

  async append(text) {
    await this.editor.press("Control+End");
    await this.page.keyboard.insertText(text);
  }

  /** Replaces the program with one that is typed key by key. */
  async retype(text) {
    await this.editor.press("Control+a");
    await typeAsPerson(this.page, text);
  }

  /** Types key by key at the end of the program. */
  async typeAtEnd(text) {
    await this.editor.press("Control+End");
    await typeAsPerson(this.page, text);
  }

  /** Through the editor's own find and replace. */
  async replace(old, replacement) {
    await this.editor.press("Control+f");
    await this.page.getByRole("textbox", { name: "Find", exact: true }).pressSequentially(old);
    await this.page.getByRole("textbox", { name: "Replace" }).pressSequentially(replacement);
    await this.button("replace all").click();
    await this.button("close").click();
  }

  async openKernel(task, name) {
    await this.page.getByRole("combobox", { name: "Task" }).selectOption(task);
    await this.page.getByRole("button", { name: "New" }).click();
    await this.page.locator(".menu-items").getByRole("button", { name, exact: true }).click();
    await expect(this.page.getByRole("textbox", { name: "Draft name" })).toHaveValue(new RegExp(`^${name}`));
  }

  /** Takes paths, or `{name: text}`. It waits until a draft opens, or the page says why not. */
  async openFiles(files) {
    const payload = ([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
    const drafts = await this.page.locator(".drafts li").count();
    await this.page
      .getByLabel("Open files")
      .setInputFiles(typeof files === "string" ? files : Object.entries(files).map(payload));
    const imported = this.page.locator(".timeline-bar h2", { hasNotText: /^Timeline/ });
    await this.page
      .locator(".drafts li")
      .nth(drafts)
      .or(this.alert)
      .or(imported)
      .first()
      .waitFor({ state: "attached" });
  }

  async download(click) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), click()]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
  }

  async fileMenu(item) {
    await this.page.getByRole("button", { name: /^File/ }).click();
    await this.button(item).click();
  }

  /** Gives the token. */
  async claim(name) {
    await this.page.getByRole("textbox", { name: "Name", exact: true }).fill(name);
    await this.button("Claim it").click();
    return this.page.getByRole("textbox", { name: "Your token" }).inputValue();
  }

  async shareLink() {
    const [field, reminder] = [
      this.page.getByRole("textbox", { name: "Link" }),
      this.button("Make a private link"),
    ];
    await this.button("Share").click();
    await field.or(reminder).waitFor();
    if (await reminder.isVisible()) await reminder.click();
    const link = await field.inputValue();
    await this.button("Close").click();
    return link;
  }

  /** Opens a folded section of the task pane, and sets a field in it. */
  async set(section, field, value) {
    const details = this.page.locator("details", { has: this.page.locator("summary", { hasText: section }) });
    if ((await details.getAttribute("open")) === null) await details.locator("summary").click();
    await details.getByLabel(field, { exact: true }).fill(value);
    await this.page.keyboard.press("Enter");
  }

  async openPanel(name) {
    await this.page.getByRole("tab", { name }).click();
  }

  async debugAt(cycle) {
    await this.openPanel("Debugger");
    await this.page.getByLabel("Before cycle").fill(`${cycle}`);
    await this.page.keyboard.press("Enter");
    await expect(this.page.locator(".position")).toHaveAttribute("data-time", `${cycle}`);
  }

  /** The point on the timeline at a share of its width, in the row that the tooltip names. */
  async pointAt(row, share) {
    const box = await this.timeline.boundingBox();
    const x = box.x + 72 + (box.width - 72) * share;
    for (let y = box.y + 43; y < box.y + box.height; y += 4) {
      await this.page.mouse.move(x, y);
      if ((await this.page.locator(".tooltip").textContent()).includes(row)) return [x, y];
    }
    throw new Error(`the timeline has no row ${row}`);
  }

  /** The cycle under the pointer, from the tooltip. */
  async cycleAt(x, y) {
    await this.page.mouse.move(x + 1, y);
    await this.page.mouse.move(x, y);
    const [, cycle] = (await this.page.locator(".tooltip").textContent()).match(/cycle ([\d,]+)/);
    return Number(cycle.replaceAll(",", ""));
  }
}
