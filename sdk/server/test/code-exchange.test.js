import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { faults } from '@auth-platform/testkit';
import { claimsOf, openApp, TOKEN_ENDPOINT, userInfoStatus, useServer } from './support.js';

describe('the code exchange', () => {
  const server = useServer();
  const codesSent = () =>
    server.proxy.requests(TOKEN_ENDPOINT).map(({ body }) => new URLSearchParams(body).get('code'));

  const unknownOutcomes = {
    'a dropped reply': faults.dropReply,
    'a dropped request': faults.dropRequest,
    'half a reply': faults.truncateReply,
    'a timeout': faults.hang,
    'a 503': faults.unavailable,
    "a proxy's 502": faults.badGateway,
  };
  for (const [name, fault] of Object.entries(unknownOutcomes)) {
    test(`is not repeated after ${name}: a new flow signs the person in`, async () => {
      const app = await openApp(server, { timeoutMs: 2000 });
      const visitor = app.visitor();
      server.proxy.inject(TOKEN_ENDPOINT, fault, 1);

      assert.equal((await visitor.signIn('/orders')).url, `${app.baseUrl}/orders`);
      const [first, second, ...more] = codesSent();
      assert.notEqual(first, second);
      assert.deepEqual(more, []);
      assert.equal(await userInfoStatus(server, await visitor.token()), 200);
    });
  }

  test('gives up after three flows, and a reload sends no code again', async () => {
    const visitor = (await openApp(server)).visitor();
    server.proxy.inject(TOKEN_ENDPOINT, faults.dropReply);
    const page = await visitor.signIn();
    assert.equal(page.status, 503);
    assert.match(page.body, /Try again/);

    assert.equal((await visitor.agent.navigate(page.url)).status, 400);
    assert.equal(codesSent().length, 3);
    assert.equal(new Set(codesSent()).size, 3);
    assert.equal(await visitor.session(), null);
  });

  test('is not repeated by another process that gets the reloaded callback', async () => {
    const app = await openApp(server);
    const visitor = app.visitor();
    const callback = await visitor.reachCallback();
    server.proxy.inject(TOKEN_ENDPOINT, faults.dropReply, 1);
    await visitor.agent.request(callback);

    const response = await app.sibling().handler(visitor.agent.buildRequest(callback));
    assert.match(response.headers.get('location'), /\/oauth2\/authorize\?/);
    assert.equal(codesSent().length, 1);
  });

  test('happens once for a doubled callback and for the Back button', async () => {
    const app = await openApp(server);
    const visitor = app.visitor();
    const callback = await visitor.reachCallback('/orders');
    const pages = await Promise.all([visitor.agent.request(callback), visitor.agent.request(callback)]);
    pages.push(await visitor.agent.request(callback));

    for (const page of pages) assert.equal(page.location, `${app.baseUrl}/orders`);
    assert.equal(codesSent().length, 1);
    assert.equal(await userInfoStatus(server, await visitor.token()), 200);
  });

  test('is repeated after a brief 429, which left the code unused', async () => {
    const app = await openApp(server);
    server.proxy.inject(TOKEN_ENDPOINT, faults.rateLimited(1), 1);
    await app.signIn();
    const [first, ...later] = codesSent();
    assert.deepEqual(later, [first]);
  });

  test('passes a long Retry-After on to the person', async () => {
    const visitor = (await openApp(server)).visitor();
    server.proxy.inject(TOKEN_ENDPOINT, faults.rateLimited(60));
    const page = await visitor.signIn();
    assert.deepEqual([page.status, page.headers.get('retry-after'), codesSent().length], [503, '60', 1]);
  });

  test('reports a wrong secret with the request id, and does not retry', async () => {
    const app = await openApp(server, { clientSecret: 'not the secret' });
    const page = await app.visitor().signIn();

    const [error] = app.errors;
    assert.deepEqual([page.status, error.code, codesSent().length], [502, 'invalid_client', 1]);
    assert.match(error.requestId, /^req_/);
    assert.ok(page.body.includes(error.requestId));
  });

  test("refuses an ID token made for another flow, and keeps it out of the app's logs", async () => {
    const app = await openApp(server);
    await app.signIn();
    const earlierReply = JSON.parse(server.proxy.requests(TOKEN_ENDPOINT)[0].upstreamReply.body);
    server.proxy.inject(TOKEN_ENDPOINT, faults.respond(200, earlierReply));

    const visitor = app.visitor();
    assert.equal((await visitor.signIn()).status, 502);
    assert.equal(await visitor.session(), null);
    const logged = inspect(app.errors, { depth: null });
    assert.match(logged, /nonce/);
    assert.ok(!logged.includes(earlierReply.id_token) && !logged.includes(claimsOf(earlierReply.id_token).email));
  });

  test('cannot begin while discovery fails, and begins once it works', async () => {
    const app = await openApp(server);
    const visitor = app.visitor();
    const page = await server.proxy.whileRefusing(() => visitor.agent.request(visitor.loginUrl()));
    assert.equal(page.status, 503);
    assert.equal((await visitor.signIn()).body, 'app page');
  });

  test("does not begin with another issuer's discovery document", async () => {
    const app = await openApp(server, { issuer: server.directUrl });
    const visitor = app.visitor();
    assert.equal((await visitor.agent.request(visitor.loginUrl())).status, 502);
    assert.match(app.errors[0].message, /"issuer"/);
  });
});
