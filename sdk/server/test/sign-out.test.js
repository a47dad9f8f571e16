import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { faults } from '@auth-platform/testkit';
import { openApp, userInfoStatus, useServer } from './support.js';

describe('signing out', () => {
  const server = useServer();
  const asksForEmail = async (visitor) => /name="email"/.test((await visitor.agent.navigate(visitor.loginUrl())).body);

  test("destroys the session, revokes the grant and leads to the issuer's sign-out", async () => {
    const app = await openApp(server);
    const visitor = await app.signIn();
    const [oldRequest, token] = [visitor.request(), await visitor.token()];
    const { status, location } = await visitor.signOut();

    assert.deepEqual([status, location], [303, `${server.issuer}/oauth2/logout?client_id=${app.client.id}`]);
    assert.deepEqual(visitor.cookies(), []);
    assert.equal(await app.auth.getSession(oldRequest), null);
    assert.equal(await userInfoStatus(server, token), 401);
    await visitor.agent.submit(await visitor.agent.navigate(location));
    assert.ok(await asksForEmail(visitor));
  });

  test('comes straight back with the ID token as a hint', async () => {
    const postLogoutRedirectUri = 'http://localhost:3000/bye';
    const client = { post_logout_redirect_uris: [postLogoutRedirectUri] };
    const visitor = await (await openApp(server, { client, postLogoutRedirectUri, sendIdTokenHint: true })).signIn();
    assert.equal((await visitor.agent.navigate((await visitor.signOut()).location)).url, postLogoutRedirectUri);
    assert.ok(await asksForEmail(visitor));
  });

  test("can leave the issuer's session alone", async () => {
    const app = await openApp(server, { logoutAtIssuer: false });
    const visitor = await app.signIn();
    assert.equal((await visitor.signOut()).location, `${app.baseUrl}/`);
    assert.equal(await visitor.session(), null);
    assert.equal(await asksForEmail(visitor), false);
  });

  test('tells a script where to go', async () => {
    const visitor = await (await openApp(server)).signIn();
    const { status, body } = await visitor.signOut({ accept: 'application/json', 'sec-fetch-site': 'same-origin' });
    assert.equal(status, 200);
    assert.match(JSON.parse(body).redirectTo, /\/oauth2\/logout\?/);
    assert.deepEqual(visitor.cookies(), []);
  });

  for (const [name, fault] of Object.entries({ down: faults.dropRequest, silent: faults.hang })) {
    test(`works while the issuer is ${name}, and stays in the app`, async () => {
      const app = await openApp(server, { timeoutMs: 60_000 });
      const visitor = await app.signIn();
      const oldRequest = visitor.request();
      server.proxy.inject('/oauth2/revoke', fault, name === 'silent' ? 1 : Infinity);

      assert.equal((await visitor.signOut()).location, `${app.baseUrl}/`);
      assert.equal(await app.auth.getSession(oldRequest), null);
    });
  }

  test('retries the revocation through a brief failure', async () => {
    const visitor = await (await openApp(server)).signIn();
    const token = await visitor.token();
    server.proxy.inject('/oauth2/revoke', faults.unavailable, 1);
    await visitor.signOut();
    assert.equal(await userInfoStatus(server, token), 401);
  });

  test('is harmless without a session', async () => {
    const app = await openApp(server);
    assert.equal((await app.visitor().signOut()).location, `${app.baseUrl}/`);
    assert.deepEqual(server.proxy.requests(), []);
  });

  test('is refused from another origin', async () => {
    const app = await openApp(server);
    const visitor = await app.signIn();
    for (const headers of [
      { origin: 'https://other.example' },
      { origin: 'http://localhost:3001' },
      { origin: 'null' },
      { referer: 'https://other.example/page' },
      { 'sec-fetch-site': 'cross-site' },
      { 'sec-fetch-site': 'same-site', origin: app.baseUrl },
    ]) {
      assert.equal((await visitor.signOut(headers)).status, 403, JSON.stringify(headers));
    }
    assert.ok(await visitor.session());
  });

  test("is accepted from the app's own page that hides its referrer", async () => {
    const visitor = await (await openApp(server)).signIn();
    assert.equal((await visitor.signOut({ origin: 'null', 'sec-fetch-site': 'same-origin' })).status, 303);
    assert.equal(await visitor.session(), null);
  });
});
