// Checks a page with axe, for the browser tests.

import { expect } from "@playwright/test";
import axe from "axe-core";

/** Describes each serious or critical fault that axe finds in the page, or in the part that `selector` names. */
export async function seriousFaults(page, selector = "html") {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  // A placeholder has this class until what it stands for has come.
  await expect(page.locator(".late")).toHaveCount(0);
  const { violations } = await page.evaluate((selector) => {
    // Contrast is judged on the final colours. An animation in a closed fold never ends, so none is awaited.
    for (const animation of document.getAnimations()) animation.finish();
    return window.axe.run(selector, { iframes: false, resultTypes: ["violations"] });
  }, selector);
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(
      ({ id, nodes }) =>
        `${id}: ${nodes.length} like ${nodes[0].html.slice(0, 160)} ${nodes[0].any[0]?.message ?? ""}`,
    );
}
