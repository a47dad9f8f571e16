// Every page passes axe and keeps to its CSP. The pages of `dev` are audited in dev.test.js.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { listen, waitFor } from '@auth-platform/testkit';
import { audit, axeViolations } from '../support/audit.js';
import { addAuthenticator } from '../support/authenticator.js';
import { heading, navigateBy, submit, watchForProblems } from '../support/browser.js';
import { useSite } from '../support/site.js';

const site = await useSite();
const { server, app, browser, openPage, beginSignIn, requestCode, signInToAccount } = site;

const openDrawers = (page) => page.locator('details').evaluateAll((all) => all.forEach((one) => (one.open = true)));

test('the checks notice a missing label and an inline script', async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  const problems = watchForProblems(page.context());
  await page.goto(`${server.issuer}/error`);
  await page.locator('main').evaluate((main) => {
    main.append(document.createElement('input'), Object.assign(document.createElement('script'), { text: 'void 0' }));
  });
  assert.match((await axeViolations(page)).join(), /^label at input/);
  await waitFor('the CSP violation', () => problems.length);
});

for (const [language, locale] of [
  ['en', 'en-US'],
  ['ja', 'ja-JP'],
]) {
  test(`signing in and out (${language})`, async (t) => {
    const page = await openPage(t, { locale });
    const check = (name) => audit(page, name, language);
    const email = `sign-in-${language}@example.com`;
    const authenticator = await addAuthenticator(page);

    await beginSignIn(page);
    await check('login');
    await submit(page, 'email', 'two..dots@example.com');
    await page.getByRole('alert').waitFor();
    await page.locator('#passkey-sign-in').click();
    await page.locator('#passkey-status:not(:empty)').waitFor();
    await check('login-refused');

    const code = await requestCode(page, email);
    await navigateBy(page, () => page.locator('form[action$=resend] button').click());
    await check('code');
    await submit(page, 'code', '1');
    await page.getByRole('alert').waitFor();
    await check('code-refused');
    await submit(page, 'code', code);

    await authenticator.setConsenting(false);
    await page.locator('#passkey-add').click();
    await page.locator('#passkey-status:not(:empty)').waitFor();
    await check('offer');

    // The page sends itself on at once, unless its script is withheld.
    await page.route('**/form-post.js', (route) => route.abort());
    await beginSignIn(page, { response_mode: 'form_post' });
    await page.locator(`form[action="${app.url}/callback"]`).waitFor();
    await check('form-post');

    await page.goto(`${server.issuer}/oauth2/logout`);
    await check('logout');
    await navigateBy(page, () => page.locator('main button').click());
    await check('signed-out');
  });

  test(`the account page (${language})`, async (t) => {
    const page = await openPage(t, { locale });
    const email = await signInToAccount(await openPage(t), `account-${language}@example.com`);
    await signInToAccount(page, email);
    await addAuthenticator(page);
    await navigateBy(page, () => page.locator('#passkey-add').click());
    await audit(page, 'account', language);

    await openDrawers(page);
    await submit(page, 'confirm', 'no');
    await openDrawers(page);
    await audit(page, 'account-open', language);
    await submit(page, 'email', `moved-${language}@example.com`);
    await audit(page, 'account-code', language);

    await page.goto(`${server.issuer}/account`);
    await openDrawers(page);
    await submit(page, 'confirm', email);
    await page.locator('.emblem-success').waitFor();
    await audit(page, 'account-deleted', language);
  });

  test(`error pages, each in words of its own (${language})`, async (t) => {
    const page = await openPage(t, { locale });
    const pages = {
      'unknown-client': `${app.url}/login?client_id=unknown`,
      'invalid-redirect-uri': `${app.url}/login?redirect_uri=${app.url}/unregistered`,
      'login-expired': `${server.issuer}/login?flow=unknown`,
      'unknown-reason': `${server.issuer}/error?reason=unknown`,
      'invalid-logout': `${server.issuer}/oauth2/logout?id_token_hint=unknown`,
    };
    const headings = new Set();
    for (const [name, url] of Object.entries(pages)) {
      await page.goto(url);
      await audit(page, name, language);
      headings.add(await heading(page));
    }
    assert.equal(headings.size, Object.keys(pages).length);
  });
}

// These are in English only, and have to say so to a Japanese browser.
for (const api of ['management', 'auth']) {
  test(`the reference of /${api}/v1 and the error pages that it links to`, async (t) => {
    const page = await openPage(t, { locale: 'ja-JP' });
    await page.goto(`${server.url}/${api}/v1/reference`);
    await audit(page, `reference-${api}`, 'en');

    const links = await page.locator('.errors a').evaluateAll((all) => all.map((link) => link.href));
    assert.ok(links.length > 0);
    for (const link of new Set(links)) {
      await page.goto(link);
      assert.equal(await heading(page), link.split('/').at(-1).replaceAll('-', '_'));
    }
    await audit(page, `error-code-${api}`, 'en');
  });
}

test('branding shows its name, logo and colour, and stays legible with any colour', async (t) => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"><path d="M32 4 62 58H2z"/></svg>`;
  const logos = await listen(
    createServer((_, response) => response.setHeader('content-type', 'image/svg+xml').end(svg)),
  );
  t.after(logos.close);
  const brand = (branding) => server.management.request('PATCH', server.management.environmentPath, { branding });
  t.after(() => brand({}));

  const page = await openPage(t);
  for (const [primary_color, rgb] of [
    ['#ffd400', 'rgb(255, 212, 0)'],
    ['#777777', 'rgb(119, 119, 119)'],
    ['#000000', 'rgb(0, 0, 0)'],
  ]) {
    await brand({ display_name: 'Summit & Co', primary_color, logo_url: `${logos.url}/logo.svg` });
    await beginSignIn(page);
    assert.equal(await page.locator('.brand').innerText(), 'Summit & Co');
    assert.equal(await page.locator('.brand-logo').evaluate((logo) => logo.naturalWidth), 64);
    assert.equal(await page.locator('.primary').evaluate((button) => getComputedStyle(button).backgroundColor), rgb);
    await audit(page, `branded-${primary_color.slice(1)}`, 'en');
  }
});
