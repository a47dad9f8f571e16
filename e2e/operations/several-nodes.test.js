import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { completeHostedLogin, uniqueEmail, UserAgent, waitFor } from '@auth-platform/testkit';
import { authorizePath, CALLBACK } from './support/api.js';
import { createDeployment, newMasterKey, onPostgres } from './support/deployment.js';
import { outcome } from './support/expect.js';
import { ok } from './support/http.js';
import { passkeyHolder } from './support/passkey.js';
import { startPostgres } from './support/postgres.js';
import { startRelay } from './support/relay.js';
import { Scope } from './support/scope.js';

/** The first request after this long has to see a change, however slow the machine is. */
const PROPAGATION_MS = 1000;

const fileScope = Scope.of({ after });
let postgres;
before(async () => (postgres = await startPostgres(fileScope)));

async function deploy(t, settings) {
  const [scope, database] = [Scope.of(t), await postgres.createDatabase()];
  const deployment = await createDeployment(scope, { ...onPostgres(postgres.url(database)), ...settings });
  return { scope, database, ...deployment };
}

async function twoNodes(t, settings) {
  const deployment = await deploy(t, settings);
  return { ...deployment, a: await deployment.startNode(), b: await deployment.startNode() };
}

const keyIdOf = (token) => JSON.parse(Buffer.from(token.split('.')[0], 'base64url')).kid;

