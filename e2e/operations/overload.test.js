import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDeployment, onPostgres } from './support/deployment.js';
import { logged, readiness } from './support/expect.js';
import { ok } from './support/http.js';
import { startPostgres } from './support/postgres.js';
import { head, openConnection } from './support/raw-connection.js';
import { Scope } from './support/scope.js';

/** A node works on 2,048 at once. */
const REQUESTS = 2200;

test('requests that pile up before a hung database are shed with 503, and the node recovers', async (t) => {
  const scope = Scope.of(t);
  const postgres = await startPostgres(scope);
  const node = await (await createDeployment(scope, onPostgres(postgres.url()))).startNode();
  const request = head(`GET /management/v1${node.environment}/users`, {
    authorization: `Bearer ${node.workspace.api_key}`,
  });
  const connections = await Promise.all(Array.from({ length: REQUESTS }, () => openConnection(node)));

  await postgres.pause();
  // They all arrive together, however slowly this process writes them.
  process.kill(node.pid, 'SIGSTOP');
  connections.forEach(({ socket }) => socket.write(request));
  process.kill(node.pid, 'SIGCONT');

  await logged(node, 'too many requests are in flight');
  await ok(node.send('/healthz'));
  for (const answer of await Promise.all(connections.map(({ ended }) => ended))) {
    assert.match(answer, /^HTTP\/1.1 503 .*retry-after: \d+.*"code":"service_unavailable"/s);
  }

  postgres.resume();
  await readiness(node, 200);
  await ok(node.keyedWrite('afterwards'));
});

test('requests that queue for an RSA signature leave room for others', async (t) => {
  const node = await (await createDeployment(Scope.of(t))).startNode();
  const client = await node.createClient('confidential');
  const body = 'grant_type=client_credentials';
  const request = head('POST /oauth2/token', {
    authorization: `Basic ${btoa(`${client.id}:${client.secret}`)}`,
    'content-type': 'application/x-www-form-urlencoded',
    'content-length': body.length,
  });
  await ok(node.machineToken(client));
  const connections = await Promise.all(Array.from({ length: REQUESTS }, () => openConnection(node)));
  // Only an Environment with a neighbour queues, and the console is one.
  await node.send('/console/account');

  process.kill(node.pid, 'SIGSTOP');
  connections.forEach(({ socket }) => socket.write(request + body));
  process.kill(node.pid, 'SIGCONT');

  for (const answer of await Promise.all(connections.map(({ ended }) => ended))) assert.match(answer, /^HTTP\/1.1 200/);
});
