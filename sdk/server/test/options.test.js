import assert from 'node:assert/strict';
import { test } from 'node:test';
import { advanceClock, sdk, SECRET } from './support.js';

const valid = {
  issuer: 'http://127.0.0.1:8080',
  clientId: 'client_1',
  clientSecret: 'secret_1',
  baseUrl: 'http://localhost:3000',
  secret: SECRET,
  fetch: () => assert.fail('nothing here may make a request'),
};

const wrongValues = {
  issuer: [
    undefined,
    '',
    'auth.example.com',
    'http://auth.example.com',
    'http://localhost.example.com',
    'https://a.example?x',
  ],
  clientId: [undefined, ' ', 7],
  clientSecret: [undefined, ''],
  baseUrl: [undefined, '/app', 'http://app.example.com', 'https://me:pw@app.example.com', 'https://app.example.com#x'],
  secret: [undefined, 'too short', [], [SECRET, 'too short']],
  store: [null, {}, 'redis://localhost'],
  scope: ['', ['openid'], 'openid "email"'],
  resource: ['orders', 'https://api.example.com#x'],
  sessionSeconds: [0, 1.5, '60'],
  timeoutMs: [-1, Infinity, 2 ** 31],
  logoutAtIssuer: ['false'],
  sendIdTokenHint: [1],
  postLogoutRedirectUri: ['/bye'],
  fetch: ['fetch'],
  onError: [console],
  renderError: ['<p>'],
  clientID: ['a misspelt name'],
};

for (const [name, values] of Object.entries(wrongValues)) {
  test(`a wrong ${name} is refused by name`, () => {
    for (const value of values) {
      assert.throws(() => sdk.createAuth({ ...valid, [name]: value }), {
        name: 'TypeError',
        message: new RegExp(`option "${name}"`),
      });
    }
  });
}

test('no options at all is refused in words', () => {
  assert.throws(() => sdk.createAuth(), /expected an object of options/);
});

test('a refused secret is not shown', () => {
  assert.throws(
    () => sdk.createAuth({ ...valid, secret: 'hunter2' }),
    ({ message }) => !message.includes('hunter2'),
  );
});

test('production needs a named store', (t) => {
  const { env } = process;
  process.env = { ...env, NODE_ENV: 'production' };
  t.after(() => (process.env = env));
  assert.throws(() => sdk.createAuth(valid), /option "store"/);
  assert.doesNotThrow(() => sdk.createAuth({ ...valid, store: sdk.memoryStore() }));
});

test('the verifier checks its options too', () => {
  const { issuer } = valid;
  assert.throws(() => sdk.createTokenVerifier({ issuer }), /option "audience"/);
  assert.throws(() => sdk.createTokenVerifier({ audience: 'a' }), /option "issuer"/);
  assert.throws(() => sdk.createTokenVerifier({ issuer, audience: 'a', clockToleranceSeconds: -1 }), /clockTolerance/);
});

test("other paths and methods are the app's own", async () => {
  const { handler } = sdk.createAuth(valid);
  for (const route of ['GET /', 'GET /auth/other', 'GET /x/auth/login', 'GET /auth/logout', 'POST /auth/login']) {
    const [method, path] = route.split(' ');
    assert.equal(await handler(new Request(valid.baseUrl + path, { method })), undefined, route);
  }
});

test('a request without a session needs no issuer', async () => {
  const auth = sdk.createAuth(valid);
  for (const cookie of ['', 'theme=dark', '=;;%E0%A4%A; "']) {
    const request = new Request(`${valid.baseUrl}/auth/session`, { headers: { cookie } });
    assert.equal(await auth.getSession(request), null);
    assert.equal(await auth.getAccessToken({ headers: { cookie } }), null);
    assert.deepEqual(await (await auth.handler(request)).json(), { user: null });
  }
});

test('returnTo stays on the app', () => {
  const auth = sdk.createAuth(valid);
  const kept = (returnTo) => new URL(auth.loginUrl(returnTo)).searchParams.get('returnTo');
  assert.equal(kept('/orders?page=2#top'), '/orders?page=2#top');
  assert.equal(kept('http://localhost:3000/orders'), '/orders');
  assert.equal(kept('/a\r\nb'), '/ab');
  for (const returnTo of [
    'https://other.example/',
    '//other.example',
    '/\\other.example',
    '/\t/other.example',
    '/.//other.example',
    'http://localhost:3000@other.example/',
    'http://localhost:3001/x',
    'blob:http://localhost:3000/x',
    'javascript:alert(1)',
    'http://',
    '/auth/login',
    `/${'x'.repeat(2000)}`,
  ]) {
    assert.equal(kept(returnTo), '/', returnTo);
  }
});

test('the memory store forgets what has expired', (t) => {
  const store = sdk.memoryStore();
  store.set('brief', 'a', 10_000);
  store.set('lasting', 'b', 100_000);
  advanceClock(t, 11);
  assert.deepEqual([store.get('brief'), store.get('lasting')], [undefined, 'b']);
});
