// Times getSession and getAccessToken with a live token, and checks that neither calls the server.
import assert from 'node:assert/strict';
import { startRedis, startServer } from '@auth-platform/testkit';
import { openApp, redisStore, sdk } from './test/support.js';

const ROUNDS = 5;

/** The median round, after one that warms up. */
async function microsecondsPerCall(call, calls) {
  const rounds = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const startedAt = performance.now();
    for (let index = 0; index < calls; index++) assert.ok(await call());
    rounds.push(((performance.now() - startedAt) * 1000) / calls);
  }
  return rounds.slice(1).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
}

async function measure(server, storeName, store, calls) {
  let serverCalls = 0;
  const countingFetch = (url, init) => {
    serverCalls++;
    return fetch(url, init);
  };
  const app = await openApp(server, { client: { access_token_ttl: 3600 }, store, fetch: countingFetch });
  const request = (await app.signIn()).request();
  assert.ok(serverCalls > 0, 'the sign-in should have been counted');

  serverCalls = 0;
  for (const name of ['getSession', 'getAccessToken']) {
    const time = await microsecondsPerCall(() => app.auth[name](request), calls);
    assert.equal(serverCalls, 0, `${name} called the server`);
    console.log(
      `${name.padEnd(14)}  ${storeName.padEnd(6)}  ${time.toFixed(1).padStart(6)} µs per call, 0 server calls`,
    );
  }
}

const server = await startServer();
const redis = await startRedis();
const keyv = redisStore(redis.url);
try {
  await measure(server, 'memory', sdk.memoryStore(), 10_000);
  await measure(server, 'Redis', keyv, 2_000);
} finally {
  await keyv.disconnect();
  await Promise.all([redis.close(), server.close()]);
}
