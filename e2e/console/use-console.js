import { uniqueEmail } from '@auth-platform/testkit';
import { useSite } from '../support/site.js';

/** @typedef {import('playwright-core').Page} Page */

/** As `useSite`, with the way into the console. */
export async function useConsole() {
  // Webhooks and providers point at loopback.
  const site = await useSite({ AUTH_OUTBOUND_ALLOW: '127.0.0.0/8' });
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
    async enterConsole(page, role = 'owner') {
      const email = uniqueEmail();
      await management.request('POST', '/members', { email, role });
      await page.goto(`${url}/console`);
      await site.proveAddress(page, email);
      return page;
    },
  };
}
