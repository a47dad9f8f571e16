import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { listen, startServer, uniqueEmail, waitFor } from '@auth-platform/testkit';
import { Webhook, WebhookVerificationError } from 'standardwebhooks';

/** A server with a webhook for `user.created`. Its receiver answers with `receiver.status`. */
async function startWithWebhook(t) {
  const server = await startServer({ env: { AUTH_OUTBOUND_ALLOW: '127.0.0.1/32' } });
  t.after(server.close);
  const receiver = { status: 204, requests: [] };
  const { url, close } = await listen(
    createServer(async (request, response) => {
      const body = await text(request).catch(() => undefined);
      // The sender was killed halfway through.
      if (body === undefined) return;
      receiver.requests.push({ body, headers: request.headers });
      response.writeHead(receiver.status).end();
    }),
  );
  t.after(close);
  const { management } = server;
  const webhooks = `${management.environmentPath}/webhooks`;
  const { id, secret } = await management.request('POST', webhooks, { url, events: ['user.created'] });
  const log = () => management.listAll(`${webhooks}/${id}/deliveries`);
  return { server, receiver, verifier: new Webhook(secret), log };
}

test('standardwebhooks verifies a delivery and its retry, and refuses a changed body', async (t) => {
  const { server, receiver, verifier } = await startWithWebhook(t);
  receiver.status = 500;
  const user = await server.management.createUser({ email: uniqueEmail(), name: '山田 "花" 🌸' });
  await waitFor('a retry', () => receiver.requests.length >= 2);

  const [first, retry] = receiver.requests;
  for (const { body, headers } of [first, retry]) {
    const { type, data } = verifier.verify(body, headers);
    assert.deepEqual({ type, data }, { type: 'user.created', data: user });
  }
  assert.equal(retry.headers['webhook-id'], first.headers['webhook-id']);
  assert.throws(() => verifier.verify(first.body.replace('花', '草'), first.headers), WebhookVerificationError);
});

test('an event survives SIGKILL between its commit and its delivery', async (t) => {
  const { server, receiver, verifier, log } = await startWithWebhook(t);
  // However the kill and the first attempt fall, nothing is delivered before the restart.
  receiver.status = 503;
  const user = await server.management.createUser({ email: uniqueEmail() });
  await server.stop('SIGKILL');
  receiver.status = 204;
  const beforeRestart = receiver.requests.length;
  await server.start();

  const isDelivered = ({ status }) => status === 'delivered';
  const delivery = await waitFor('the delivery', async () => (await log()).find(isDelivered), 60_000);
  const { body, headers } = receiver.requests.slice(beforeRestart).at(-1);
  assert.equal(headers['webhook-id'], delivery.id);
  assert.deepEqual(verifier.verify(body, headers).data, user);
});
