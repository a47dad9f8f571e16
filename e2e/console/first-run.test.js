import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { listen, uniqueEmail, waitFor } from '@auth-platform/testkit';
import * as oidc from 'openid-client';
import { follow, heading, submit } from '../support/browser.js';
import { useConsole } from './use-console.js';

const { server, app: readyMadeApp, openPage, enterConsole, proveAddress } = await useConsole();
// A new Environment has no Client.
await server.management.request('DELETE', `${server.management.environmentPath}/clients/${readyMadeApp.clientId}`);

test('a new owner makes a Client, signs in to an app with it, and finds out why a request failed', async (t) => {
  const app = await listen(createServer((_, response) => response.end('The app')));
  t.after(app.close);
  const page = await enterConsole(await openPage(t, { permissions: ['clipboard-read', 'clipboard-write'] }));

  await page.getByRole('table').getByRole('link', { name: 'Tests' }).click();
  await follow(page, 'Create a Client');
  await page.getByLabel('Name').fill('Shop');
  await page.getByLabel('Redirect URIs').fill(`${app.url}/callback`);
  await follow(page, 'Create Client');

  // The app knows only what the copy button gave.
  const snippet = page.locator('.snippet').first();
  await snippet.getByRole('button', { name: 'Copy' }).click();
  await snippet.getByRole('button', { name: 'Copied' }).waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  const settings = Object.fromEntries(copied.split('\n').map((line) => line.split('=')));
  const { OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET, OIDC_REDIRECT_URI } = settings;
  const config = await oidc.discovery(new URL(OIDC_ISSUER), OIDC_CLIENT_ID, OIDC_CLIENT_SECRET, undefined, {
    execute: [oidc.allowInsecureRequests],
  });
  await follow(page, 'Continue');
  assert.equal(await heading(page), 'Shop');
  assert.ok(!(await page.content()).includes(OIDC_CLIENT_SECRET), 'the secret shows once');

  const [email, pkceCodeVerifier] = [uniqueEmail(), oidc.randomPKCECodeVerifier()];
  const appPage = await page.context().newPage();
  const parameters = {
    redirect_uri: OIDC_REDIRECT_URI,
    scope: 'openid email',
    code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
    code_challenge_method: 'S256',
  };
  await appPage.goto(oidc.buildAuthorizationUrl(config, parameters).href);
  await proveAddress(appPage, email);
  const exchange = () => oidc.authorizationCodeGrant(config, new URL(appPage.url()), { pkceCodeVerifier });
  assert.equal((await exchange()).claims().email, email);

  const refusal = await exchange().catch((error) => error);
  assert.equal(refusal.error, 'invalid_grant');
  const requestId = refusal.response.headers.get('x-request-id');
  await waitFor('the failure to be on record', async () => {
    await submit(page, 'q', requestId);
    return (await heading(page)) === requestId || undefined;
  });
  const [cause, advice] = await page.locator('.callout').allInnerTexts();
  assert.match(cause, /Failed with invalid_grant\s+.*code.*(used|twice|again)/);
  assert.match(advice, /What to do\s+.*callback that runs twice/);

  await submit(page, 'q', email);
  await page.getByRole('link', { name: 'user.signed_in' }).waitFor();
});
