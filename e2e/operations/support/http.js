import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

const PATIENCE_MS = 60_000;

/**
 * @typedef {object} Reply
 * @property {number} status
 * @property {http.IncomingHttpHeaders} headers
 * @property {string} text
 * @property {any} body the parsed JSON, or an empty object
 */

/**
 * @typedef {object} Sending
 * @property {string} [method]
 * @property {Record<string, string>} [headers]
 * @property {unknown} [json]
 * @property {Record<string, string>} [form]
 * @property {string} [ca] the authority to trust, which `fetch` cannot be given
 */

/**
 * @param {string} url
 * @param {Sending} [options]
 * @returns {Promise<Reply>}
 */
export async function send(url, { json, form, method = json || form ? 'POST' : 'GET', headers, ca } = {}) {
  const payload = form ? String(new URLSearchParams(form)) : JSON.stringify(json);
  const type = payload && { 'content-type': form ? 'application/x-www-form-urlencoded' : 'application/json' };
  const options = { method, ca, headers: { ...type, ...headers }, signal: AbortSignal.timeout(PATIENCE_MS) };
  /** @type {http.IncomingMessage} */
  const response = await new Promise((resolve, reject) =>
    (url.startsWith('https:') ? https : http).request(url, options, resolve).on('error', reject).end(payload),
  );
  const received = await text(response);
  return {
    status: response.statusCode ?? 0,
    headers: response.headers,
    text: received,
    body: response.headers['content-type']?.includes('json') ? JSON.parse(received) : {},
  };
}

/**
 * The body of a reply that has to be a success.
 * @param {Reply | Promise<Reply>} pending
 */
export async function ok(pending) {
  const reply = await pending;
  if (reply.status >= 300) throw new Error(`expected a success, and got ${reply.status}: ${reply.text}`);
  return reply.body;
}
