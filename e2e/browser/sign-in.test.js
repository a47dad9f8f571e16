import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uniqueEmail } from '@auth-platform/testkit';
import { follow, heading, navigateBy, submit } from '../support/browser.js';
import { useSite } from '../support/site.js';

const { server, app, openPage, beginSignIn, requestCode, proveAddress, claimsAtApp, signIn, askApp } = await useSite();

for (const javaScriptEnabled of [true, false]) {
  const scripts = `JavaScript ${javaScriptEnabled ? 'on' : 'off'}`;

  test(`an app signs in, refreshes, calls UserInfo and signs out, ${scripts}`, async (t) => {
    const page = await openPage(t, { javaScriptEnabled });
    const email = uniqueEmail();
    await beginSignIn(page);
    assert.equal(await page.locator('#passkey-sign-in').isVisible(), javaScriptEnabled);
    await proveAddress(page, email);
    const claims = await claimsAtApp(page);
    assert.deepEqual([claims.email, claims.email_verified, claims.amr], [email, true, ['otp']]);

    const refreshed = await askApp(page, '/refresh');
    assert.equal(refreshed.renewed, true);
    assert.deepEqual([refreshed.claims.sub, refreshed.claims.auth_time], [claims.sub, claims.auth_time]);
    assert.equal((await askApp(page, '/userinfo')).email, email);

    await page.goto(`${app.url}/logout`);
    assert.equal(page.url(), `${app.url}/`);
    assert.deepEqual(await askApp(page, '/refresh'), { error: 'invalid_grant' });
    assert.deepEqual(await askApp(page, '/userinfo'), { error: 'invalid_token' });
    assert.deepEqual(await askApp(page, '/login?prompt=none'), { error: 'login_required' });
  });

  test(`form_post reaches the callback in one POST, ${scripts}`, async (t) => {
    const page = await openPage(t, { javaScriptEnabled });
    const email = uniqueEmail();
    const earlier = app.callbacks.length;
    await beginSignIn(page, { response_mode: 'form_post' });
    await proveAddress(page, email);
    if (!javaScriptEnabled) await follow(page, 'Continue');
    assert.equal((await claimsAtApp(page)).email, email);
    assert.deepEqual(app.callbacks.slice(earlier), ['POST']);
  });
}

test('the keyboard alone signs in, with a code pasted among spaces', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  async function pasteAndEnter(text) {
    await page.locator('input:focus').waitFor();
    await page.keyboard.insertText(text);
    await navigateBy(page, () => page.keyboard.press('Enter'));
  }

  await beginSignIn(page);
  await pasteAndEnter(email);
  const field = page.getByLabel('Verification code');
  assert.deepEqual(await field.evaluate((input) => [input.type, input.inputMode, input.autocomplete]), [
    'text',
    'numeric',
    'one-time-code',
  ]);
  const code = await server.mail.nextCode(email);
  await pasteAndEnter(` ${code.slice(0, 4)} ${code.slice(4)}\n`);
  assert.equal((await claimsAtApp(page)).email, email);
});

test('a person corrects the address, mistypes the code and has it sent again', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  await beginSignIn(page);
  const otherCode = await requestCode(page, uniqueEmail());
  await follow(page, 'Change address or start again');
  const code = await requestCode(page, email);

  await submit(page, 'code', otherCode);
  assert.match(await page.getByRole('alert').innerText(), /isn’t right/);
  await follow(page, 'Resend code');
  assert.equal(await server.mail.nextCode(email), code);
  await submit(page, 'code', code);
  assert.equal((await claimsAtApp(page)).email, email);
});

test('ui_locales comes before the browser’s language, on the pages and in the mail', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  await beginSignIn(page, { ui_locales: 'ja' });
  await submit(page, 'email', email);
  assert.match(await heading(page), /\p{Script=Katakana}/u);
  assert.match((await server.mail.next(email)).subject, /\p{Script=Katakana}/u);
});

test('a bare link to the logout endpoint asks before it signs out', async (t) => {
  const page = await openPage(t);
  await signIn(page);
  await page.goto(`${server.issuer}/oauth2/logout`);
  assert.equal(await heading(page), 'Sign out?');
  assert.equal((await askApp(page, '/refresh')).renewed, true);

  await page.goto(`${server.issuer}/oauth2/logout`);
  await follow(page, 'Sign out');
  assert.equal(await heading(page), 'You’re signed out');
  assert.deepEqual(await askApp(page, '/refresh'), { error: 'invalid_grant' });
});
