import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '@auth-platform/testkit';
import { ANY_REQUEST, connect, failureOf, newClient, sentKeys, storedClients, useServer } from './support.js';

const server = useServer();

/** True for 30% of calls, in an order that is irregular but the same in each run. */
function threeInTen() {
  let state = 1;
  return () => (state = (state * 48_271) % 2_147_483_647) % 10 < 3;
}

test('with 30% of replies dropped after the server acted, 500 creates leave exactly 500 objects', async (t) => {
  const { environment, retries } = connect(server, { retryDelayMs: undefined });
  server.proxy.inject(threeInTen(), faults.dropReply);

  const names = Array.from({ length: 500 }, (_, index) => `bulk ${index}`).values();
  const created = [];
  async function worker() {
    for (const name of names) created.push(await environment.clients.create(newClient(name)));
  }
  await Promise.all(Array.from({ length: 25 }, worker));

  const requests = server.proxy.requests();
  t.diagnostic(`${retries.length} of ${requests.length} replies were dropped`);
  assert.ok(Math.abs(retries.length / requests.length - 0.3) < 0.03);
  assert.ok(requests.every(({ upstreamReply }) => upstreamReply.status === 201));
  assert.equal(new Set(sentKeys(server)).size, 500);

  const stored = await storedClients(server, 'bulk ');
  const identities = (clients) => clients.map(({ id, name }) => `${id} ${name}`).sort();
  assert.equal(stored.length, 500);
  assert.deepEqual(identities(created), identities(stored));
  assert.ok(created.every(({ secret }) => secret));
});

test('a retry sends the same key and bytes, even if the caller has changed the object since', async () => {
  const body = newClient();
  const { name } = body;
  const { environment } = connect(server, { onRetry: () => (body.name = 'changed') });
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 1);

  const { data, status, replayed, requestId } = await environment.clients.create(body).withResponse();

  const [first, second] = server.proxy.requests();
  assert.equal(second.body, first.body);
  assert.equal(second.headers['idempotency-key'], first.headers['idempotency-key']);
  assert.deepEqual([data.name, status, replayed], [name, 201, true]);
  assert.equal(requestId, first.upstreamReply.headers['x-request-id']);
});

test('each write gets a new key, even an equal one with shared options, and a read gets none', async () => {
  const { environment } = connect(server);
  const [body, options] = [newClient(), {}];
  await environment.clients.create(body, options);
  const { id } = await environment.clients.create(body, options);
  assert.equal((await storedClients(server, body.name)).length, 2);
  await environment.clients.update(id, { disabled: true }, options);
  await environment.clients.delete(id, options);
  await environment.clients.list();

  const keys = sentKeys(server);
  assert.equal(keys.pop(), undefined);
  assert.equal(new Set(keys.filter(Boolean)).size, 4);
});

test("a caller's key spans clients, and refuses a different request without a retry", async () => {
  const [body, options] = [newClient(), { idempotencyKey: 'order 17' }];
  const first = await connect(server).environment.clients.create(body, options);
  const { environment } = connect(server);
  assert.deepEqual(await environment.clients.create(body, options), first);

  await failureOf(environment.clients.create(newClient(), options), { code: 'idempotency_key_conflict', status: 409 });
  assert.deepEqual(sentKeys(server), ['order 17', 'order 17', 'order 17']);
});

test('a delete whose reply is lost still succeeds', async () => {
  const { environment } = connect(server);
  const { id } = await environment.clients.create(newClient());
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 1);
  const { data, status, replayed } = await environment.clients.delete(id).withResponse();
  assert.deepEqual([data, status, replayed], [undefined, 204, true]);
});

test('a write that runs out of retries tells its key, with which a later call settles it', async () => {
  const { environment } = connect(server, { maxRetries: 2 });
  const body = newClient();
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 3);
  const expected = { code: 'connection_failed', attempts: 3, outcomeUnknown: true };
  const { idempotencyKey } = await failureOf(environment.clients.create(body), expected);

  const { id } = await environment.clients.create(body, { idempotencyKey });
  assert.deepEqual(
    (await storedClients(server, body.name)).map((client) => client.id),
    [id],
  );
});

test('after a lost reply, a 401 leaves the outcome unknown, and a stored refusal settles it', async () => {
  const { management, environment } = connect(server);
  const key = await management.apiKeys.create({ name: 'deletes itself', scopes: ['write'] });
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 1);
  const ownDeletion = connect(server, { apiKey: key.secret }).management.apiKeys.delete(key.id);
  await failureOf(ownDeletion, { code: 'unauthorized', outcomeUnknown: true });

  server.proxy.reset();
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 1);
  const expected = { code: 'invalid_request', replayed: true, outcomeUnknown: false };
  const { requestId } = await failureOf(environment.users.create({ email: 'no address' }), expected);
  assert.equal(requestId, server.proxy.requests()[0].upstreamReply.headers['x-request-id']);
});

test('a write survives the server being killed before its reply arrives', async () => {
  const { environment } = connect(server, { timeoutMs: 120_000 });
  const body = newClient();
  server.proxy.inject(ANY_REQUEST, (forward) => forward().then(() => server.restart('SIGKILL')), 1);
  assert.equal((await environment.clients.create(body).withResponse()).replayed, true);
  assert.equal((await storedClients(server, body.name)).length, 1);
});
