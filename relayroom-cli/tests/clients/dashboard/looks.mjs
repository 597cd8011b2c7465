// Checks how a page looks.

import assert from "node:assert/strict";
import axe from "axe-core";

const WIDTHS = [1440, 820, 360];

/** Runs in the page. @param {string[] | null} rules */
async function seriousFaults(rules) {
  const { violations } = await window.axe.run({ resultTypes: ["violations"], ...(rules && { runOnly: rules }) });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/**
 * Fails if the open page overflows at any width, or if axe finds a serious fault in light or dark.
 * @param {import("playwright-core").Page} page @param {string} name For messages and pictures.
 */
export async function inspect(page, name) {
  const { SHOTS } = process.env;
  await page.evaluate(axe.source);
  for (const [colorScheme, rules] of [["dark", ["color-contrast", "link-in-text-block"]], ["light", null]]) {
    await page.emulateMedia({ colorScheme });
    for (const width of SHOTS || colorScheme === "light" ? WIDTHS : []) {
      await page.setViewportSize({ width, height: 900 });
      if (SHOTS) await page.screenshot({ path: `${SHOTS}/${name}-${width}-${colorScheme}.png`, fullPage: true });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0, `${name} overflows at ${width} px`);
    }
    await page.setViewportSize({ width: WIDTHS[0], height: 900 });
    assert.deepEqual(await page.evaluate(seriousFaults, rules), [], `${name}, ${colorScheme}`);
  }
}
