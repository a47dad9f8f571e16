import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { command, createDeployment, newMasterKey, onPostgres } from './support/deployment.js';
import { startPostgres } from './support/postgres.js';
import { startRelay } from './support/relay.js';
import { Scope } from './support/scope.js';

const scope = Scope.of({ after });
let deployment, node, postgres;

before(async () => {
  deployment = await createDeployment(scope);
  node = await deployment.startNode();
  postgres = await startPostgres(scope);
});

/** The details of the checks that fail, by name. */
async function failures(settings) {
  const { status, stdout } = await command(['doctor', '--json'], { ...node.settings, ...settings });
  const { ok, checks } = JSON.parse(stdout);
  assert.equal(status, ok ? 0 : 1);
  return Object.fromEntries(checks.filter((check) => !check.ok).map(({ name, detail }) => [name, detail]));
}

async function assertOnlyFailure(settings, name, detail) {
  const found = await failures(settings);
  assert.deepEqual(Object.keys(found), [name]);
  assert.match(found[name], detail);
}

async function closedPortTo(url) {
  const relay = await startRelay(scope, url);
  await relay.stop();
  return relay.url;
}

test('a sound deployment passes every check', async () => {
  const { status, stdout } = await command(['doctor'], node.settings);
  assert.equal(status, 0, stdout);
  assert.deepEqual(stdout.match(/(?<=^ok +)\w+/gm), ['database', 'smtp', 'public_url', 'proxy']);
  assert.deepEqual(deployment.mail.messages, []);
});

test('an empty PostgreSQL database passes, and stays empty', async () => {
  assert.deepEqual(await failures(onPostgres(postgres.url())), {});
  assert.deepEqual(await postgres.query("SELECT 1 FROM pg_tables WHERE schemaname = 'public'"), []);
});

test('a wrong master key, a missing file and an unreachable PostgreSQL are each named', async () => {
  await assertOnlyFailure({ AUTH_MASTER_KEY: newMasterKey() }, 'database', /AUTH_MASTER_KEY/);
  await assertOnlyFailure({ AUTH_DATA_DIR: await scope.folder() }, 'database', /AUTH_DATA_DIR.*no database/);
  await assertOnlyFailure(onPostgres(await closedPortTo(postgres.url())), 'database', /AUTH_DATABASE_URL.*refused/);
});

test('a mail server that is down is named', async () => {
  await assertOnlyFailure({ AUTH_SMTP_URL: await closedPortTo(deployment.mail.url) }, 'smtp', /AUTH_SMTP_URL.*refused/);
});

test('a public URL that leads nowhere, or to a server of another name, is named', async () => {
  await assertOnlyFailure({ AUTH_PUBLIC_URL: await closedPortTo(node.url) }, 'public_url', /Is the server running/);
  await assertOnlyFailure({ AUTH_PUBLIC_URL: node.url }, 'public_url', /goes by http:\/\/localhost/);
});

test('proxy settings that trust everyone, or miss the proxy, are named', async () => {
  await assertOnlyFailure({ AUTH_TRUSTED_PROXIES: '0.0.0.0/0' }, 'proxy', /trusts every address/);
  const behindProxy = { AUTH_PUBLIC_URL: (await closedPortTo(node.url)).replace('http:', 'https:') };
  assert.match((await failures(behindProxy)).proxy, /is required when a proxy ends https/);
  assert.match(
    (await failures({ ...behindProxy, AUTH_TRUSTED_PROXIES: '10.0.0.0/8' })).proxy,
    /does not list loopback/,
  );
});
