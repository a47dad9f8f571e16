// Every kind of page passes axe, with nothing in it and with something in it.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { listen, uniqueEmail, waitFor } from '@auth-platform/testkit';
import { cleanEnvironment, serverBinary } from '../../testkit/src/server.js';
import { useUpstream } from '../moving-in/support/upstream.js';
import { audit } from '../support/audit.js';
import { addAuthenticator } from '../support/authenticator.js';
import { navigateBy } from '../support/browser.js';
import { run } from '../support/run.js';
import { auditEach, send, useConsole } from './use-console.js';

const site = await useConsole();
const { server, openPage, enterConsole, workspaceUrl, environmentUrl } = site;
const { request, listAll, environmentPath, createClient, createUser } = server.management;

/** A page's path without its ids, such as `environments-id-users-id-edit`. */
const kindOf = (url) =>
  url
    .slice(workspaceUrl.length + 1)
    .replace(/[a-z]+_[0-9a-v]{26}/g, 'id')
    .replaceAll('/', '-') || 'home';

/** Audits the given pages, and one of every other kind that links lead to. Returns the kinds. */
async function auditReachable(page, language, urls) {
  const found = new Map(urls.map((url) => [kindOf(url), url]));
  for (const [kind, url] of found) {
    assert.equal((await page.goto(url)).status(), 200, url);
    await audit(page, `console-full-${kind}`, language);
    for (const link of await page.locator('a').evaluateAll((all) => all.map((one) => one.origin + one.pathname))) {
      const isNew = link.startsWith(workspaceUrl) && !link.endsWith('/search') && !found.has(kindOf(link));
      if (isNew) found.set(kindOf(link), link);
    }
  }
  return [...found.keys()];
}

async function addPasskey(page) {
  await addAuthenticator(page);
  await page.reload();
  await navigateBy(page, () => page.locator('#passkey-add').click());
}

test('empty lists, and objects to which nothing has happened', async (t) => {
  const path = `/environments/${(await request('POST', '/environments', { name: 'Staging' })).id}`;
  const url = workspaceUrl + path;
  const page = await enterConsole(await openPage(t, { locale: 'ja-JP' }));
  await auditEach(page, 'ja', {
    'no-clients': `${url}/clients`,
    'no-providers': `${url}/providers`,
    'no-webhooks': `${url}/webhooks`,
    'no-events': `${workspaceUrl}/audit-events?type=passkey.deleted`,
    'no-result': `${workspaceUrl}/search?q=nothing`,
    'no-person': `${workspaceUrl}/search?q=nobody@example.com`,
    'no-failure': `${workspaceUrl}/search?q=req_${'0'.repeat(26)}`,
  });

  const user = await request('POST', `${path}/users`, { email: uniqueEmail() });
  const webhook = await request('POST', `${path}/webhooks`, { url: site.app.url, events: ['passkey.deleted'] });
  await auditEach(page, 'ja', {
    'new-user': `${url}/users/${user.id}`,
    'no-passkeys': `${url}/users/${user.id}/passkeys`,
    'new-webhook': `${url}/webhooks/${webhook.id}`,
  });
  await request('DELETE', path);
});

for (const [language, locale] of [
  ['en', 'en-US'],
  ['ja', 'ja-JP'],
]) {
  test(`several Workspaces, a member's own passkey and the result of an import (${language})`, async (t) => {
    const email = uniqueEmail();
    const page = await enterConsole(await openPage(t, { locale }), 'owner', email);
    for (const name of ['Acme', '株式会社やまびこ商事 情報システム部 (Yamabiko Trading, Information Systems)']) {
      const env = { ...cleanEnvironment(), AUTH_DATA_DIR: server.dataDir, AUTH_PUBLIC_URL: server.url };
      await run(serverBinary(), ['workspace', 'create', '--name', name, '--owner', email], { cwd: server.dataDir, env });
    }
    await auditEach(page, language, { workspaces: `${server.url}/console/` });
    assert.equal(await page.locator('tbody tr').count(), 3);

    await page.goto(`${server.url}/console/account`);
    await addPasskey(page);
    await audit(page, 'console-account', language);

    const known = await createUser({ email: uniqueEmail(), name: 'Before' });
    await page.goto(`${environmentUrl}/users/import`);
    const rows = [
      'email,name,id,email_verified,plan',
      `${uniqueEmail()},Good,old-${language},true,team`,
      `${uniqueEmail()},Without an id,,true,team`,
      `${known.email},After,,false,free`,
      'nope,Refused,ñ,true,free',
      `${uniqueEmail()},Unreadable,other,perhaps,free`,
    ];
    await page.locator('#users').fill(rows.join('\n'));
    await send(page);
    await audit(page, 'console-imported', language);
    assert.doesNotMatch((await page.locator('dt').allInnerTexts()).join(), /_/, 'each label is in words');
    assert.deepEqual(await page.locator('tbody td:first-child').allInnerTexts(), ['3', '4', '5', '6']);
  });
}

test('every page that links lead to, in a Workspace that has one of everything', async (t) => {
  const receiver = await listen(createServer((_, response) => response.writeHead(503).end()));
  t.after(receiver.close);
  const hook = { url: `${receiver.url}/hooks/auth`, events: ['user.created', 'user.signed_in'] };
  const webhook = `${environmentPath}/webhooks/${(await request('POST', `${environmentPath}/webhooks`, hook)).id}`;
  const client = await createClient({ redirect_uris: ['https://shop.example/auth/callback'] });

  const [person, email, upstream] = [await openPage(t), uniqueEmail(), await useUpstream(server)];
  await site.beginSignIn(person);
  await upstream.signIn(person, upstream.addAccount({ email, email_verified: true, name: '山田 花' }));
  const user = `${environmentUrl}/users/${(await site.claimsAtApp(person)).sub}`;
  await person.goto(`${server.issuer}/account`);
  await addPasskey(person);
  await waitFor('a failed delivery', async () => (await listAll(`${webhook}/deliveries`)).find((one) => one.last_error));

  const clientUrl = `${environmentUrl}/clients/${client.id}`;
  // Only a long list has a link to a page of its own.
  const unlinked = [
    ...['passkeys', 'sessions', 'grants', 'identities'].map((list) => `${user}/${list}`),
    `${clientUrl}/secrets`,
    `${workspaceUrl}${webhook}/deliveries`,
    `${workspaceUrl}/environments`,
  ];
  const kinds = await auditReachable(await enterConsole(await openPage(t)), 'en', [user, clientUrl, ...unlinked]);
  t.diagnostic(`${kinds.length} kinds of page: ${kinds.join(' ')}`);
  // Each of these is reached only through a row of its list.
  for (const end of ['passkeys', 'sessions', 'grants', 'identities', 'secrets', 'providers', 'api-keys', 'members']) {
    assert.ok(
      kinds.some((kind) => kind.endsWith(`${end}-id-delete`)),
      `the list of ${end} is filled`,
    );
  }
});
