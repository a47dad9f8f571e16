import assert from 'node:assert/strict';
import { after, before, beforeEach } from 'node:test';
import { fileURLToPath } from 'node:url';
import { installPacked, startServerBehindProxy } from '@auth-platform/testkit';

export const packed = await installPacked(fileURLToPath(new URL('..', import.meta.url)));
export const sdk = await packed.import('@auth-platform/management');

export const ANY_REQUEST = '';

/** One server behind a fault proxy for a whole test file; each test starts with a clean proxy. */
export function useServer(options) {
  const server = {};
  before(async () => Object.assign(server, await startServerBehindProxy(options)));
  beforeEach(() => server.proxy.reset());
  after(() => server.close?.());
  return server;
}

/** A client with short pauses, its first Environment, and the retries that it announced. */
export function connect(server, options) {
  const retries = [];
  const management = sdk.createManagement({
    baseUrl: server.url,
    apiKey: server.apiKey,
    retryDelayMs: 2,
    onRetry: (event) => retries.push(event),
    ...options,
  });
  return { management, environment: management.environment(server.environmentId), retries };
}

/** A client whose requests go to `fetch` and nowhere else. */
export const withFetch = (fetch, options) =>
  sdk.createManagement({ baseUrl: 'http://127.0.0.1', apiKey: 'test-key', fetch, ...options });

/** The `ManagementError` that `call` fails with, checked against `expected`. */
export async function failureOf(call, expected) {
  await assert.rejects(call, sdk.ManagementError);
  await assert.rejects(call, expected);
  return call.catch((error) => error);
}

/** Clients have no unique field, so only the Idempotency-Key keeps a repeated create from making two. */
export const newClient = (name = crypto.randomUUID()) => ({ name, type: 'confidential' });

/** Read around the proxy and the SDK. */
export async function storedClients(server, namePrefix) {
  const clients = await server.management.listAll(`${server.management.environmentPath}/clients`);
  return clients.filter(({ name }) => name.startsWith(namePrefix));
}

export const sentKeys = (server) => server.proxy.requests().map(({ headers }) => headers['idempotency-key']);
