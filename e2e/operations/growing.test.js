import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { uniqueEmail, waitFor } from '@auth-platform/testkit';
import { command, commandResult, createDeployment, newMasterKey } from './support/deployment.js';
import { assertRefused } from './support/expect.js';
import { ok } from './support/http.js';
import { passkeyHolder } from './support/passkey.js';
import { startPostgres } from './support/postgres.js';
import { Scope } from './support/scope.js';

/** More than the copy moves in one statement. */
const WRITES_BEFORE_BACKUP = 600;

/** Returns the writes that were acknowledged before the backup began, and all that ever were. */
async function backUpUnderLoad(node, file) {
  const replies = new Map();
  let [serial, going] = [0, true];
  const load = Array.from({ length: 8 }, async () => {
    while (going) {
      const name = `write-${serial++}`;
      replies.set(name, await ok(node.keyedWrite(name)));
    }
  });
  try {
    await waitFor('the load to build up', () => replies.size >= WRITES_BEFORE_BACKUP, 120_000);
    const before = new Map(replies);
    const backup = await commandResult(['backup', file], node.settings);
    assert.ok(replies.size > before.size, 'no write went on during the backup');
    return { backup, before, all: replies };
  } finally {
    going = false;
    await Promise.all(load);
  }
}

test('after a backup under load, a restore, a copy to PostgreSQL and a new master key, everything old works', async (t) => {
  const scope = Scope.of(t);
  const { mail, settings, workspace, startNode } = await createDeployment(scope);
  const first = await startNode();
  const [app, backEnd, email] = [
    await first.createClient('public'),
    await first.createClient('confidential'),
    uniqueEmail(),
  ];
  const [appTokens, backEndTokens] = [await first.signIn(app, mail, email), await first.signIn(backEnd, mail)];
  const holder = await passkeyHolder(scope, workspace.issuer);
  await holder.register(first, first, appTokens.access_token);
  const keySet = await ok(first.send('/.well-known/jwks.json'));

  const file = join(await scope.folder(), 'backup.db');
  const { backup, before, all } = await backUpUnderLoad(first, file);
  await first.stop('SIGKILL');

  const oldKey = (await readFile(backup.master_key, 'utf8')).trim();
  const restored = { ...settings, AUTH_DATA_DIR: await scope.folder(), AUTH_MASTER_KEY: oldKey };
  await commandResult(['restore', file], restored);

  const copied = { ...restored, AUTH_DATABASE_URL: (await startPostgres(scope)).url() };
  assert.ok((await commandResult(['copy-to-postgres'], copied)).rows > before.size);
  await assertRefused(command(['copy-to-postgres'], copied), /already holds a Workspace/);
  const onOldKey = await startNode(copied);

  const newKey = newMasterKey();
  await commandResult(['master-key', 'rotate'], { ...copied, AUTH_NEW_MASTER_KEY: newKey });
  await assert.rejects(startNode(copied), /error: AUTH_MASTER_KEY/);
  const node = await startNode({ ...copied, AUTH_MASTER_KEY: newKey });

  await t.test('refresh tokens, access tokens and signing keys', async () => {
    await ok(node.refresh(app, appTokens.refresh_token));
    await ok(node.refresh(backEnd, backEndTokens.refresh_token));
    assert.equal((await ok(node.userInfo(appTokens.access_token))).email, email);
    assert.deepEqual(await ok(node.send('/.well-known/jwks.json')), keySet);
  });

  await t.test('the passkey, also with a node that has run since before the rotation', async () => {
    const { access_token } = await holder.signIn(onOldKey, node, app);
    assert.equal((await ok(node.userInfo(access_token))).email, email);
  });

  await t.test('Client secrets', async () => {
    assert.equal((await node.machineToken(backEnd)).status, 200);
  });

  await t.test('idempotency keys: a write is in the backup with its record, or neither is', async () => {
    const stored = new Set((await node.listAll(`${node.environment}/clients`)).map(({ name }) => name));
    assert.deepEqual(
      [...before.keys()].filter((name) => !stored.has(name)),
      [],
    );
    for (const [name, original] of all) {
      const reply = await node.keyedWrite(name);
      assert.equal(reply.headers['idempotent-replayed'] === 'true', stored.has(name), name);
      if (stored.has(name)) assert.deepEqual(reply.body, original);
    }
  });
});
