import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { sdk, withFetch } from './support.js';

const naming = (name) => (error) => error instanceof TypeError && error.message.includes(`\`${name}\``);
const recordingFetch = () => mock.fn(async () => Response.json({}));

const BAD_CLIENT_OPTIONS = {
  baseUrl: [
    undefined,
    'auth.example.com',
    'http://auth.example.com',
    'http://127.0.0.1.example.com',
    'ftp://localhost',
    'https://name:password@example.com',
    'https://example.com/?a=b',
  ],
  apiKey: [undefined, '', 'key\n', 'Bearer key'],
  fetch: ['fetch'],
  timeoutMs: [0, '5000', Infinity, 2 ** 31],
  maxRetries: [-1, 1.5, NaN],
  retryDelayMs: [0],
  retryBudgetMs: [-1, 24 * 3_600_000],
  onRetry: [true],
  timeout: [5000],
  idempotencyKey: ['one for all writes'],
};
for (const [name, values] of Object.entries(BAD_CLIENT_OPTIONS)) {
  test(`a bad ${name} fails at once, by name`, () => {
    for (const value of values) assert.throws(() => withFetch(recordingFetch(), { [name]: value }), naming(name));
  });
}

test('no options at all fail by name, and a bad key is not echoed', () => {
  assert.throws(() => sdk.createManagement(), naming('options'));
  assert.throws(
    () => withFetch(recordingFetch(), { apiKey: 'hidden value' }),
    ({ message }) => !message.includes('hidden'),
  );
});

test('bad arguments reject by name, before any request', async () => {
  const fetch = recordingFetch();
  const management = withFetch(fetch);
  const { users } = management.environment('env_1');
  assert.throws(() => management.environment(undefined), naming('environmentId'));
  for (const id of [undefined, '', '.', '..', { id: 'session_1' }]) {
    await assert.rejects(users.sessions.delete('user_1', id), naming('sessionId'));
  }
  for (const idempotencyKey of ['', 'k'.repeat(256), ' padded', 'a\nb', '鍵', 17]) {
    await assert.rejects(users.delete('user_1', { idempotencyKey }), naming('idempotencyKey'));
  }
  await assert.rejects(users.create(), naming('body'));
  await assert.rejects(users.list('user_1'), naming('query'));
  await assert.rejects(users.list({ email: null }), naming('query.email'));
  await assert.rejects(management.auditEvents.list({ since: new Date(NaN) }), naming('query.since'));
  await assert.rejects(users.get('user_1', { signal: new AbortController() }), naming('signal'));
  await assert.rejects(users.get('user_1', new AbortController().signal), naming('options'));
  await assert.rejects(users.delete('user_1', { idempotency_key: 'k' }), naming('idempotency_key'));
  assert.equal(fetch.mock.callCount(), 0);
});

test('an id stays within its segment, below any spelling of the base URL', async () => {
  for (const path of ['/auth', '/auth/', '/auth/management/v1/']) {
    const fetch = recordingFetch();
    await withFetch(fetch, { baseUrl: `http://localhost:8080${path}` }).apiKeys.get('../a?b#c');
    assert.equal(fetch.mock.calls[0].arguments[0], 'http://localhost:8080/auth/management/v1/api-keys/..%2Fa%3Fb%23c');
  }
});
