import assert from 'node:assert/strict';
import { access, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { uniqueEmail } from '@auth-platform/testkit';
import { command, commandResult, createDeployment, newMasterKey } from './support/deployment.js';
import { assertRefused } from './support/expect.js';
import { ok } from './support/http.js';
import { Scope } from './support/scope.js';

async function backedUp(t) {
  const scope = Scope.of(t);
  const { settings, mail, startNode } = await createDeployment(scope);
  const node = await startNode();
  const client = await node.createClient('confidential', { name: 'before' });
  const tokens = await node.signIn(client, mail);
  const file = join(await scope.folder(), 'backup.db');
  const { stdout } = await command(['backup', file], settings);
  const keyFile = join(settings.AUTH_DATA_DIR, 'master.key');
  return { scope, settings, mail, node, client, tokens, file, keyFile, said: stdout };
}

const clientNames = async (node) => (await node.listAll(`${node.environment}/clients`)).map(({ name }) => name).sort();

test('a backup is private, holds no secret, names the master key and replaces nothing', async (t) => {
  const { settings, node, client, tokens, file, keyFile, said } = await backedUp(t);
  assert.ok(said.includes(keyFile), said);
  assert.equal((await stat(file)).mode & 0o777, 0o600);
  const [bytes, key] = [await readFile(file), (await readFile(keyFile, 'utf8')).trim()];
  for (const secret of [client.secret, tokens.refresh_token, node.workspace.api_key, key, Buffer.from(key, 'base64')]) {
    assert.ok(!bytes.includes(secret));
  }
  await assertRefused(command(['backup', file], settings), /exists/);
});

test('after a clean stop, and after a command, auth.db alone holds everything', async (t) => {
  const { settings, node } = await backedUp(t);
  const loseTheLog = () => rm(join(settings.AUTH_DATA_DIR, 'auth.db-wal'));
  await ok(node.keyedWrite('after'));
  for (let round = 0; round < 4; round++) {
    // Enough pages that the stop meets a checkpoint under way.
    const users = Array.from({ length: 500 }, () => ({ email: uniqueEmail() }));
    await ok(node.manage('POST', `${node.environment}/users/import`, { users }));
    await node.stop();
    await loseTheLog();
    await node.start();
  }
  assert.equal((await node.listAll(`${node.environment}/users`)).length, 2001);
  await node.stop();
  await command(['workspace', 'create', '--name', 'Second'], settings);
  await loseTheLog();
  assert.match((await command(['workspace', 'list'], settings)).stdout, /Second/);
  await node.start();
  assert.deepEqual(await clientNames(node), ['after', 'before']);
});

test('restore needs a stopped server and --force, and keeps the database that it replaces', async (t) => {
  const { settings, node, file } = await backedUp(t);
  await ok(node.keyedWrite('after'));
  await assertRefused(command(['restore', file, '--force'], settings), /stop the server first/);
  // A kill leaves the write-ahead log behind, which must not be replayed into the restored file.
  await node.stop('SIGKILL');
  await assertRefused(command(['restore', file], settings), /--force/);
  await access((await commandResult(['restore', file, '--force'], settings)).replaced);
  await node.start();
  assert.deepEqual(await clientNames(node), ['before']);
});

test('a refresh token that was rotated after the backup still works after a restore', async (t) => {
  const { settings, node, mail, file } = await backedUp(t);
  const app = await node.createClient('public');
  let tokens = await node.signIn(app, mail);
  await commandResult(['backup', `${file}.2`], settings);
  for (let turn = 0; turn < 2; turn++) tokens = await ok(node.refresh(app, tokens.refresh_token));
  await node.stop();
  await commandResult(['restore', `${file}.2`, '--force'], settings);
  await node.start();
  assert.equal((await node.refresh(app, tokens.refresh_token)).status, 200);
});

test('restore refuses a damaged backup, and a wrong or missing key, and then changes nothing', async (t) => {
  const { scope, settings, node, file } = await backedUp(t);
  await ok(node.keyedWrite('after'));
  await node.stop();
  const restore = (path, own) => command(['restore', path, '--force'], { ...settings, ...own });
  const bytes = await readFile(file);
  for (const damaged of [bytes.subarray(0, bytes.length / 2), 'not a database', '']) {
    await writeFile(`${file}.damaged`, damaged);
    await assertRefused(restore(`${file}.damaged`), /is not a backup/);
  }
  await assertRefused(restore(file, { AUTH_MASTER_KEY: newMasterKey() }), /AUTH_MASTER_KEY.*is not the key/);
  await assertRefused(restore(file, { AUTH_DATA_DIR: await scope.folder() }), /AUTH_MASTER_KEY.*is needed/);
  await node.start();
  assert.deepEqual(await clientNames(node), ['after', 'before']);
});

test('a generated master key is rotated beside the running server; older backups need the old one', async (t) => {
  const { scope, settings, node, client, tokens, file, keyFile } = await backedUp(t);
  const { old_master_key } = await commandResult(['master-key', 'rotate'], settings);
  await ok(node.refresh(client, tokens.refresh_token));
  await node.stop();
  await node.start();
  await ok(node.refresh(client, tokens.refresh_token));

  const elsewhere = { ...settings, AUTH_DATA_DIR: await scope.folder() };
  await assertRefused(command(['restore', file], { ...elsewhere, AUTH_MASTER_KEY_FILE: keyFile }), /is not the key/);
  await commandResult(['restore', file], { ...elsewhere, AUTH_MASTER_KEY_FILE: old_master_key });
});
