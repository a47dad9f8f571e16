import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { faults } from '@auth-platform/testkit';
import { advanceClock, claimsOf, isCallback, openApp, TOKEN_ENDPOINT, userInfoStatus, useServer } from './support.js';

describe('signing in', () => {
  const server = useServer();

  test('gives a session and a working token, with only the required options', async () => {
    const app = await openApp(server, { store: undefined, onError: undefined });
    const visitor = app.visitor();
    const page = await visitor.signIn('/orders?page=2');

    assert.equal(page.url, `${app.baseUrl}/orders?page=2`);
    const { user } = await visitor.session();
    assert.equal(user.email, visitor.email);
    assert.equal(user.email_verified, true);
    assert.equal(user.nonce, undefined);
    assert.equal(await userInfoStatus(server, await visitor.token()), 200);
    const answer = await visitor.agent.request(`${app.baseUrl}/auth/session`);
    assert.deepEqual(JSON.parse(answer.body), { user });
    assert.equal(answer.headers.get('cache-control'), 'no-store');
  });

  test('leaves one opaque cookie, and no token ever reaches the browser', async () => {
    const visitor = await (await openApp(server, { baseUrl: 'https://app.example.com' })).signIn();
    const [cookie, ...others] = visitor.cookies();
    assert.deepEqual(others, []);
    assert.match(cookie.key, /^__Host-/);
    assert.match(cookie.value, /^[\w-]{43}$/);
    assert.deepEqual([cookie.httpOnly, cookie.secure, cookie.sameSite, cookie.path], [true, true, 'lax', '/']);

    await visitor.agent.request('https://app.example.com/auth/session');
    await visitor.signOut();
    const seen = JSON.stringify(visitor.agent.history.map((page) => [page.url, [...page.headers], page.body]));
    const issued = JSON.parse(server.proxy.requests(TOKEN_ENDPOINT)[0].upstreamReply.body);
    for (const kind of ['access_token', 'refresh_token', 'id_token']) {
      assert.ok(issued[kind] && !seen.includes(issued[kind]), kind);
    }
  });

  test('works under a base path, at an issuer with a path, for a resource', async () => {
    const { id, issuer } = await server.management.request('POST', '/environments', { name: 'Second' });
    const createClient = (fields) =>
      server.management.request('POST', `/environments/${id}/clients`, {
        name: 'Shop',
        type: 'confidential',
        ...fields,
      });
    const resource = 'https://api.example.com';
    const app = await openApp(
      { ...server, issuer, management: { createClient } },
      { baseUrl: 'http://localhost:3000/shop', resource, client: { audiences: [resource] } },
    );
    const visitor = app.visitor();

    assert.equal((await visitor.signIn()).url, 'http://localhost:3000/shop/');
    const claims = claimsOf(await visitor.token());
    assert.deepEqual([claims.iss, [claims.aud].flat()], [issuer, [resource]]);
  });

  test('returns home from a foreign returnTo, and to the longest one allowed', async () => {
    const app = await openApp(server);
    assert.equal((await app.visitor().signIn('//other.example/x')).url, `${app.baseUrl}/`);
    const longest = '/'.padEnd(1024, 'x');
    assert.equal((await app.visitor().signIn(longest)).url, app.baseUrl + longest);
  });

  test("takes hints from the link, but neither its other parameters nor the request's host", async () => {
    const app = await openApp(server);
    const url =
      'http://internal:9000/auth/login?login_hint=a@example.com&scope=admin&redirect_uri=https://other.example';
    const query = new URL((await app.auth.handler(new Request(url))).headers.get('location')).searchParams;
    assert.equal(query.get('login_hint'), 'a@example.com');
    assert.equal(query.get('scope'), 'openid email profile');
    assert.equal(query.get('redirect_uri'), `${app.baseUrl}/auth/callback`);
  });

  test('works in tabs that start at once, whichever finishes first', async () => {
    const app = await openApp(server);
    const visitor = app.visitor();
    const starts = await Promise.all(
      ['/one', '/two', '/three'].map((path) => visitor.agent.request(visitor.loginUrl(path))),
    );
    const tabs = [];
    for (const start of starts) tabs.push(await visitor.agent.navigate(start.location));

    const landings = [];
    for (const tab of tabs.reverse()) landings.push(new URL((await visitor.fillInLogin(tab)).url).pathname);
    assert.deepEqual(landings, ['/three', '/two', '/one']);
    assert.equal(visitor.cookies().length, 1);
    assert.equal(await userInfoStatus(server, await visitor.token()), 200);
  });

  test('keeps one small cookie and nothing in the store through 50 abandoned attempts', async () => {
    const store = new Map();
    const visitor = (await openApp(server, { store })).visitor();
    for (let attempt = 0; attempt < 50; attempt++) await visitor.agent.request(visitor.loginUrl(`/page/${attempt}`));

    assert.equal(visitor.cookies().length, 1);
    assert.ok(visitor.request().headers.get('cookie').length < 100);
    assert.equal(store.size, 0);
    await visitor.signIn();
    assert.ok(await visitor.session());
  });

  test('prunes the cookies of attempts that all began at once', async () => {
    const visitor = (await openApp(server)).visitor();
    await Promise.all(Array.from({ length: 50 }, () => visitor.agent.request(visitor.loginUrl())));
    await visitor.agent.request(visitor.loginUrl());
    assert.equal(visitor.cookies().length, 8);
  });

  test('again replaces the earlier session and revokes its grant', async () => {
    const app = await openApp(server);
    const visitor = await app.signIn();
    const [earlierRequest, earlierToken] = [visitor.request(), await visitor.token()];
    const revocation = faults.gate();
    server.proxy.inject('/oauth2/revoke', revocation.fault, 1);
    const signingIn = visitor.agent.navigate(visitor.loginUrl());
    await revocation.reached;
    assert.ok(await app.auth.getSession(earlierRequest), 'other tabs stay signed in meanwhile');
    revocation.release();
    await signingIn;

    assert.equal(await app.auth.getSession(earlierRequest), null);
    assert.equal(await userInfoStatus(server, earlierToken), 401);
    assert.equal(await userInfoStatus(server, await visitor.token()), 200);
  });

  test("refuses one person's callback in another's browser", async () => {
    const app = await openApp(server);
    const callback = await app.visitor().reachCallback();
    const other = app.visitor();
    await other.agent.request(other.loginUrl());

    assert.equal((await other.agent.request(callback)).status, 400);
    assert.equal(await other.session(), null);
    assert.equal(server.proxy.requests(TOKEN_ENDPOINT).length, 0);
  });

  test('refuses an altered callback without spending the code', async () => {
    const visitor = (await openApp(server)).visitor();
    const callback = await visitor.reachCallback();
    for (const alter of [
      (query) => query.delete('state'),
      (query) => query.set('state', query.get('state').slice(4)),
      (query) => query.delete('code'),
      (query) => query.append('code', 'second'),
      (query) => query.delete('iss'),
      (query) => query.set('iss', 'https://other.example'),
    ]) {
      const url = new URL(callback);
      alter(url.searchParams);
      assert.equal((await visitor.agent.request(url.href)).status, 400, alter.toString());
    }
    assert.equal((await visitor.agent.navigate(callback)).body, 'app page');
  });

  test("shows the issuer's refusal without echoing the callback", async () => {
    const app = await openApp(server);
    const { agent } = app.visitor();
    const refusal = await agent.navigate(`${app.baseUrl}/auth/login?prompt=none&returnTo=/orders`, {
      stopBefore: isCallback,
    });
    const url = new URL(refusal.location);
    url.searchParams.set('error_description', '<script>marker');
    const page = await agent.request(url.href);

    assert.equal(page.status, 400);
    assert.match(page.body, /login_required/);
    assert.ok(page.body.includes(`href="${app.auth.loginUrl('/orders')}"`));
    assert.doesNotMatch(page.body, /marker/);
  });

  test('expires after an hour, on a page that the app can replace', async (t) => {
    const renderError = ({ error, status, retryUrl }) => Response.json([error.code, retryUrl], { status });
    const app = await openApp(server, { renderError });
    const visitor = app.visitor();
    const request = visitor.agent.buildRequest(await visitor.reachCallback('/orders'));
    advanceClock(t, 3601);

    const response = await app.auth.handler(request);
    assert.equal(response.status, 400);
    assert.deepEqual(await response.json(), ['login_expired', app.auth.loginUrl('/orders')]);
  });
});
