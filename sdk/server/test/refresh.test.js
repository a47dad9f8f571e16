import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { faults } from '@auth-platform/testkit';
import {
  advanceClock,
  claimsOf,
  expireToken,
  openApp,
  temporary,
  TOKEN_ENDPOINT,
  TOKEN_SECONDS,
  userInfoStatus,
  useServer,
} from './support.js';

describe('refreshing', () => {
  const server = useServer();
  const refreshes = () => server.proxy.requests(TOKEN_ENDPOINT).length;
  const invalidGrant = faults.respond(400, { error: 'invalid_grant' });

  async function signedIn(options) {
    const app = await openApp(server, options);
    const visitor = await app.signIn();
    const token = await visitor.token();
    server.proxy.reset();
    return { app, visitor, token };
  }

  /** Thirty seconds before its end, such a token is due for a refresh and still valid. */
  const hourLong = { client: { access_token_ttl: 3600 } };

  test('does not happen while the token is fresh', async (t) => {
    const { visitor, token } = await signedIn(hourLong);
    advanceClock(t, 3600 - 300);
    assert.ok(await visitor.session());
    assert.equal(await visitor.token(), token);
    assert.deepEqual(server.proxy.requests(), []);
  });

  test('happens shortly before expiry', async (t) => {
    const { visitor, token } = await signedIn();
    advanceClock(t, TOKEN_SECONDS * 0.75);
    assert.notEqual(await visitor.token(), token);
    assert.equal(refreshes(), 1);
  });

  test('happens once for all concurrent requests, and keeps the audience', async (t) => {
    const resource = 'https://api.example.com';
    const { visitor, token } = await signedIn({ resource, client: { audiences: [resource] } });
    expireToken(t);
    const calls = Array.from({ length: 50 }, () => Promise.all([visitor.token(), visitor.session()]));
    const [fresh, ...others] = new Set((await Promise.all(calls)).map(([each]) => each));

    assert.deepEqual([others, refreshes()], [[], 1]);
    assert.notEqual(fresh, token);
    assert.deepEqual([claimsOf(fresh).aud].flat(), [resource]);
    assert.equal(await userInfoStatus(server, fresh), 200);
  });

  const outages = {
    'a 503': [faults.unavailable, 'issuer_unavailable'],
    "a proxy's 502": [faults.badGateway, 'issuer_unavailable'],
    'a 500 that says invalid_grant': [faults.respond(500, { error: 'invalid_grant' }), 'issuer_unavailable'],
    'a dropped reply': [faults.dropReply, 'issuer_unreachable'],
    'half a reply': [faults.truncateReply, 'issuer_unreachable'],
  };
  for (const [name, [fault, code]] of Object.entries(outages)) {
    test(`keeps the session through ${name}, trying three times per call`, async (t) => {
      const { visitor } = await signedIn();
      expireToken(t);
      server.proxy.inject(TOKEN_ENDPOINT, fault, 4);

      await assert.rejects(visitor.token(), temporary(code));
      assert.equal((await visitor.session()).user.email, visitor.email);
      assert.equal(refreshes(), 3);
      assert.equal(await userInfoStatus(server, await visitor.token()), 200);
      assert.equal(refreshes(), 5);
    });
  }

  const refusals = {
    invalid_client: faults.respond(401, { error: 'invalid_client' }),
    unauthorized_client: faults.respond(400, { error: 'unauthorized_client' }),
    invalid_response: faults.respond(200, '<h1>Down for maintenance</h1>'),
  };
  for (const [code, fault] of Object.entries(refusals)) {
    test(`keeps the session through ${code}, without a retry`, async (t) => {
      const { app, visitor } = await signedIn();
      expireToken(t);
      server.proxy.inject(TOKEN_ENDPOINT, fault, 1);

      await assert.rejects(visitor.token(), temporary(code));
      assert.deepEqual([refreshes(), app.errors.map((error) => error.code)], [1, [code]]);
      assert.equal(await userInfoStatus(server, await visitor.token()), 200);
    });
  }

  test('keeps the session through refused connections', async (t) => {
    const { visitor } = await signedIn();
    expireToken(t);
    await server.proxy.whileRefusing(async () => {
      assert.ok(await visitor.session());
      await assert.rejects(visitor.token(), temporary('issuer_unreachable'));
    });
    assert.ok(await visitor.token());
  });

  test('is retried after a timeout', async (t) => {
    const { visitor, token } = await signedIn({ timeoutMs: 2000 });
    expireToken(t);
    server.proxy.inject(TOKEN_ENDPOINT, faults.hang, 1);
    assert.notEqual(await visitor.token(), token);
    assert.equal(refreshes(), 2);
  });

  test('returns the still valid token while it fails, without asking again at each call', async (t) => {
    const { visitor, token } = await signedIn(hourLong);
    advanceClock(t, 3600 - 30);
    server.proxy.inject(TOKEN_ENDPOINT, faults.unavailable);
    for (let call = 0; call < 10; call++) assert.equal(await visitor.token(), token);
    assert.equal(refreshes(), 3);
  });

  test('holds up neither the session nor a valid token while the issuer is slow', async (t) => {
    const { visitor, token } = await signedIn({ ...hourLong, timeoutMs: 60_000 });
    advanceClock(t, 3600 - 30);
    const held = faults.gate(faults.respond(400, { error: 'invalid_request' }));
    server.proxy.inject(TOKEN_ENDPOINT, held.fault);
    t.after(held.release);

    assert.ok(await visitor.session());
    assert.equal(await visitor.token(), token);
    assert.equal(refreshes(), 1);
  });

  test('waits out a brief Retry-After within the call', async (t) => {
    const { visitor, token } = await signedIn();
    expireToken(t);
    server.proxy.inject(TOKEN_ENDPOINT, faults.rateLimited(1), 1);
    assert.notEqual(await visitor.token(), token);
    assert.equal(refreshes(), 2);
  });

  test('fails on a long Retry-After, and does not ask again until it has passed', async (t) => {
    const { visitor } = await signedIn();
    expireToken(t);
    server.proxy.inject(TOKEN_ENDPOINT, faults.rateLimited(20), 1);

    await assert.rejects(visitor.token(), { code: 'rate_limited', retryAfterSeconds: 20, requestId: 'req_injected' });
    await assert.rejects(visitor.token(), temporary('rate_limited'));
    assert.ok(await visitor.session());
    assert.equal(refreshes(), 1);
    advanceClock(t, 20);
    assert.ok(await visitor.token());
  });

  test('ends the session of a revoked grant', async (t) => {
    const app = await openApp(server);
    const visitor = await app.signIn();
    const { refresh_token: token } = JSON.parse(server.proxy.requests(TOKEN_ENDPOINT)[0].upstreamReply.body);
    const body = new URLSearchParams({ token, client_id: app.client.id, client_secret: app.client.secret });
    assert.equal((await fetch(`${server.issuer}/oauth2/revoke`, { method: 'POST', body })).status, 200);
    server.proxy.reset();
    expireToken(t);

    assert.equal(await visitor.token(), null);
    assert.equal(await visitor.session(), null);
    assert.equal(refreshes(), 1);
  });

  test("ends a disabled person's session in an app that never asks for a token", async (t) => {
    const { visitor } = await signedIn();
    await server.management.updateUser((await visitor.session()).user.sub, { disabled: true });
    expireToken(t);
    assert.equal(await visitor.session(), null);
  });

  test('ends the session with its token when the Client cannot refresh', async (t) => {
    const { visitor } = await signedIn({ client: { grant_types: ['authorization_code'] } });
    expireToken(t);
    assert.deepEqual([await visitor.token(), await visitor.session(), refreshes()], [null, null, 0]);
  });

  test('does not revive a session that another process signed out meanwhile', async (t) => {
    const { app, visitor } = await signedIn();
    const request = visitor.request();
    expireToken(t);
    const held = faults.gate();
    server.proxy.inject(TOKEN_ENDPOINT, held.fault);

    const late = app.sibling().getAccessToken(request);
    await held.reached;
    await visitor.signOut();
    held.release();
    assert.equal(await late, null);
    assert.equal(await app.auth.getSession(request), null);
  });

  for (const [name, fault] of Object.entries({
    invalid_grant: invalidGrant,
    invalid_client: refusals.invalid_client,
  })) {
    test(`that fails late with ${name} leaves another process's newer session alone`, async (t) => {
      const { app, visitor } = await signedIn();
      expireToken(t);
      const held = faults.gate(fault);
      server.proxy.inject(TOKEN_ENDPOINT, held.fault, 1);

      const late = app.sibling().getAccessToken(visitor.request());
      await held.reached;
      const newer = await visitor.token();
      held.release();
      assert.equal(await late, newer);
      assert.equal(await visitor.token(), newer);
    });
  }
});
