import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findProgram } from '@auth-platform/testkit';
import { createDeployment } from './support/deployment.js';
import { outcome, readiness } from './support/expect.js';
import { ok } from './support/http.js';
import { run } from './support/programs.js';
import { Scope } from './support/scope.js';

const ROOM_BYTES = 2 * 1024 * 1024;
const WRITERS = 8;
const REFUSALS_PER_WRITER = 5;
const MOST_WRITES = 5000;

const limitFileSize = (node, bytes) => run(findProgram('prlimit'), ['--pid', String(node.pid), `--fsize=${bytes}:`]);

/** Several writers at once, so that a commit that fails holds more than one transaction. */
async function fillDisk(t) {
  const { mail, startNode } = await createDeployment(Scope.of(t));
  const node = await startNode();
  const client = await node.createClient('public');
  const { refresh_token } = await node.signIn(client, mail);
  await limitFileSize(node, ROOM_BYTES);

  const [acknowledged, refused] = [[], []];
  let serial = 0;
  async function write() {
    for (let refusals = 0; refusals < REFUSALS_PER_WRITER;) {
      assert.ok(serial < MOST_WRITES, 'the limit was never reached');
      const name = `write-${serial++}`;
      const reply = await node.keyedWrite(name);
      if (reply.status !== 201) {
        assert.equal(outcome(reply), '503 service_unavailable');
        refusals++;
      }
      (reply.status === 201 ? acknowledged : refused).push(name);
    }
  }
  await Promise.all(Array.from({ length: WRITERS }, write));
  assert.ok(acknowledged.length > 0, 'no write fitted');

  // The limit is per file, and a checkpoint frees the WAL for reuse. Only a limit of zero stops every write.
  await limitFileSize(node, 0);
  assert.equal(outcome(await node.refresh(client, refresh_token)), '503 temporarily_unavailable');
  await readiness(node, 503);
  return { node, client, refresh_token, acknowledged, refused };
}

async function assertNothingLost({ node, client, refresh_token, acknowledged, refused }) {
  const stored = async () =>
    (await node.listAll(`${node.environment}/clients`))
      .filter(({ id }) => id !== client.id)
      .map(({ name }) => name)
      .sort();
  await readiness(node, 200);
  assert.deepEqual(await stored(), acknowledged.toSorted());
  await ok(node.refresh(client, refresh_token));

  const all = [...acknowledged, ...refused].sort();
  await Promise.all(all.map((name) => ok(node.keyedWrite(name))));
  assert.deepEqual(await stored(), all);
}

test('SQLite on a full disk refuses with 503, and goes on by itself once there is room', async (t) => {
  const state = await fillDisk(t);
  await ok(state.node.manage('GET', '/workspace'));
  await limitFileSize(state.node, 'unlimited');
  await assertNothingLost(state);
});

test('a server that is killed on a full disk has lost nothing that it acknowledged', async (t) => {
  const state = await fillDisk(t);
  await state.node.stop('SIGKILL');
  await state.node.start();
  await assertNothingLost(state);
});
