import assert from 'node:assert/strict';
import { join } from 'node:path';
import axe from 'axe-core';

/** @typedef {import('playwright-core').Page} Page */

const LOOKS = /** @type {const} */ ([
  { device: 'phone', colorScheme: 'dark', width: 320, height: 700 },
  { device: 'desktop', colorScheme: 'light', width: 1280, height: 800 },
]);

/**
 * What axe finds with its default rules and those of WCAG 2.2, a line for each element.
 * @param {Page} page
 */
export async function axeViolations(page) {
  // The debugger runs this outside the page's CSP, which stays in force.
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await /** @type {Window & { axe?: any }} */ (window).axe.run({
      preload: false,
      resultTypes: ['violations'],
      rules: { 'target-size': { enabled: true } },
    });
    return /** @type {axe.Result[]} */ (violations).flatMap(({ id, nodes }) =>
      nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
    );
  });
}

/**
 * Checks the page as it stands, on a small phone in the dark and on a desktop in the light.
 * With E2E_SCREENSHOTS set to a folder, it saves a picture of each there.
 * @param {Page} page
 * @param {string} name
 * @param {string} language
 */
export async function audit(page, name, language) {
  assert.equal(await page.locator('html').getAttribute('lang'), language, `the language of ${name}`);
  for (const { device, colorScheme, width, height } of LOOKS) {
    const look = `${name}-${language}-${device}`;
    await page.setViewportSize({ width, height });
    // Without motion, no colour is measured halfway through a transition.
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    if (process.env.E2E_SCREENSHOTS) {
      const fullPage = await page.evaluate(() => document.body.scrollHeight < 3000);
      await page.screenshot({ path: join(process.env.E2E_SCREENSHOTS, `${look}.png`), fullPage, caret: 'initial' });
    }
    assert.deepEqual({ [look]: await axeViolations(page) }, { [look]: [] });
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${look} scrolls sideways`);
    const cutOff = (/** @type {Element[]} */ tables) => tables.some((table) => table.scrollWidth > table.clientWidth);
    assert.ok(!(await page.locator('.table').evaluateAll(cutOff)), `a table of ${look} is cut off`);
  }
}
