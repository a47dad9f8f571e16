import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { listen, uniqueEmail } from '@auth-platform/testkit';
import { calculatePKCECodeChallenge, randomPKCECodeVerifier } from 'openid-client';
import { useSite } from '../support/site.js';

const { server, openPage, proveAddress } = await useSite({ AUTH_RATE_LIMITS: 'otp_start_email=1/600' });

async function emptySite() {
  const site = await listen(createServer((_, response) => response.setHeader('content-type', 'text/html').end()));
  after(site.close);
  return site.url;
}
const [ownOrigin, otherOrigin] = [await emptySite(), await emptySite()];
const redirect_uri = `${ownOrigin}/callback`;
const { id: client_id } = await server.management.createClient({
  type: 'public',
  redirect_uris: [redirect_uri],
  allowed_origins: [ownOrigin],
  direct_auth: true,
});
const code_verifier = randomPKCECodeVerifier();
const code_challenge = await calculatePKCECodeChallenge(code_verifier);

/** What a script on the page can read of the answer; 'blocked' when the browser withholds it. */
function fetchFrom(page, path, init) {
  async function read([url, init]) {
    const response = await fetch(url, init).catch(() => undefined);
    if (!response) return 'blocked';
    const text = await response.text();
    return { status: response.status, headers: Object.fromEntries(response.headers), body: text && JSON.parse(text) };
  }
  return page.evaluate(read, [server.issuer + path, init]);
}

const post = (type, body) => ({ method: 'POST', headers: { 'content-type': type }, body });
const form = (fields) => post('application/x-www-form-urlencoded', `${new URLSearchParams({ client_id, ...fields })}`);
const otpStart = (email) => post('application/json', JSON.stringify({ client_id, code_challenge, email }));

test('a page exchanges its code, calls UserInfo, refreshes and revokes, and can read each refusal', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  const request = { client_id, redirect_uri, response_type: 'code', scope: 'openid email', code_challenge };
  await page.goto(`${server.issuer}/oauth2/authorize?${new URLSearchParams(request)}&code_challenge_method=S256`);
  await proveAddress(page, email);
  const callback = new URL(page.url());
  assert.equal(callback.origin, ownOrigin);

  const exchange = { grant_type: 'authorization_code', code: callback.searchParams.get('code') };
  const tokens = await fetchFrom(page, '/oauth2/token', form({ ...exchange, redirect_uri, code_verifier }));
  assert.equal(tokens.status, 200);
  const bearer = { headers: { authorization: `Bearer ${tokens.body.access_token}` } };
  assert.equal((await fetchFrom(page, '/oauth2/userinfo', bearer)).body.email, email);

  const refresh = (refresh_token) =>
    fetchFrom(page, '/oauth2/token', form({ grant_type: 'refresh_token', refresh_token }));
  const refreshed = await refresh(tokens.body.refresh_token);
  assert.equal(refreshed.status, 200);
  assert.equal((await fetchFrom(page, '/oauth2/revoke', form({ token: refreshed.body.refresh_token }))).status, 200);

  const refused = await refresh(refreshed.body.refresh_token);
  assert.equal(refused.body.error, 'invalid_grant');
  assert.match(refused.headers['x-request-id'], /^req_/);
  assert.match((await fetchFrom(page, '/oauth2/userinfo', bearer)).headers['www-authenticate'], /invalid_token/);
});

test('a page can read Retry-After and the request id of a 429', async (t) => {
  const page = await openPage(t);
  await page.goto(ownOrigin);
  const start = otpStart(uniqueEmail());
  assert.equal((await fetchFrom(page, '/auth/v1/otp/start', start)).status, 200);
  const { status, headers, body } = await fetchFrom(page, '/auth/v1/otp/start', start);
  assert.deepEqual([status, headers['retry-after'], headers['x-request-id']], [429, '600', body.request_id]);
});

test('an unlisted origin can read discovery and the keys, and nothing else', async (t) => {
  const page = await openPage(t);
  await page.goto(otherOrigin);
  assert.equal((await fetchFrom(page, '/.well-known/openid-configuration')).body.issuer, server.issuer);
  assert.ok((await fetchFrom(page, '/.well-known/jwks.json')).body.keys.length > 0);

  const refresh = form({ grant_type: 'refresh_token', refresh_token: 'unknown' });
  assert.equal(await fetchFrom(page, '/oauth2/token', refresh), 'blocked');
  assert.equal(await fetchFrom(page, '/oauth2/userinfo', { headers: { authorization: 'Bearer unknown' } }), 'blocked');
  assert.equal(await fetchFrom(page, '/auth/v1/otp/start', otpStart(uniqueEmail())), 'blocked');
});

test('not even a listed origin can read the Management API', async (t) => {
  const page = await openPage(t);
  await page.goto(ownOrigin);
  const init = { headers: { authorization: `Bearer ${server.apiKey}` } };
  assert.equal(await fetchFrom(page, '/management/v1/workspace', init), 'blocked');
});
