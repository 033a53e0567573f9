import { test as base, expect } from "@playwright/test";
import { Page } from "./page.js";

export { expect };

export const test = base.extend({
  /** The workbench, opened in a fresh profile. Any uncaught error, such as a panic, fails the test. */
  lab: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto("./");
    const lab = new Page(page);
    await lab.settled();
    await use(lab);
    expect(errors).toEqual([]);
  },

  /** Opens a URL in another profile, as a friend would. */
  friend: async ({ browser, viewport }, use) => {
    const context = await browser.newContext({ viewport });
    await use(async (url) => {
      const page = await context.newPage();
      await page.goto(url);
      return new Page(page);
    });
    await context.close();
  },
});