describe('several nodes on PostgreSQL', { concurrency: 3 }, () => {
  test('mail that a killed node had taken is sent by another', async (t) => {
    const { scope, mail, startNode } = await deploy(t);
    const stuckMailServer = await startRelay(scope, mail.url);
    stuckMailServer.fallSilent();
    const doomed = await startNode({ AUTH_SMTP_URL: stuckMailServer.url });
    const [client, email] = [await doomed.createClient('public'), uniqueEmail()];
    const { challenge_id } = await ok(doomed.startCode(client, email));
    await waitFor('the node to take the mail', stuckMailServer.connections);

    const heir = await startNode();
    await doomed.stop('SIGKILL');
    await ok(heir.verifyCode(client, challenge_id, await mail.nextCode(email)));
    assert.equal(mail.messages.length, 1);
  });

  test('signing keys that are due are rotated once, not once per node', async (t) => {
    const { a, b, database } = await twoNodes(t, { AUTH_KEY_ROTATION_DAYS: '30' });
    await postgres.query('UPDATE signing_keys SET updated_at = updated_at - 31 * 86400000::bigint', database);
    const rotations = async () => (await a.listAll('/audit-events')).filter(({ type }) => type.endsWith('.rotated'));
    await waitFor('a rotation', async () => (await rotations()).length > 0, 60_000);
    // The other node started a moment later, and so does its round.
    await sleep(2000);
    assert.equal((await rotations()).length, 1);
    const keys = await b.listAll(`${b.environment}/signing-keys`);
    const statuses = keys.filter(({ alg }) => alg === 'RS256').map(({ status }) => status);
    assert.deepEqual(statuses.sort(), ['active', 'next', 'retired']);
  });

  test('each request of a Hosted Login goes to the other node', async (t) => {
    const { a, b, mail, workspace } = await twoNodes(t);
    const client = await a.createClient('confidential', { redirect_uris: [CALLBACK] });
    let turn = 0;
    const agent = new UserAgent(async (request) => {
      const { method, headers, body } = request;
      const url = request.url.replace(workspace.issuer, [a, b][turn++ % 2].url);
      return fetch(url, { method, headers, body: body && (await request.arrayBuffer()), redirect: 'manual' });
    });
    const [email, stopBefore] = [uniqueEmail(), (url) => url.startsWith(CALLBACK)];
    const emailPage = await agent.navigate(workspace.issuer + authorizePath(client));
    const { location } = await completeHostedLogin(agent, emailPage, { email, mail, stopBefore });

    const code = new URL(location).searchParams.get('code');
    const tokens = await ok(a.exchange(client, code, { redirect_uri: CALLBACK }));
    assert.equal((await ok(b.userInfo(tokens.access_token))).email, email);
    assert.equal(outcome(await b.exchange(client, code, { redirect_uri: CALLBACK })), '400 invalid_grant');
    assert.equal(outcome(await a.refresh(client, tokens.refresh_token)), '400 invalid_grant');
  });

  test('each step of a sign-in by code, a refresh and a passkey goes to the other node', async (t) => {
    const { scope, a, b, mail, workspace } = await twoNodes(t);
    const [client, email] = [await a.createClient('public'), uniqueEmail()];
    const { challenge_id } = await ok(b.startCode(client, email));
    await ok(a.send('/auth/v1/otp/resend', { json: { challenge_id } }));
    const verified = await ok(b.verifyCode(client, challenge_id, await mail.nextCode(email)));
    const tokens = await ok(a.exchange(client, verified.authorization_code));

    const raced = await Promise.all([a, b].map((node) => ok(node.refresh(client, tokens.refresh_token))));
    assert.equal(raced[0].refresh_token, raced[1].refresh_token);

    const holder = await passkeyHolder(scope, workspace.issuer);
    await holder.register(a, b, tokens.access_token);
    const byPasskey = await holder.signIn(a, b, client);
    assert.equal((await ok(b.userInfo(byPasskey.access_token))).email, email);
  });

  test('twenty copies of a keyed write, on two nodes at once, make one Client', async (t) => {
    const { a, b } = await twoNodes(t);
    const replies = await Promise.all(Array.from({ length: 20 }, (_, copy) => [a, b][copy % 2].keyedWrite('once')));
    assert.deepEqual(new Set(replies.map(outcome)), new Set(['201']));
    assert.equal(new Set(replies.map(({ text }) => text)).size, 1);
    assert.equal((await b.listAll(`${b.environment}/clients`)).length, 1);
  });

  test('with both nodes sending, each mail goes out once', async (t) => {
    const { a, b, mail, database } = await twoNodes(t);
    const client = await a.createClient('public');
    const emails = Array.from({ length: 40 }, uniqueEmail);
    await Promise.all(emails.map((email, index) => ok([a, b][index % 2].startCode(client, email))));
    await waitFor('an empty outbox', async () => (await postgres.query('SELECT 1 FROM outbox', database)).length === 0);
    assert.deepEqual(mail.messages.flatMap(({ to }) => to).sort(), emails.sort());
  });

  for (const cut of [false, true]) {
    test(`revocations and a key rotation reach the other node${cut ? ' after its connections were cut' : ''}`, async (t) => {
      const { scope, settings, mail, startNode } = await deploy(t);
      const link = await startRelay(scope, settings.AUTH_DATABASE_URL);
      const [a, b] = [await startNode(), await startNode({ AUTH_DATABASE_URL: link.url })];
      const [doomed, kept] = [await a.createClient('confidential'), await a.createClient('confidential')];
      const key = await ok(a.manage('POST', '/api-keys', { name: 'Doomed', scopes: ['read'] }));
      const tokens = await b.signIn(kept, mail);
      const { sub } = await ok(b.userInfo(tokens.access_token));
      const probe = async () => [
        outcome(await b.machineToken(doomed)),
        outcome(await b.manage('GET', '/workspace', undefined, { apiKey: key.secret })),
        outcome(await b.refresh(kept, tokens.refresh_token)),
      ];
      assert.deepEqual(await probe(), ['200', '200', '200']);

      if (cut) await link.stop();
      await ok(a.manage('PATCH', `${a.environment}/clients/${doomed.id}`, { disabled: true }));
      await ok(a.manage('DELETE', `/api-keys/${key.id}`));
      await ok(a.manage('PATCH', `${a.environment}/users/${sub}`, { disabled: true }));
      const rotated = await ok(a.manage('POST', `${a.environment}/signing-keys/rotate`, {}));
      await sleep(PROPAGATION_MS);
      if (cut) {
        assert.deepEqual(await probe(), [
          '503 temporarily_unavailable',
          '503 service_unavailable',
          '503 temporarily_unavailable',
        ]);
        await link.start();
      }

      assert.deepEqual(await probe(), ['401 invalid_client', '401 unauthorized', '400 invalid_grant']);
      const { access_token } = await ok(b.machineToken(kept));
      assert.equal(keyIdOf(access_token), rotated.data.find(({ alg }) => alg === 'RS256').id);
    });
  }

  test('a revocation reaches a node that has outlived a failover to a replica that was behind', async (t) => {
    const { a, b, database } = await twoNodes(t);
    const client = await a.createClient('confidential');
    const change = (fields) => ok(a.manage('PATCH', `${a.environment}/clients/${client.id}`, fields));
    await postgres.query(
      'CREATE TABLE old_sequences AS TABLE sequences; CREATE TABLE old_changes AS TABLE changes',
      database,
    );
    for (const name of ['one', 'two', 'three']) await change({ name });
    await sleep(PROPAGATION_MS);
    await ok(b.machineToken(client));

    const rewind = (table) => `DELETE FROM ${table}; INSERT INTO ${table} TABLE old_${table};`;
    await postgres.query(rewind('sequences') + rewind('changes'), database);
    await change({ disabled: true });
    await sleep(PROPAGATION_MS);
    assert.equal(outcome(await b.machineToken(client)), '401 invalid_client');
  });

  test('a volume limit that is used up on one node soon holds on the other', async (t) => {
    const limit = 200;
    const { a, b } = await twoNodes(t, { AUTH_RATE_LIMITS: `token_client=${limit}/600` });
    const client = await a.createClient('confidential', { access_token_alg: 'ES256' });
    for (let spent = 0; spent < limit; spent++) await ok(a.machineToken(client));

    // By its own count the other node would admit all of these.
    let reply = await b.machineToken(client);
    for (let tries = 1; tries < limit / 2 && reply.status === 200; tries++) {
      await sleep(200);
      reply = await b.machineToken(client);
    }
    assert.equal(outcome(reply), '429 rate_limited');
    assert.equal(reply.headers['retry-after'], '600');
  });

  test('a node with another master key does not start', async (t) => {
    const { startNode } = await deploy(t);
    await assert.rejects(startNode({ AUTH_MASTER_KEY: newMasterKey() }), /error: AUTH_MASTER_KEY/);
  });
});
