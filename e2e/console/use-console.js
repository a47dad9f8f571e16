import { uniqueEmail } from '@auth-platform/testkit';
import { audit } from '../support/audit.js';
import { navigateBy } from '../support/browser.js';
import { useSite } from '../support/site.js';

/** @typedef {import('playwright-core').Page} Page */

/** @param {Page} page whose main form is sent */
export const send = (page) => navigateBy(page, () => page.locator('main [type=submit]').click());

/**
 * @param {Page} page
 * @param {string} language
 * @param {Record<string, string>} urls the pages to open and audit, by name
 */
export async function auditEach(page, language, urls) {
  for (const [name, url] of Object.entries(urls)) {
    await page.goto(url);
    await audit(page, `console-${name}`, language);
  }
}

/**
 * As `useSite`, with the way into the console.
 * @param {Record<string, string>} [env] the server's settings
 */
export async function useConsole(env) {
  // Webhooks and providers point at loopback.
  const site = await useSite({ AUTH_OUTBOUND_ALLOW: '127.0.0.0/8', ...env });
  const { url, workspaceId, management } = site.server;
  const workspaceUrl = `${url}/console/workspaces/${workspaceId}`;
  return {
    ...site,
    workspaceUrl,
    environmentUrl: workspaceUrl + management.environmentPath,
    /**
     * Adds a member, who then signs in with a mailed code.
     * @param {Page} page
     */
    async enterConsole(page, role = 'owner', email = uniqueEmail()) {
      await management.request('POST', '/members', { email, role });
      await page.goto(`${url}/console`);
      await site.proveAddress(page, email);
      return page;
    },
  };
}
