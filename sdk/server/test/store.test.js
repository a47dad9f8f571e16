import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startRedis } from '@auth-platform/testkit';
import {
  advanceClock,
  expireToken,
  openApp,
  redisStore,
  SECRET,
  temporary,
  TOKEN_ENDPOINT,
  useServer,
} from './support.js';

describe('the store', () => {
  const server = useServer();
  const recordKeys = (store) => [...store.keys()].filter((key) => key.startsWith('auth:session:'));
  const fail = () => Promise.reject(new Error('the store is down'));

  test('holds no token, address or cookie, even once decoded', async () => {
    const store = new Map();
    const visitor = await (await openApp(server, { store })).signIn();
    const issued = JSON.parse(server.proxy.requests(TOKEN_ENDPOINT)[0].upstreamReply.body);
    const dump = [...store].flatMap(([key, value]) => [key, value, Buffer.from(value, 'base64url')]).join();

    assert.equal(recordKeys(store).length, 1);
    for (const secret of [issued.access_token, issued.refresh_token, visitor.email, visitor.cookies()[0].value]) {
      assert.ok(!dump.includes(secret));
    }
  });

  test('yields no session from a damaged record, or from one moved to another key', async () => {
    const store = new Map();
    const app = await openApp(server, { store });
    const [first, second] = [await app.signIn(), await app.signIn()];
    const [firstKey, secondKey] = recordKeys(store);
    const intact = store.get(firstKey);

    for (const value of [store.get(secondKey), intact.slice(0, -4), 'short', { user: {} }]) {
      store.set(firstKey, value);
      assert.equal(await first.session(), null);
    }
    assert.ok(await second.session());
  });

  test('follows a rotation of the secret', async (t) => {
    const app = await openApp(server);
    const request = (await app.signIn()).request();
    const next = `another ${SECRET}`;
    assert.equal(await app.sibling({ secret: next }).getSession(request), null);

    expireToken(t);
    assert.ok(await app.sibling({ secret: [next, SECRET] }).getAccessToken(request));
    assert.ok(await app.sibling({ secret: next }).getSession(request));
  });

  test('keeps apart two apps that share it and the secret', async () => {
    const store = new Map();
    const visitor = await (await openApp(server, { store })).signIn();
    const other = await openApp(server, { store });
    const [{ key }] = (await other.signIn()).cookies();
    assert.equal(await other.auth.getSession({ headers: { cookie: `${key}=${visitor.cookies()[0].value}` } }), null);
  });

  test('need not expire entries for a session to end on time', async (t) => {
    const app = await openApp(server, { store: new Map(), sessionSeconds: 60, client: { access_token_ttl: 3600 } });
    const request = (await app.signIn()).request();
    assert.ok(await app.auth.getSession(request));
    advanceClock(t, 61);
    assert.equal(await app.auth.getSession(request), null);
  });

  test("does not revive a session when a refresh's write lands after the sign-out", async (t) => {
    const store = new Map();
    const app = await openApp(server, { store });
    const visitor = await app.signIn();
    const request = visitor.request();
    expireToken(t);
    let seenAfterWrite = 'nothing';
    t.mock.method(store, 'set', async (key, value) => {
      await visitor.signOut();
      Map.prototype.set.call(store, key, value);
      seenAfterWrite = await app.sibling().getSession(request);
    });

    assert.equal(await app.auth.getAccessToken(request), null);
    assert.equal(seenAfterWrite, null);
    assert.equal(await app.auth.getSession(request), null);
  });

  test('may hide a failed read as a missing entry without costing the session', async (t) => {
    const store = new Map();
    const visitor = await (await openApp(server, { store })).signIn();
    expireToken(t);
    t.mock.method(store, 'set', (key, value) => {
      store.get = () => undefined;
      Map.prototype.set.call(store, key, value);
    });

    assert.equal(await visitor.token(), null);
    delete store.get;
    assert.ok(await visitor.token());
  });

  test('may fail without signing anyone out', async (t) => {
    const store = new Map();
    const app = await openApp(server, { store });
    const visitor = await app.signIn();
    const failing = t.mock.method(store, 'get', fail);

    await assert.rejects(visitor.session(), temporary('store_unavailable'));
    await assert.rejects(visitor.token(), temporary('store_unavailable'));
    assert.equal((await visitor.agent.request(`${app.baseUrl}/auth/session`)).status, 503);
    failing.mock.restore();
    assert.ok(await visitor.session());
  });

  test('may refuse a write without costing the refreshed token', async (t) => {
    const store = new Map();
    const app = await openApp(server, { store });
    const visitor = await app.signIn();
    const earlier = await visitor.token();
    expireToken(t);
    t.mock.method(store, 'set', () => false);

    assert.notEqual(await visitor.token(), earlier);
    assert.equal(app.errors[0].code, 'store_unavailable');
  });

  test('cannot keep a browser signed in by failing', async (t) => {
    const store = new Map();
    const visitor = await (await openApp(server, { store })).signIn();
    t.mock.method(store, 'get', fail);
    t.mock.method(store, 'delete', fail);
    assert.equal((await visitor.signOut()).status, 303);
    assert.deepEqual(visitor.cookies(), []);
  });

  test('on Redis shares sessions between processes, expires every key and survives a stall', async (t) => {
    const redis = await startRedis();
    const [store, otherConnection] = [redisStore(redis.url), redisStore(redis.url)];
    t.after(() => Promise.all([store.disconnect(), otherConnection.disconnect()]).finally(redis.close));
    const app = await openApp(server, { store });
    const sibling = app.sibling({ store: otherConnection, timeoutMs: 1000 });
    const visitor = await app.signIn();
    const request = visitor.request();

    expireToken(t);
    assert.equal(await sibling.getAccessToken(request), await visitor.token());
    const keys = await store.store.client.keys('*');
    assert.equal(keys.length, 3);
    for (const key of keys) assert.ok((await store.store.client.ttl(key)) > 0, key);

    await redis.whileFrozen(() => assert.rejects(sibling.getSession(request), temporary('store_unavailable')));
    assert.equal((await sibling.getSession(request)).user.email, visitor.email);
    await visitor.signOut();
    assert.equal(await sibling.getSession(request), null);
  });
});
