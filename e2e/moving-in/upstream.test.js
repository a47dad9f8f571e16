import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uniqueEmail } from '@auth-platform/testkit';
import { audit } from '../support/audit.js';
import { follow, heading } from '../support/browser.js';
import { useSite } from '../support/site.js';
import { useUpstream } from './support/upstream.js';

const { server, openPage, beginSignIn, proveAddress, claimsAtApp, signIn, listFor } = await useSite({
  AUTH_OUTBOUND_ALLOW: '127.0.0.1/32',
});
const upstream = await useUpstream(server);

const notice = (page) => page.locator('.banner').innerText();
const linkedSubjects = async (email) => (await listFor(email, 'identities')).map(({ subject }) => subject);

test('an imported user signs in through the provider, has their old sub, and unlinks it', async (t) => {
  const email = uniqueEmail();
  const { management } = server;
  await management.request('POST', `${management.environmentPath}/users/import`, {
    users: [{ email, email_verified: true, subject: 'oidc|acme|1234', roles: ['editor'] }],
  });
  const subject = upstream.addAccount({ email, email_verified: true });

  const page = await openPage(t);
  await beginSignIn(page);
  await audit(page, 'login-with-provider', 'en');
  await upstream.signIn(page, subject);
  const { sub, roles, amr } = await claimsAtApp(page);
  assert.deepEqual({ sub, roles, amr }, { sub: 'oidc|acme|1234', roles: ['editor'], amr: ['fed'] });
  assert.deepEqual(await linkedSubjects(email), [subject]);

  await page.goto(`${server.issuer}/account`);
  assert.equal(await page.locator('#identities .item-name').innerText(), upstream.name);
  await page.locator('#identities summary').click();
  await audit(page, 'account-with-identity', 'en');
  await follow(page, 'Yes, unlink it');
  assert.match(await notice(page), /unlinked/);
  assert.deepEqual(await linkedSubjects(email), []);
});

test('a newcomer signs up through the provider without JavaScript', async (t) => {
  const person = { email: uniqueEmail(), email_verified: true, name: '山田 花' };
  const page = await openPage(t, { javaScriptEnabled: false });
  await beginSignIn(page);
  await upstream.signIn(page, upstream.addAccount(person));
  const { email, email_verified, name } = await claimsAtApp(page);
  assert.deepEqual({ email, email_verified, name }, person);
});

test('an upstream account that claims someone else’s unverified address gets no access to theirs', async (t) => {
  const owner = await signIn(await openPage(t));
  const claimant = upstream.addAccount({ email: owner.email, email_verified: false });

  const page = await openPage(t);
  await beginSignIn(page);
  await upstream.signIn(page, claimant);
  assert.match(await notice(page), /confirm your email address/);
  await audit(page, 'login-needs-proof', 'en');
  const otherTab = await page.context().newPage();
  await otherTab.goto(`${server.issuer}/account`);
  assert.equal(await heading(otherTab), 'Sign in');

  const ownAddress = uniqueEmail();
  await proveAddress(page, ownAddress);
  const { sub, email } = await claimsAtApp(page);
  assert.notEqual(sub, owner.sub);
  assert.equal(email, ownAddress);
  assert.deepEqual(await linkedSubjects(ownAddress), [claimant]);
  assert.deepEqual(await linkedSubjects(owner.email), []);
  assert.equal((await listFor(owner.email, 'sessions')).length, 1);
});
