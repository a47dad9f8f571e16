// What real browsers do to a sign-in: repeated forms, history, tabs, cookies and frames.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uniqueEmail } from '@auth-platform/testkit';
import { follow, heading, submit } from '../support/browser.js';
import { useSite } from '../support/site.js';

const { server, app, browser, openPage, beginSignIn, requestCode, proveAddress, claimsAtApp, signIn, askApp, listFor } =
  await useSite();

/** The documents that the page asks for from now on, redirects included. */
function recordHops(page) {
  const hops = [];
  page.on('request', (request) => {
    const { origin, pathname } = new URL(request.url());
    if (request.isNavigationRequest()) {
      hops.push(`${request.method()} ${origin === app.url ? 'app' : 'issuer'}${pathname}`);
    }
  });
  return hops;
}

async function assertOneSignIn(page, email) {
  const claims = await claimsAtApp(page);
  assert.equal(claims.email, email);
  assert.equal((await listFor(email, 'sessions')).length, 1);
  assert.equal((await server.management.listAll(`/audit-events?type=user.signed_in&user_id=${claims.sub}`)).length, 1);
  assert.equal((await askApp(page, '/refresh')).renewed, true);
}

test('across sites, the code form leads straight to the callback, and single sign-on is one round trip', async (t) => {
  const page = await openPage(t);
  await beginSignIn(page);
  const code = await requestCode(page, uniqueEmail());
  const hops = recordHops(page);
  await submit(page, 'code', code);
  const first = await claimsAtApp(page);
  assert.deepEqual(hops.splice(0), ['POST issuer/login/code', 'GET app/callback', 'GET app/']);

  // A navigation that the app's page starts is cross-site; one from the address bar is not.
  await Promise.all([page.waitForEvent('load'), page.evaluate(() => location.assign('/login'))]);
  assert.deepEqual(hops, ['GET app/login', 'GET issuer/oauth2/authorize', 'GET app/callback', 'GET app/']);
  assert.equal((await claimsAtApp(page)).sid, first.sid);
});

test('an authorize request that another site posts still finds the session', async (t) => {
  const page = await openPage(t);
  const first = await signIn(page);
  const { headers } = await fetch(`${app.url}/login?prompt=none`, { redirect: 'manual' });
  const postAsForm = (href) => {
    const { origin, pathname, searchParams } = new URL(href);
    const form = Object.assign(document.createElement('form'), { method: 'post', action: origin + pathname });
    for (const [name, value] of searchParams) {
      form.append(Object.assign(document.createElement('input'), { name, value }));
    }
    document.body.appendChild(form).submit();
  };
  await Promise.all([page.waitForEvent('load'), page.evaluate(postAsForm, headers.get('location'))]);
  assert.equal(page.url(), `${app.url}/`);
  const second = await claimsAtApp(page);
  assert.equal(second.sid, first.sid);
  assert.notEqual(second.nonce, first.nonce);
});

test('autofill and then Enter send the code once', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  await beginSignIn(page);
  await page.getByLabel('Verification code').fill(await requestCode(page, email));
  const sent = await page.getByLabel('Verification code').evaluate(({ form }) => {
    let submissions = 0;
    addEventListener('submit', (event) => event.defaultPrevented || submissions++);
    form.requestSubmit();
    form.requestSubmit();
    return submissions;
  });
  assert.equal(sent, 1);
  await assertOneSignIn(page, email);
});

test('without scripts, a code form sent twice is one sign-in, though the first answer is dropped', async (t) => {
  const page = await openPage(t, { javaScriptEnabled: false });
  const email = uniqueEmail();
  await beginSignIn(page);
  const code = await requestCode(page, email);

  let firstStatus;
  async function deliverAndDropAnswer(route) {
    const request = route.request();
    const init = { method: 'POST', headers: await request.allHeaders(), body: request.postData(), redirect: 'manual' };
    firstStatus = (await fetch(request.url(), init)).status;
    await route.abort('aborted');
  }
  await page.route('**/login/code', deliverAndDropAnswer, { times: 1 });
  await page.getByLabel('Verification code').fill(code);
  await Promise.all([page.waitForEvent('requestfailed'), page.keyboard.press('Enter')]);
  assert.equal(firstStatus, 303);

  await submit(page, 'code', code);
  await assertOneSignIn(page, email);
});

test('Back after signing in shows a page that leads to the app', async (t) => {
  const page = await openPage(t);
  const { email } = await signIn(page);
  await page.goBack();
  assert.equal(await heading(page), 'You’re already signed in');
  await follow(page, 'Back to the app');
  await assertOneSignIn(page, email);
});

test('two tabs sign in side by side', async (t) => {
  const first = await openPage(t);
  const second = await first.context().newPage();
  const email = uniqueEmail();
  await beginSignIn(first);
  await beginSignIn(second);
  const [firstCode, secondCode] = [await requestCode(first, email), await requestCode(second, email)];
  await submit(second, 'code', secondCode);
  await submit(first, 'code', firstCode);
  for (const tab of [first, second]) assert.equal((await claimsAtApp(tab)).email, email);
});

test('a code form opened in another browser leads back to the app', async (t) => {
  const [page, stranger] = [await openPage(t), await openPage(t)];
  await beginSignIn(page);
  await requestCode(page, uniqueEmail());
  await stranger.goto(page.url());
  assert.equal(await heading(stranger), 'This sign-in has expired');
  await follow(stranger, 'Back to the app');
  assert.equal(await claimsAtApp(stranger), null);
});

test('50 abandoned sign-ins leave few and small cookies', async (t) => {
  const page = await openPage(t, { javaScriptEnabled: false });
  for (let abandoned = 0; abandoned < 50; abandoned++) await beginSignIn(page);
  const email = uniqueEmail();
  await beginSignIn(page);
  await proveAddress(page, email);
  assert.equal((await claimsAtApp(page)).email, email);

  const cookies = await page.context().cookies(server.issuer);
  assert.ok(cookies.length >= 1 && cookies.length <= 4, cookies.map(({ name }) => name).join());
  for (const { name, value, httpOnly, sameSite } of cookies) {
    assert.ok(name.length + value.length <= 4096, name);
    assert.deepEqual({ name, httpOnly, sameSite }, { name, httpOnly: true, sameSite: 'Lax' });
  }
});

test('another site cannot frame the pages', async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(app.url);
  const refused = page.waitForEvent('requestfailed');
  await page.setContent(`<iframe src="${server.issuer}/error"></iframe>`);
  assert.equal((await refused).failure().errorText, 'net::ERR_BLOCKED_BY_RESPONSE');
});
