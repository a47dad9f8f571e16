// Pages that are left open while the server's clock moves on.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uniqueEmail } from '@auth-platform/testkit';
import { audit } from '../support/audit.js';
import { follow, heading, submit } from '../support/browser.js';
import { movableClock } from '../support/clock.js';
import { useSite } from '../support/site.js';

const clock = await movableClock();
const { server, app, openPage, beginSignIn, requestCode, proveAddress, signInToAccount } = await useSite(clock.env);

test('after a quarter of an hour, the code has expired and a new one finishes the same sign-in', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  await page.goto(`${server.issuer}/account`);
  const code = await requestCode(page, email);
  await clock.advance(server, 15);

  await submit(page, 'code', code);
  assert.match(await page.getByRole('alert').innerText(), /code has expired/);
  await proveAddress(page, email);
  assert.equal(await heading(page), 'Your account');
});

test('after a quarter of an hour, the account page asks for a fresh sign-in before a change', async (t) => {
  const page = await openPage(t);
  const email = await signInToAccount(page);
  await clock.advance(server, 15);

  await page.locator('#delete summary').click();
  await submit(page, 'confirm', email);
  assert.match(await page.getByRole('alert').innerText(), /sign in again/);
  assert.equal(await page.locator('#passkey-add, #new-email, #confirm').count(), 0);
  await audit(page, 'account-stale', 'en');

  await follow(page, 'Confirm it’s you');
  assert.equal(await page.getByLabel('Email address').inputValue(), email);
  await proveAddress(page, email);
  await page.locator('#passkey-add').waitFor();
});

test('either form, left open overnight, leads back to the app', async (t) => {
  const [atAddress, atCode] = [await openPage(t), await openPage(t)];
  await beginSignIn(atAddress);
  await beginSignIn(atCode);
  const code = await requestCode(atCode, uniqueEmail());
  await clock.advance(server, 12 * 60);

  await submit(atAddress, 'email', uniqueEmail());
  await submit(atCode, 'code', code);
  for (const page of [atAddress, atCode]) {
    assert.equal(await heading(page), 'This sign-in has expired');
    await follow(page, 'Back to the app');
    assert.equal(page.url(), `${app.url}/`);
  }
});
