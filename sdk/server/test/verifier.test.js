import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { advanceClock, openApp, sdk, temporary, TOKEN_ENDPOINT, useServer } from './support.js';

describe('the token verifier', () => {
  const server = useServer();
  const audience = 'https://api.example.com';
  const verifier = (options) => sdk.createTokenVerifier({ issuer: server.issuer, audience, onError() {}, ...options });
  const keyLoads = () => server.proxy.requests('/jwks.json').length;
  const invalid = { name: 'InvalidTokenError', code: 'invalid_token', status: 401 };
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

  async function accessToken(client) {
    const app = await openApp(server, {
      resource: audience,
      client: { audiences: [audience], access_token_ttl: 3600, ...client },
    });
    return (await app.signIn()).token();
  }

  for (const algorithm of ['RS256', 'ES256', 'EdDSA']) {
    test(`accepts ${algorithm}, loading the keys once`, async () => {
      const token = await accessToken({ access_token_alg: algorithm });
      const { verify } = verifier();
      const request = new Request(audience, { headers: { authorization: `bearer ${token}` } });
      const [fromToken, fromRequest] = await Promise.all([verify(token), verify(request, { scopes: ['email'] })]);

      assert.match(fromToken.sub, /^user_/);
      assert.deepEqual(fromRequest, fromToken);
      assert.equal(keyLoads(), 1);
    });
  }

  test('refuses forged and malformed tokens, and made-up key ids cause no flood', async () => {
    const [header, payload, signature] = (await accessToken()).split('.');
    const { verify } = verifier();
    for (const token of [
      'not a token',
      `${header}.${encode({ sub: 'someone else' })}.${signature}`,
      `${encode({ alg: 'none', typ: 'at+jwt' })}.${payload}.`,
      `${encode({ alg: 'HS256', typ: 'at+jwt' })}.${payload}.${signature}`,
    ]) {
      await assert.rejects(verify(token), invalid);
    }
    for (let kid = 0; kid < 50; kid++) {
      await assert.rejects(
        verify(`${encode({ alg: 'RS256', typ: 'at+jwt', kid: `${kid}` })}.${payload}.${signature}`),
        invalid,
      );
    }
    assert.ok(keyLoads() < 10);
  });

  test('refuses another audience, an ID token and an expired token', async (t) => {
    const token = await accessToken();
    await assert.rejects(verifier({ audience: 'https://other.example' }).verify(token), invalid);

    const app = await openApp(server);
    await app.signIn();
    const { id_token: idToken } = JSON.parse(server.proxy.requests(TOKEN_ENDPOINT).at(-1).upstreamReply.body);
    await assert.rejects(verifier({ audience: app.client.id }).verify(idToken), invalid);

    t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 3606_000 });
    await assert.rejects(verifier().verify(token), invalid);
  });

  test('tells a missing token from a missing scope', async () => {
    const { verify } = verifier();
    const answer = async (...args) => {
      const response = (await verify(...args).catch((error) => error)).toResponse();
      return [response.status, response.headers.get('www-authenticate')];
    };
    assert.deepEqual(await answer({ headers: { authorization: 'Basic abc' } }), [401, 'Bearer']);
    assert.deepEqual(await answer(await accessToken(), { scopes: ['email', 'admin'] }), [
      403,
      'Bearer error="insufficient_scope"',
    ]);
  });

  test('keeps its keys through an outage, and without keys says that it cannot tell', async (t) => {
    const token = await accessToken();
    const [warm, cold] = [verifier(), verifier()];
    await warm.verify(token);
    advanceClock(t, 600);
    await server.proxy.whileRefusing(async () => {
      assert.ok(await warm.verify(token));
      await assert.rejects(cold.verify(token), temporary('issuer_unreachable'));
    });
    advanceClock(t, 2);
    assert.ok(await cold.verify(token));
  });

  test('follows the rotation of signing keys', async (t) => {
    const { verify } = verifier();
    await verify(await accessToken());
    const rotate = () =>
      server.management.request('POST', `${server.management.environmentPath}/signing-keys/rotate`, {});
    await rotate();
    assert.ok(await verify(await accessToken()));
    assert.equal(keyLoads(), 1);

    await rotate();
    advanceClock(t, 2);
    assert.ok(await verify(await accessToken()));
    assert.equal(keyLoads(), 2);
  });
});
