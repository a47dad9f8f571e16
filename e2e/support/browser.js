import assert from 'node:assert/strict';
import { after } from 'node:test';
import { launchChromium } from '@auth-platform/testkit';

/** @typedef {import('playwright-core').Page} Page */

const PATIENCE_MS = 60_000;

/**
 * Collects the uncaught exceptions and Content-Security-Policy violations of every page in a profile.
 * @param {import('playwright-core').BrowserContext} context
 */
export function watchForProblems(context) {
  /** @type {string[]} */
  const problems = [];
  context.on('weberror', (failure) => problems.push(`${failure.page()?.url()}: ${failure.error().stack}`));
  context.on('console', (message) => {
    if (/Content.Security.Policy/i.test(message.text())) problems.push(`${message.page()?.url()}: ${message.text()}`);
  });
  return problems;
}

/** One Chromium for a test file. */
export async function useChromium() {
  const browser = await launchChromium();
  after(() => browser.close());

  /**
   * A page in a new profile. The test fails if a script throws there, or if the CSP blocks anything.
   * @param {import('node:test').TestContext} t
   * @param {import('playwright-core').BrowserContextOptions} [options]
   */
  async function openPage(t, options) {
    const context = await browser.newContext({ locale: 'en-US', ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const problems = watchForProblems(context);
    t.after(async () => {
      await context.close();
      assert.deepEqual(problems, []);
    });
    return context.newPage();
  }

  return { browser, openPage };
}

/**
 * Does something that leads to a new document, and waits until that has loaded.
 * @param {Page} page
 * @param {() => Promise<unknown>} action
 */
export async function navigateBy(page, action) {
  await Promise.all([page.waitForEvent('load'), action()]);
}

/**
 * @param {Page} page
 * @param {string} name of a button or a link
 */
export function follow(page, name) {
  const control = page.getByRole('button', { name, exact: true }).or(page.getByRole('link', { name, exact: true }));
  return navigateBy(page, () => control.click());
}

/**
 * Fills in a field and presses Enter.
 * @param {Page} page
 * @param {string} name
 * @param {string} value
 */
export async function submit(page, name, value) {
  const field = page.locator(`input[name=${name}]`);
  await field.fill(value);
  await navigateBy(page, () => field.press('Enter'));
}

/** @param {Page} page */
export const heading = (page) => page.locator('h1').innerText();
