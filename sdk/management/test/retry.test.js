import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { faults, startServer } from '@auth-platform/testkit';
import { ANY_REQUEST, connect, failureOf, newClient, storedClients, useServer, withFetch } from './support.js';

const server = useServer();

const TEMPORARY_FAULTS = {
  'a lost request': [faults.dropRequest, 'connection_failed'],
  'a reply that breaks off': [faults.truncateReply, 'connection_failed'],
  'half of a JSON body': [faults.respond(200, '{"id":', { 'content-type': 'application/json' }), 'connection_failed'],
  'a 500': [faults.problem(500, 'internal_error'), 'internal_error'],
  'a 503': [faults.unavailable, 'service_unavailable'],
  "a proxy's HTML 502": [faults.badGateway, 'unexpected_response'],
  "a proxy's 429 without Retry-After": [faults.respond(429, 'Slow down'), 'unexpected_response'],
};
for (const [name, [fault, code]] of Object.entries(TEMPORARY_FAULTS)) {
  test(`${name} is retried, for a write and for a read`, async () => {
    const { environment, retries } = connect(server);
    const body = newClient();
    server.proxy.inject(ANY_REQUEST, fault, 2);
    const { id } = await environment.clients.create(body);
    server.proxy.inject(ANY_REQUEST, fault, 1);
    assert.equal((await environment.clients.get(id)).name, body.name);

    assert.deepEqual(
      retries.map(({ error }) => error.code),
      [code, code, code],
    );
    assert.equal((await storedClients(server, body.name)).length, 1);
  });
}

test('no 4xx but 429 is retried, even with Retry-After', async () => {
  const { management } = connect(server);
  for (const status of [400, 401, 403, 404, 405, 408, 409, 413, 415, 425]) {
    server.proxy.inject(ANY_REQUEST, faults.problem(status, 'invalid_request', 1), 1);
    await failureOf(management.workspace.update({ name: 'x' }), { status, attempts: 1, outcomeUnknown: false });
  }
  assert.equal(server.proxy.requests().length, 10);
});

test('a limit that never resets is not retried', async () => {
  server.proxy.inject(ANY_REQUEST, faults.rateLimited(0), 1);
  await failureOf(connect(server).management.workspace.get(), { code: 'rate_limited', retryAfterSeconds: 0 });
});

test('a 429 and a 503 are retried no sooner than their Retry-After', async () => {
  server.proxy.inject(ANY_REQUEST, faults.rateLimited(1), 1);
  server.proxy.inject(ANY_REQUEST, faults.problem(503, 'service_unavailable', 1), 1);
  const startedAt = performance.now();
  assert.equal((await connect(server).management.workspace.get()).id, server.workspaceId);
  assert.ok(performance.now() - startedAt >= 2000);
  assert.equal(server.proxy.requests().length, 3);
});

test('a Retry-After beyond the budget is thrown at once; the header counts, in seconds or as a date', async () => {
  const problem = { code: 'rate_limited', request_id: 'req_injected', retry_after_seconds: 900 };
  const date = 'Mon, 01 Jan 2024 00:00:00 GMT';
  for (const [headers, retryAfterSeconds] of [
    [{ 'retry-after': '600' }, 600],
    [{ date, 'retry-after': 'Mon, 01 Jan 2024 01:00:00 GMT' }, 3600],
    [{ 'retry-after': '-1' }, 900],
  ]) {
    server.proxy.inject(ANY_REQUEST, faults.respond(429, problem, headers), 1);
    await failureOf(connect(server).management.workspace.get(), { retryAfterSeconds, attempts: 1 });
  }
});

test("the server's own rate limit is waited out", async (t) => {
  const limited = await startServer({ env: { AUTH_RATE_LIMITS: 'management_key=2/2' } });
  t.after(limited.close);
  const { environment, retries } = connect(limited);
  const created = await Promise.all([1, 2, 3, 4].map(() => environment.clients.create(newClient())));
  assert.equal(new Set(created.map(({ id }) => id)).size, 4);
  assert.ok(retries.length > 0);
  for (const { error, delayMs } of retries) assert.ok(error.code === 'rate_limited' && delayMs > 2000);
});

