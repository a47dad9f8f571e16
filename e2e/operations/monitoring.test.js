import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { uniqueEmail, waitFor } from '@auth-platform/testkit';
import { createDeployment, onPostgres } from './support/deployment.js';
import { logged, outcome } from './support/expect.js';
import { ok, send } from './support/http.js';
import { stablePort } from './support/ports.js';
import { startPostgres } from './support/postgres.js';
import { startRelay } from './support/relay.js';
import { Scope } from './support/scope.js';

const scope = Scope.of({ after });
let postgres, deployment, mailPort, node, client, metricsAddress;

before(async () => {
  postgres = await startPostgres(scope);
  deployment = await createDeployment(scope, { ...onPostgres(postgres.url()), AUTH_TRUSTED_PROXIES: '127.0.0.1/32' });
  mailPort = await startRelay(scope, deployment.mail.url);
  metricsAddress = `127.0.0.1:${await stablePort()}`;
  node = await deployment.startNode({ AUTH_METRICS_LISTEN: metricsAddress, AUTH_SMTP_URL: mailPort.url });
  client = await node.createClient('confidential');
});

const scrape = async () => (await send(`http://${metricsAddress}/metrics`)).text;

async function metric(series) {
  const line = (await scrape()).split('\n').find((candidate) => candidate.startsWith(`${series} `));
  return line && Number(line.slice(series.length));
}

test('requests are counted and timed by route, status and code, on their own listener', async () => {
  for (let repeat = 0; repeat < 3; repeat++) await ok(node.machineToken(client));
  await node.refresh(client, 'unknown');
  const requests = (rest) => metric(`auth_requests_total{method="POST",route="/oauth2/token",${rest}}`);
  assert.equal(await requests('status="200",code=""'), 3);
  assert.equal(await requests('status="400",code="invalid_grant"'), 1);
  assert.equal(await metric('auth_request_duration_seconds_count{route="/oauth2/token"}'), 4);
  assert.equal((await node.send('/metrics')).status, 404);
});

test('no id or path that a caller chose becomes a label', async () => {
  await node.send('/chosen-by-the-caller');
  await ok(node.manage('GET', `${node.environment}/clients/${client.id}`));
  assert.doesNotMatch(await scrape(), new RegExp(`chosen-by-the-caller|${client.id}|${node.workspace.environment_id}`));
});

test('replays are counted, and 429s by rule', async () => {
  for (let repeat = 0; repeat < 3; repeat++) await ok(node.keyedWrite('counted'));
  assert.equal(await metric('auth_idempotent_replays_total'), 2);

  const email = uniqueEmail();
  for (let allowed = 0; allowed < 5; allowed++) await ok(node.startCode(client, email));
  assert.equal(outcome(await node.startCode(client, email)), '429 rate_limited');
  assert.equal(await metric('auth_rate_limited_total{rule="otp_start_email"}'), 1);
});

test("the outbox's age grows while the mail server is down, and falls when the mail has gone", async () => {
  await mailPort.stop();
  const email = uniqueEmail();
  await ok(node.startCode(client, email));
  await waitFor('the outbox to age', async () => (await metric('auth_outbox_age_seconds')) >= 1);
  await waitFor('a delay', () => metric('auth_deliveries_total{kind="mail",outcome="delayed"}'));
  await mailPort.start();
  await deployment.mail.next(email);
  await waitFor('an empty outbox', async () => (await metric('auth_outbox_age_seconds')) === 0);
});

test("the log is JSON, is searchable by request id, has the visitor's address, and holds no secret", async () => {
  const tokens = await node.signIn(client, deployment.mail);
  const reply = await node.send('/healthz', { headers: { 'x-forwarded-for': '198.51.100.9, 203.0.113.7' } });
  const id = reply.headers['x-request-id'];
  await logged(node, id);
  const lines = node.logs().split('\n').slice(0, -1).map(JSON.parse);
  const { route, status, ip } = lines.find((line) => line.request_id === id);
  assert.deepEqual({ route, status, ip }, { route: '/healthz', status: 200, ip: '203.0.113.7' });

  const secrets = [client.secret, node.workspace.api_key, deployment.settings.AUTH_MASTER_KEY];
  for (const secret of [...secrets, tokens.access_token, tokens.refresh_token])
    assert.ok(!node.logs().includes(secret));
});

test('metrics are still served with the database down, and say so', async () => {
  assert.equal(await metric('auth_storage_up'), 1);
  await postgres.crash();
  assert.equal(await metric('auth_storage_up'), 0);
});
