import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { waitFor } from '@auth-platform/testkit';
import { createDeployment } from './support/deployment.js';
import { logged } from './support/expect.js';
import { ok } from './support/http.js';
import { createUserHead, head, openConnection } from './support/raw-connection.js';
import { Scope } from './support/scope.js';

const MIB = 1024 * 1024;

/** Outlives a SIGTERM to the process group, to tell how the server ended. */
const REPORT_EXIT = ['/bin/sh', '-c', 'trap : TERM; "$@"; echo "exit status $?"', 'sh'];

async function start(t, options) {
  const deployment = await createDeployment(Scope.of(t));
  return { ...deployment, node: await deployment.startNode({}, options) };
}

/** Sends `opening` and then single bytes, out of step with the 10 s limits, until the server hangs up. */
async function trickle(node, opening) {
  const { socket, ended } = await openConnection(node);
  socket.write(opening);
  const drip = setInterval(() => socket.write('a'), 700);
  return ended.finally(() => clearInterval(drip));
}

// The limits are 10 s; a connection that is never closed fails by this time-out.
describe('connections', { concurrency: true, timeout: 60_000 }, () => {
  test('one that says nothing is closed', async (t) => {
    const { ended } = await openConnection((await start(t)).node);
    assert.equal(await ended, '');
  });

  test('a head that trickles in is cut off, also after a complete request', async (t) => {
    const { node } = await start(t);
    const unfinished = 'GET /healthz HTTP/1.1\r\nx-slow: ';
    const [first, second] = await Promise.all([
      trickle(node, unfinished),
      trickle(node, head('GET /healthz', { connection: 'keep-alive' }) + unfinished),
    ]);
    assert.equal(first, '');
    assert.deepEqual(second.match(/HTTP\/1.1 \d+/g), ['HTTP/1.1 200']);
  });

  test('a body that trickles in is answered 400', async (t) => {
    const { node } = await start(t);
    assert.match(await trickle(node, createUserHead(node, 1000)), /^HTTP\/1.1 400 .*did not arrive within/s);
  });

  test('stalled large bodies past their budget of 32 MiB are shed with 503, and hold up no sign-in', async (t) => {
    const { node, mail } = await start(t);
    const stall = async () => {
      const connection = await openConnection(node);
      const allButOneByte = createUserHead(node, MIB) + ' '.repeat(MIB - 1);
      await new Promise((sent) => connection.socket.write(allButOneByte, sent));
      return connection;
    };
    const connections = await Promise.all(Array.from({ length: 32 }, stall));
    await node.signIn(await node.createClient('public'), mail);
    connections.push(await stall());

    await waitFor('every answer', () => connections.every(({ received }) => received()));
    const statuses = connections.map(({ received }) => received().split(' ')[1]).sort();
    // Should the last body overtake the others, more than one is left waiting.
    assert.deepEqual([...new Set(statuses)], ['400', '503']);
  });

  test('SIGTERM closes idle connections, finishes the request under way, and exits with 0', async (t) => {
    const { node } = await start(t, { launcher: REPORT_EXIT });
    const body = JSON.stringify({ email: 'last@example.com' });
    const [busy, idle] = [await openConnection(node), await openConnection(node)];
    idle.socket.write(head('GET /healthz', { connection: 'keep-alive' }));
    busy.socket.write(createUserHead(node, body.length, { expect: '100-continue', connection: 'keep-alive' }));
    await waitFor('both to be under way', () => idle.received() && busy.received());

    const stopped = node.stop('SIGTERM');
    await idle.ended;
    await assert.rejects(openConnection(node), { code: 'ECONNREFUSED' });
    busy.socket.write(body);
    assert.match(await busy.ended, /HTTP\/1.1 201 /);
    await stopped;
    assert.match(node.logs(), /exit status 0\n$/);

    await node.start();
    assert.equal((await node.listAll(`${node.environment}/users`))[0].email, 'last@example.com');
  });

  test('SIGHUP does not end a server that has no certificate to read', async (t) => {
    const { node } = await start(t);
    process.kill(node.pid, 'SIGHUP');
    await logged(node, (await node.send('/healthz')).headers['x-request-id']);
    await ok(node.send('/readyz'));
  });
});
