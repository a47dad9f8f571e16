import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '@auth-platform/testkit';
import { claimsOf, openApp, temporary, userInfoStatus } from './support.js';

const PEOPLE = 200;
const SIGN_INS_AT_ONCE = 20;
const TOKEN_SECONDS = 5;

test(`${PEOPLE} sessions outlive an outage that is longer than their tokens`, async (t) => {
  // One address refreshes for everyone, under the default limits on token requests.
  const limits = 'ip=100000/60,otp_start_ip=100000/60';
  const server = await startServer({ env: { AUTH_RATE_LIMITS: limits } });
  t.after(server.close);
  const app = await openApp(server, { client: { access_token_ttl: TOKEN_SECONDS } });
  const visitors = [];
  while (visitors.length < PEOPLE)
    visitors.push(...(await Promise.all(Array.from({ length: SIGN_INS_AT_ONCE }, app.signIn))));
  const everyone = (check) => Promise.all(visitors.map(check));

  await server.stop('SIGKILL');
  await sleep(TOKEN_SECONDS * 1000);
  await everyone((visitor) => assert.rejects(visitor.token(), temporary('issuer_unreachable')));
  await everyone(async (visitor) => assert.equal((await visitor.session()).user.email, visitor.email));

  await server.start();
  // On a busy machine, tokens as brief as the first could expire before they are checked.
  const clientPath = `${server.management.environmentPath}/clients/${app.client.id}`;
  await server.management.request('PATCH', clientPath, { access_token_ttl: 900 });
  await everyone(async (visitor) => {
    const token = await visitor.token();
    assert.equal(claimsOf(token).sub, (await visitor.session()).user.sub);
    assert.equal(await userInfoStatus(server, token), 200);
  });
});
