import assert from 'node:assert/strict';
import { waitFor } from '@auth-platform/testkit';

/**
 * As in `400 invalid_grant`, or `200`.
 * @param {import('./http.js').Reply} reply
 */
export const outcome = ({ status, body }) => `${status} ${body.error ?? body.code ?? ''}`.trim();

/**
 * @param {import('./api.js').Api} node
 * @param {200 | 503} status
 */
export const readiness = (node, status) =>
  waitFor(`/readyz to answer ${status}`, async () => (await node.send('/readyz')).status === status);

/**
 * @param {import('./deployment.js').Node} node
 * @param {string} text
 */
export const logged = (node, text) => waitFor(`"${text}" in the log`, () => node.logs().includes(text));

/**
 * @param {Promise<{ status: number, stderr: string }>} running a command
 * @param {RegExp} message
 */
export async function assertRefused(running, message) {
  const { status, stderr } = await running;
  assert.notEqual(status, 0);
  assert.match(stderr, message);
}
