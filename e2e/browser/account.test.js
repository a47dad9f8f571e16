import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uniqueEmail } from '@auth-platform/testkit';
import { addAuthenticator } from '../support/authenticator.js';
import { follow, heading, submit } from '../support/browser.js';
import { useSite } from '../support/site.js';

const { server, openPage, signIn, signInToAccount, askApp, listFor } = await useSite();

const notice = (page) => page.locator('.banner').innerText();

test('a passkey is added, renamed and removed', async (t) => {
  const page = await openPage(t);
  const email = await signInToAccount(page);
  await addAuthenticator(page);
  await follow(page, 'Add a passkey');
  assert.equal(await notice(page), 'Your passkey was added.');
  assert.match((await server.mail.next(email)).subject, /passkey was added/);

  await page.locator('#passkey-add').click();
  await page.locator('#passkey-status', { hasText: 'already has a passkey' }).waitFor();

  const name = '<b>Work</b> "laptop" 鍵';
  await page.locator('#passkeys li > details > summary').click();
  await submit(page, 'name', name);
  assert.equal(await page.locator('#passkeys .item-name').innerText(), name);
  assert.deepEqual(
    (await listFor(email, 'passkeys')).map((passkey) => passkey.name),
    [name],
  );

  await page.locator('#passkeys li > details > summary').click();
  await page.getByText('Remove this passkey').click();
  await follow(page, 'Yes, remove it');
  assert.match(await notice(page), /passkey was removed/);
  assert.deepEqual(await listFor(email, 'passkeys'), []);
});

test('ending another device’s session signs it out of the app', async (t) => {
  const [page, other] = [await openPage(t, { javaScriptEnabled: false }), await openPage(t)];
  const { email } = await signIn(other);
  await signInToAccount(page, email);
  assert.equal(await page.locator('#sessions li').count(), 2);

  await page.locator('#sessions summary').click();
  await follow(page, 'Yes, end session');
  assert.match(await page.locator('#sessions li').innerText(), /This device/);
  assert.deepEqual(await askApp(other, '/refresh'), { error: 'invalid_grant' });
  assert.deepEqual(await askApp(other, '/login?prompt=none'), { error: 'login_required' });
});

test('the address changes with a code to the new one and a notice to the old', async (t) => {
  const page = await openPage(t, { javaScriptEnabled: false });
  const before = await signIn(page);
  const email = uniqueEmail();
  await page.goto(`${server.issuer}/account`);
  await page.locator('#address summary').click();
  await submit(page, 'email', email);
  await submit(page, 'code', await server.mail.nextCode(email));

  assert.equal(await page.locator('#address .item-name').innerText(), email);
  assert.ok((await server.mail.next(before.email)).text.includes(email));
  const { claims } = await askApp(page, '/login');
  assert.deepEqual([claims.sub, claims.email, claims.email_verified], [before.sub, email, true]);
});

test('the account is deleted only once its address is typed', async (t) => {
  const page = await openPage(t, { javaScriptEnabled: false });
  const { email, sub } = await signIn(page);
  await page.goto(`${server.issuer}/account`);
  await page.locator('#delete summary').click();
  await submit(page, 'confirm', 'yes');
  assert.match(await notice(page), /wasn’t deleted/);

  await page.locator('#delete summary').click();
  await submit(page, 'confirm', email);
  assert.equal(await heading(page), 'Your account was deleted');
  assert.deepEqual(await askApp(page, '/refresh'), { error: 'invalid_grant' });
  assert.notEqual((await signIn(page, email)).sub, sub);
});

test('signing out closes the account page, also to the Back button', async (t) => {
  const page = await openPage(t);
  await signInToAccount(page);
  await follow(page, 'Sign out');
  assert.equal(await heading(page), 'You’re signed out');
  await page.goBack();
  assert.equal(await heading(page), 'Sign in');
});
