import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { uniqueEmail, UserAgent, waitFor } from '@auth-platform/testkit';
import { authorizePath, CALLBACK } from './support/api.js';
import { createDeployment, onPostgres } from './support/deployment.js';
import { outcome, readiness } from './support/expect.js';
import { ok } from './support/http.js';
import { startPostgres } from './support/postgres.js';
import { Scope } from './support/scope.js';

/** After this long a node no longer trusts its cache. */
const CACHE_LIFE_MS = 1000;

/** As after a failover: connections drop, and new ones reach a server that takes no writes. */
const setReadOnly = (value) => async (postgres) => {
  await postgres.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
  await postgres.stop();
  await postgres.start();
};

/** Filling a real volume needs root, so every write raises the error that PostgreSQL then gives. */
const REFUSE_WRITES = `
  CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
  DO $$ DECLARE name text; BEGIN FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
    EXECUTE format('CREATE TRIGGER no_space BEFORE INSERT OR UPDATE ON %I EXECUTE FUNCTION no_space()', name);
  END LOOP; END $$`;

const FAULTS = {
  down: { begin: (postgres) => postgres.crash(), end: (postgres) => postgres.start() },
  hung: { begin: (postgres) => postgres.pause(), end: (postgres) => postgres.resume() },
  'read-only': { begin: setReadOnly('on'), end: setReadOnly('off'), readsWork: true },
  full: {
    begin: (postgres) => postgres.query(REFUSE_WRITES),
    end: (postgres) => postgres.query('DROP FUNCTION no_space CASCADE'),
    readsWork: true,
  },
};

const FORMS = {
  problem(reply) {
    assert.equal(reply.headers['content-type'], 'application/problem+json');
    assert.equal(reply.body.code, 'service_unavailable');
    assert.equal(reply.body.request_id, reply.headers['x-request-id']);
  },
  oauth: (reply) => assert.equal(reply.body.error, 'temporarily_unavailable'),
  page(reply) {
    assert.match(reply.headers['content-type'], /^text\/html/);
    assert.ok(reply.text.includes(reply.headers['x-request-id']));
  },
};

/** Leaves a person at each step of signing in, and returns the requests that would come next. */
async function prepareRequests(node, mail) {
  const [app, backEnd] = [
    await node.createClient('public', { redirect_uris: [CALLBACK] }),
    await node.createClient('confidential'),
  ];
  const begin = async (email) => [(await ok(node.startCode(app, email))).challenge_id, await mail.nextCode(email)];
  const [tokens, challenge] = [await node.signIn(app, mail), await begin(uniqueEmail())];
  const { authorization_code } = await ok(node.verifyCode(app, ...(await begin(uniqueEmail()))));
  const agent = new UserAgent();
  const emailPage = await agent.navigate(node.workspace.issuer + authorizePath(app));
  const submitEmail = async () => {
    const { status, headers, body } = await agent.submit(emailPage, { email: uniqueEmail() });
    return { status, headers: Object.fromEntries(headers), text: body, body: {} };
  };
  const introspection = { form: { token: tokens.access_token } };
  return {
    writes: [
      ['keyed write', 'problem', () => node.keyedWrite('retried')],
      ['code start', 'problem', () => node.startCode(app, uniqueEmail())],
      ['code check', 'problem', () => node.verifyCode(app, ...challenge)],
      ['exchange', 'oauth', () => node.exchange(app, authorization_code)],
      ['refresh', 'oauth', () => node.refresh(app, tokens.refresh_token)],
      ['email form', 'page', submitEmail],
    ],
    reads: [
      ['list', 'problem', () => node.manage('GET', `${node.environment}/users`)],
      [
        'me',
        'problem',
        () => node.send('/auth/v1/me', { headers: { authorization: `Bearer ${tokens.access_token}` } }),
      ],
      ['client credentials', 'oauth', () => node.machineToken(backEnd)],
      ['UserInfo', 'oauth', () => node.userInfo(tokens.access_token)],
      ['introspection', 'oauth', () => node.asClient(backEnd, '/oauth2/introspect', introspection)],
      ['authorize', 'oauth', () => node.send(authorizePath(app))],
      ['authorize in a browser', 'page', () => node.send(authorizePath(app), { headers: { accept: 'text/html' } })],
    ],
  };
}

async function assertUnavailable([name, form, request]) {
  const reply = await request();
  assert.equal(reply.status, 503, `${name}: ${outcome(reply)}`);
  assert.match(reply.headers['retry-after'], /^\d+$/, name);
  FORMS[form](reply);
}

/** A pooled connection that died in the fault may cost one more 503. */
async function assertWorks([name, , request]) {
  const reply = await waitFor(name, () => request().then((answer) => answer.status !== 503 && answer));
  assert.ok(reply.status < 400, `${name}: ${outcome(reply)}`);
}

describe('PostgreSQL in trouble', { concurrency: 2 }, () => {
  for (const [name, { begin, end, readsWork }] of Object.entries(FAULTS)) {
    test(`${name}: each surface answers 503 in its own form, and the same requests work afterwards`, async (t) => {
      const scope = Scope.of(t);
      const postgres = await startPostgres(scope);
      const { mail, startNode } = await createDeployment(scope, onPostgres(postgres.url()));
      const node = await startNode();
      const { writes, reads } = await prepareRequests(node, mail);

      await begin(postgres);
      await sleep(CACHE_LIFE_MS);
      await Promise.all([
        readiness(node, 503),
        ...writes.map(assertUnavailable),
        ...reads.map(readsWork ? assertWorks : assertUnavailable),
        ...['/healthz', '/.well-known/jwks.json', '/.well-known/openid-configuration'].map((path) =>
          ok(node.send(path)),
        ),
      ]);

      await end(postgres);
      await readiness(node, 200);
      await Promise.all([...writes, ...reads].map(assertWorks));
    });
  }
});

for (const [kind, lock] of Object.entries({ row: 'SELECT FROM grants FOR UPDATE', table: 'LOCK TABLE grants' })) {
  test(`a write that timed out behind a ${kind} lock stops waiting, and its retry works`, async (t) => {
    const scope = Scope.of(t);
    const postgres = await startPostgres(scope);
    const { mail, startNode } = await createDeployment(scope, onPostgres(postgres.url()));
    const { writes } = await prepareRequests(await startNode(), mail);
    const onGrants = writes.filter(([name]) => name === 'exchange' || name === 'refresh');
    const waitingFor = (event) => postgres.query(`SELECT pid FROM pg_stat_activity WHERE wait_event_type = '${event}'`);

    const released = assert.rejects(postgres.query(`BEGIN; ${lock}; SELECT pg_sleep(100)`));
    const holder = await waitFor('the lock', async () => (await waitingFor('Timeout'))[0]);
    await Promise.all(onGrants.map(assertUnavailable));
    await waitFor('the statements to end', async () => (await waitingFor('Lock')).length === 0);
    await postgres.query(`SELECT pg_cancel_backend(${holder.pid})`);
    await released;
    await Promise.all(onGrants.map(assertWorks));
  });
}