test('backoff doubles up to a cap, has jitter, and ends', async () => {
  const { management, retries } = connect(server);
  server.proxy.inject(ANY_REQUEST, faults.unavailable);
  await failureOf(management.workspace.get(), { code: 'service_unavailable', attempts: 11, outcomeUnknown: false });

  const steps = [2, 4, 8, 16, 32, 64, 80, 80, 80, 80];
  const delays = retries.map(({ delayMs }) => delayMs);
  assert.equal(server.proxy.requests().length, 11);
  steps.forEach((step, index) => assert.ok(delays[index] >= step / 2 && delays[index] <= step, String(delays)));
  assert.notDeepEqual(delays, steps);
});

test("a call's options take the place of the client's", async () => {
  const { management } = connect(server, { maxRetries: 5 });
  server.proxy.inject(ANY_REQUEST, faults.unavailable);
  await failureOf(management.workspace.get({ maxRetries: 0 }), { attempts: 1 });
  await failureOf(management.workspace.get({ retryBudgetMs: 0 }), { attempts: 1 });
});

test('a process that wakes from a long sleep does not retry with a key that may be forgotten', async (t) => {
  const nextDay = Date.now() + 25 * 3_600_000;
  const { environment } = connect(server, { onRetry: () => t.mock.method(Date, 'now', () => nextDay) });
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 1);
  await failureOf(environment.clients.create(newClient()), { attempts: 1, outcomeUnknown: true });
});

test('a refused connection is retried', async () => {
  const { management } = connect(server, { maxRetries: 2 });
  const expected = { code: 'connection_failed', attempts: 3, status: undefined, message: /ECONNREFUSED/ };
  await server.proxy.whileRefusing(() => failureOf(management.workspace.get(), expected));
});

test('a reply that comes too late is retried, and the write happens once', async () => {
  const { environment, retries } = connect(server, { timeoutMs: 500 });
  const body = newClient();
  server.proxy.inject(ANY_REQUEST, faults.delayReply(1500), 1);
  await environment.clients.create(body);
  assert.equal(retries[0].error.code, 'timeout');
  assert.equal((await storedClients(server, body.name)).length, 1);
});

test('the timeout covers the body, cancels the request, and holds for a fetch that ignores its signal', async () => {
  let signal;
  async function endlessBody(_url, init) {
    signal = init.signal;
    return new Response(new ReadableStream());
  }
  await failureOf(withFetch(endlessBody).workspace.get({ timeoutMs: 20, maxRetries: 0 }), { code: 'timeout' });
  assert.equal(signal.aborted, true);
});

test('a signal ends a call before it, during a request and during a pause, with its own reason', async () => {
  const { management } = connect(server);
  const reason = new Error('stop');
  const isReason = (error) => error === reason;
  await assert.rejects(management.workspace.get({ signal: AbortSignal.abort(reason) }), isReason);
  assert.equal(server.proxy.requests().length, 0);

  const held = faults.gate();
  server.proxy.inject(ANY_REQUEST, held.fault, 1);
  const inRequest = new AbortController();
  held.reached.then(() => inRequest.abort(reason));
  await assert.rejects(management.workspace.get({ signal: inRequest.signal }), isReason);

  server.proxy.inject(ANY_REQUEST, faults.rateLimited(3600), 1);
  const inPause = new AbortController();
  const onRetry = () => setImmediate(() => inPause.abort(reason));
  const options = { signal: inPause.signal, retryBudgetMs: 7_200_000, onRetry };
  await assert.rejects(management.workspace.get(options), isReason);
  assert.equal(server.proxy.requests().length, 2);
});

test('many calls share one signal through one listener', async () => {
  const controller = new AbortController();
  const management = withFetch(() => new Promise(() => {}));
  const calls = Array.from({ length: 50 }, () => management.workspace.get({ signal: controller.signal }));
  assert.equal(getEventListeners(controller.signal, 'abort').length, 1);
  controller.abort();
  await Promise.all(calls.map((call) => assert.rejects(call, { name: 'AbortError' })));
});
