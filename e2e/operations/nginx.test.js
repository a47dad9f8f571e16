import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, before, test } from 'node:test';
import { waitFor } from '@auth-platform/testkit';
import { authorizePath, CALLBACK } from './support/api.js';
import { startCluster } from './support/cluster.js';
import { outcome } from './support/expect.js';
import { ok } from './support/http.js';
import { Scope } from './support/scope.js';

const scope = Scope.of({ after });
let api, nodes, nginx;
before(async () => ({ api, nodes, nginx } = await startCluster(scope)));

test('a body past the limit is refused by a node, as Problem Details', async () => {
  const reply = await api.manage('PATCH', '/workspace', { name: 'x'.repeat(1024 * 1024) });
  assert.equal(outcome(reply), '413 payload_too_large');
});

test("a long state fits in nginx's buffers, and its access log has the request id but no query", async () => {
  const client = await api.createClient('public', { redirect_uris: [CALLBACK] });
  const state = 's'.repeat(4096);
  const reply = await api.send(`${authorizePath(client)}&prompt=none&state=${state}`);
  assert.equal(new URL(reply.headers.location).searchParams.get('state'), state);

  const log = await waitFor('the access log', async () => {
    const text = await readFile(nginx.accessLog, 'utf8');
    return text.includes(reply.headers['x-request-id']) && text;
  });
  assert.doesNotMatch(log, /state=/);
});

test('with two of three nodes gone, writes go to the third', async () => {
  await Promise.all([nodes[0].stop(), nodes[1].stop()]);
  for (let write = 0; write < 10; write++) await ok(api.keyedWrite(`write-${write}`));
  assert.equal((await api.send('/readyz')).status, 200);
});
