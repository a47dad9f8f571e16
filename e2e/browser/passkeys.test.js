import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uniqueEmail, waitFor } from '@auth-platform/testkit';
import { addAuthenticator, recordPrompts } from '../support/authenticator.js';
import { follow, heading } from '../support/browser.js';
import { useSite } from '../support/site.js';

const { server, app, openPage, beginSignIn, proveAddress, proveAddressOnCapableDevice, claimsAtApp, signIn, listFor } =
  await useSite();

const PASSKEY_AMR = ['hwk', 'user', 'mfa'];

async function deviceAtOffer(t, prepare) {
  const page = await openPage(t);
  await prepare?.(page);
  const authenticator = await addAuthenticator(page);
  const email = uniqueEmail();
  await beginSignIn(page);
  await proveAddressOnCapableDevice(page, email);
  return { page, authenticator, email };
}

/** A person who took the offer and then signed out. */
async function deviceWithPasskey(t, prepare) {
  const device = await deviceAtOffer(t, prepare);
  await device.page.locator('#passkey-add').click();
  const { sub } = await claimsAtApp(device.page);
  await device.page.goto(`${app.url}/logout`);
  assert.match((await server.mail.next(device.email)).subject, /passkey was added/);
  assert.deepEqual(await listFor(device.email, 'sessions'), []);
  return { ...device, sub };
}

/** Opens the address form and leaves its autofill request unanswered. */
async function ignoreAutofill({ page, authenticator }) {
  const prompts = await recordPrompts(page);
  await authenticator.setAttended(false);
  await beginSignIn(page);
  await waitFor('the autofill request', () => prompts.length);
  return prompts;
}

async function assertPasskeySignIn({ page, sub, email }) {
  const claims = await claimsAtApp(page);
  assert.deepEqual([claims.sub, claims.amr], [sub, PASSKEY_AMR]);
  assert.equal((await listFor(email, 'sessions')).length, 1);
}

const statusShows = (page, text) => page.locator('#passkey-status', { hasText: text }).waitFor();

test('a device that cannot make a passkey is not offered one', async (t) => {
  assert.deepEqual((await signIn(await openPage(t))).amr, ['otp']);
});

test('the offer can be skipped, and does not come back at the next sign-in', async (t) => {
  const { page, email } = await deviceAtOffer(t);
  assert.equal(await heading(page), 'Sign in faster next time');
  await follow(page, 'Not now');
  assert.equal((await claimsAtApp(page)).email, email);

  await page.goto(`${app.url}/logout`);
  await beginSignIn(page);
  await proveAddressOnCapableDevice(page, email);
  assert.equal(page.url(), `${app.url}/`);
  assert.deepEqual(await listFor(email, 'passkeys'), []);
});

test('a passkey from the offer is discoverable, and signs in by autofill', async (t) => {
  const device = await deviceWithPasskey(t);
  const [credential, ...others] = await device.authenticator.credentials();
  assert.deepEqual([credential.isResidentCredential, credential.rpId, others], [true, 'localhost', []]);

  const prompts = await recordPrompts(device.page);
  await beginSignIn(device.page);
  await assertPasskeySignIn(device);
  assert.deepEqual(prompts, ['conditional']);
  assert.notEqual((await listFor(device.email, 'passkeys'))[0].last_used_at, null);
});

test('the button takes over from an open autofill request', async (t) => {
  const device = await deviceWithPasskey(t);
  const prompts = await ignoreAutofill(device);
  await device.authenticator.setAttended(true);
  await device.page.locator('#passkey-sign-in').click();
  await assertPasskeySignIn(device);
  assert.deepEqual(prompts, ['conditional', 'modal']);
});

test('a passkey sign-in can end in form_post', async (t) => {
  const device = await deviceWithPasskey(t);
  await beginSignIn(device.page, { response_mode: 'form_post' });
  await assertPasskeySignIn(device);
  assert.equal(app.callbacks.at(-1), 'POST');
});

test('a cancelled sign-in prompt leads back to the code', async (t) => {
  const { page, authenticator, email } = await deviceWithPasskey(t);
  await authenticator.setConsenting(false);
  await beginSignIn(page);
  await page.locator('#passkey-sign-in').click();
  await statusShows(page, 'No passkey was used');
  assert.equal(await page.evaluate(() => document.activeElement.id), 'email');
  await proveAddress(page, email);
  assert.deepEqual((await claimsAtApp(page)).amr, ['otp']);
});

test('after a cancelled offer, the person can still go on', async (t) => {
  const { page, authenticator, email } = await deviceAtOffer(t);
  await authenticator.setConsenting(false);
  await page.locator('#passkey-add').click();
  await statusShows(page, 'No passkey was added');
  await follow(page, 'Not now');
  assert.equal((await claimsAtApp(page)).email, email);
  assert.deepEqual(await listFor(email, 'passkeys'), []);
});

test('a passkey that was deleted on the server is refused in words', async (t) => {
  const { page, email, sub } = await deviceWithPasskey(t);
  const [{ id }] = await listFor(email, 'passkeys');
  await server.management.request('DELETE', `${server.management.environmentPath}/users/${sub}/passkeys/${id}`);
  await beginSignIn(page);
  await statusShows(page, 'wasn’t accepted');
  assert.deepEqual(await listFor(email, 'sessions'), []);
});

test('a password manager whose toJSON throws can register and sign in', async (t) => {
  const device = await deviceWithPasskey(t, (page) =>
    page.addInitScript(() => {
      PublicKeyCredential.prototype.toJSON = () => {
        throw new TypeError('Illegal invocation');
      };
    }),
  );
  await beginSignIn(device.page);
  await assertPasskeySignIn(device);
});
