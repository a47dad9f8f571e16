import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { faults, uniqueEmail, waitFor } from '@auth-platform/testkit';
import { ANY_REQUEST, connect, failureOf, newClient, sdk, useServer } from './support.js';

const server = useServer();

test('an invalid field is named, and the request id leads to the cause', async () => {
  const { management, environment } = connect(server);
  const call = environment.clients.create({ ...newClient(), redirect_uris: ['not a URI'] });
  const error = await failureOf(call, { code: 'invalid_request', status: 400, message: /\/redirect_uris\/0/ });
  assert.equal(error.errors[0].pointer, '/redirect_uris/0');
  assert.equal(error.requestId, server.proxy.requests()[0].upstreamReply.headers['x-request-id']);

  const recorded = await waitFor('the failure to be recorded', () =>
    management.requests.get(error.requestId).catch((cause) => assert.equal(cause.code, 'not_found')),
  );
  assert.equal(recorded.code, 'invalid_request');
});

test("the server's refusals arrive with their codes", async () => {
  const { management, environment } = connect(server);
  const user = await environment.users.create({ email: uniqueEmail() });
  await failureOf(environment.users.create({ email: user.email }), { code: 'already_exists', status: 409 });
  const oversized = { metadata: { text: 'x'.repeat(2 ** 20) } };
  await failureOf(environment.users.update(user.id, oversized), { code: 'payload_too_large' });
  await environment.users.delete(user.id);
  await failureOf(environment.users.get(user.id).withResponse(), { code: 'not_found', requestId: /^req_/ });

  const { secret } = await management.apiKeys.create({ name: 'reader', scopes: ['read'] });
  const reader = connect(server, { apiKey: secret });
  await failureOf(reader.environment.clients.create(newClient()), { code: 'forbidden', status: 403 });
  await failureOf(connect(server, { apiKey: 'wrong' }).management.workspace.get(), { code: 'unauthorized' });
});

test('isManagementError tells by code, also one that this version does not know', async () => {
  server.proxy.inject(ANY_REQUEST, faults.problem(409, 'brand_new'), 1);
  const error = await failureOf(connect(server).management.workspace.get(), { code: 'brand_new' });
  assert.equal(sdk.isManagementError(error), true);
  assert.equal(sdk.isManagementError(error, 'not_found', 'brand_new'), true);
  assert.equal(sdk.isManagementError(error, 'already_exists'), false);
  assert.equal(sdk.isManagementError(Object.assign(new Error(), { code: 'not_found' }), 'not_found'), false);
});

const FOREIGN_REPLIES = {
  'an HTML 502': [faults.badGateway, { status: 502, attempts: 2, outcomeUnknown: true }],
  "a gateway's JSON 404": [faults.respond(404, { code: 'not_found' }), { status: 404, attempts: 1 }],
  'a JSON null': [faults.respond(400, null), { status: 400, attempts: 1 }],
  'a web page with status 200': [faults.respond(200, '<h1>Welcome</h1>'), { status: 200, attempts: 1 }],
  'a redirect': [faults.respond(302, '', { location: '/healthz' }), { status: 302, attempts: 1, message: /baseUrl/ }],
};
for (const [name, [fault, details]] of Object.entries(FOREIGN_REPLIES)) {
  test(`${name} is an unexpected_response`, async () => {
    const { environment } = connect(server, { maxRetries: 1 });
    server.proxy.inject(ANY_REQUEST, fault);
    const expected = { code: 'unexpected_response', requestId: undefined, ...details };
    await failureOf(environment.clients.create(newClient()), expected);
    await failureOf(environment.clients.delete('client_any'), expected);
    assert.equal(server.proxy.requests().length, 2 * details.attempts);
  });
}

test('neither the client nor an error shows the API key or a filter', async () => {
  const { management, environment } = connect(server, { maxRetries: 0 });
  const email = uniqueEmail();
  server.proxy.inject(ANY_REQUEST, faults.dropReply, 1);
  const error = await failureOf(environment.users.list({ email }), { code: 'connection_failed' });
  const printed = inspect([management, error], { depth: Infinity, showHidden: true });
  for (const hidden of [server.apiKey, email, encodeURIComponent(email)]) assert.ok(!printed.includes(hidden));
});
