import { test } from 'node:test';
import { uniqueEmail, waitFor } from '@auth-platform/testkit';
import { audit } from '../support/audit.js';
import { auditEach, send, useConsole } from './use-console.js';

const { server, app, openPage, enterConsole, signIn, workspaceUrl, environmentUrl } = await useConsole();
const { request, environmentPath } = server.management;

test('a new Environment, its forms and their outcomes pass axe', async (t) => {
  const page = await enterConsole(await openPage(t));
  await auditEach(page, 'en', {
    workspace: `${workspaceUrl}?done=1`,
    'first-run': environmentUrl,
    'empty-list': `${environmentUrl}/users`,
    branding: `${environmentUrl}/branding`,
    confirmation: `${environmentUrl}/delete`,
    import: `${environmentUrl}/users/import`,
  });

  await page.goto(`${environmentUrl}/clients/new`);
  await send(page);
  await page.locator('.environment-menu summary').click();
  await audit(page, 'console-refused', 'en');
  await page.locator('#name').fill('Shop');
  await send(page);
  await audit(page, 'console-secret', 'en');
});

test('an Environment in use passes axe, for a viewer who reads Japanese', async (t) => {
  const email = uniqueEmail();
  const { sub } = await signIn(await openPage(t), email);
  const failed = await fetch(`${server.issuer}/oauth2/token`, {
    method: 'POST',
    body: new URLSearchParams({ grant_type: 'refresh_token', client_id: app.clientId }),
  });
  const failure = `/requests/${failed.headers.get('x-request-id')}`;
  await waitFor('the failure to be on record', () => request('GET', failure).catch(() => undefined));
  await request('PATCH', `${environmentPath}/users/${sub}`, { name: 'W'.repeat(80), metadata: { plan: 'team' } });

  await auditEach(await enterConsole(await openPage(t, { locale: 'ja-JP' }), 'viewer'), 'ja', {
    overview: environmentUrl,
    user: `${environmentUrl}/users/${sub}`,
    limits: `${environmentUrl}/limits`,
    failure: workspaceUrl + failure,
    person: `${workspaceUrl}/search?q=${encodeURIComponent(email)}`,
    'audit-log': `${workspaceUrl}/audit-events?type=user.signed_in`,
  });
});
