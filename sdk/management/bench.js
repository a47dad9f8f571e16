// Prints the SDK's time per call beside plain fetch, for a create and a list.
import assert from 'node:assert/strict';
import { startServer } from '@auth-platform/testkit';
import { sdk } from './test/support.js';

const PAGE_SIZE = 50;
const median = (times) => times.sort((a, b) => a - b)[Math.floor(times.length / 2)];

/** The two take turns call by call, so that both meet the same load. The first fifth warms up. */
async function compare(label, calls, withSdk, withFetch) {
  const sides = [withSdk, withFetch].map((call) => ({ call, times: [] }));
  for (let index = 0; index < calls; index++) {
    for (const { call, times } of index % 2 ? sides : sides.toReversed()) {
      const startedAt = performance.now();
      const result = await call();
      if (index >= calls / 5) times.push((performance.now() - startedAt) * 1000);
      assert.ok(result.id || result.data.length === PAGE_SIZE);
    }
  }
  const [sdkTime, fetchTime] = sides.map(({ times }) => median(times));
  const columns = [sdkTime, fetchTime, sdkTime - fetchTime].map((time) => time.toFixed(1).padStart(12));
  console.log(label.padEnd(28) + columns.join(''));
}

let userCount = 0;
const newUser = () => ({ email: `user${userCount++}@example.com` });

function contenders(server, fetch) {
  const management = sdk.createManagement({ baseUrl: server.url, apiKey: server.apiKey, fetch });
  const { users } = management.environment(server.environmentId);
  const url = `${server.url}/management/v1/environments/${server.environmentId}/users`;
  const authorization = `Bearer ${server.apiKey}`;
  const plain = async (target, init) => (await fetch(target, init)).json();
  // With a key too, so that the server does the same work for both.
  const writeHeaders = () => ({
    authorization,
    'content-type': 'application/json',
    'idempotency-key': crypto.randomUUID(),
  });
  return {
    create: [
      () => users.create(newUser()),
      () => plain(url, { method: 'POST', headers: writeHeaders(), body: JSON.stringify(newUser()) }),
    ],
    list: [
      () => users.list({ limit: PAGE_SIZE }),
      () => plain(`${url}?limit=${PAGE_SIZE}`, { headers: { authorization } }),
    ],
  };
}

const server = await startServer();
try {
  console.log(
    'median µs per call'.padEnd(28) + ['SDK', 'fetch', 'difference'].map((name) => name.padStart(12)).join(''),
  );
  const live = contenders(server, fetch);
  await compare('create a user', 1000, ...live.create);
  await compare(`list ${PAGE_SIZE} users`, 1000, ...live.list);

  // Recorded replies leave only the SDK's own work in the difference.
  const [user, page] = [await live.create[1](), await live.list[1]()].map((reply) => JSON.stringify(reply));
  const recorded = contenders(server, async (_url, { method }) => new Response(method === 'POST' ? user : page));
  await compare('create, recorded reply', 5000, ...recorded.create);
  await compare('list, recorded reply', 5000, ...recorded.list);
} finally {
  await server.close();
}
