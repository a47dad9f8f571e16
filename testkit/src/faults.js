import { STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {import('./fault-proxy.js').Fault} Fault */

/** The server never sees the request. @type {Fault} */
export const dropRequest = async () => undefined;

/** The server acts, and the caller hears nothing. @type {Fault} */
export const dropReply = (forward) => forward().then(() => undefined);

/** The server acts, and the connection breaks in the middle of the body. @type {Fault} */
export async function truncateReply(forward) {
  const reply = await forward();
  return { ...reply, cutAfterBytes: Math.floor(reply.body.length / 2) };
}

/** The server acts, and the connection stays silent until the caller gives up. @type {Fault} */
export const hang = (forward) => forward().then(() => new Promise(() => {}));

/**
 * @param {number} milliseconds
 * @returns {Fault}
 */
export const delayReply = (milliseconds) => async (forward) => sleep(milliseconds, await forward());

/**
 * Answers in the server's place.
 * @param {number} status
 * @param {string | object} body HTML if a string, else JSON
 * @param {Record<string, string>} [headers]
 * @returns {Fault}
 */
export function respond(status, body, headers) {
  const [type, text] = typeof body === 'string' ? ['text/html', body] : ['application/json', JSON.stringify(body)];
  return async () => ({ status, headers: { 'content-type': type, ...headers }, body: text });
}

/**
 * Answers with Problem Details, as the server would.
 * @param {number} status
 * @param {string} code
 * @param {number} [retryAfterSeconds]
 */
export function problem(status, code, retryAfterSeconds) {
  const requestId = 'req_injected';
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, code, request_id: requestId };
  return respond(
    status,
    { ...body, retry_after_seconds: status === 429 ? retryAfterSeconds : undefined },
    {
      'content-type': 'application/problem+json',
      'x-request-id': requestId,
      ...(retryAfterSeconds === undefined ? {} : { 'retry-after': String(retryAfterSeconds) }),
    },
  );
}

/** @param {number} retryAfterSeconds */
export const rateLimited = (retryAfterSeconds) => problem(429, 'rate_limited', retryAfterSeconds);

export const unavailable = problem(503, 'service_unavailable');

export const badGateway = respond(502, '<h1>502 Bad Gateway</h1>');

/**
 * Holds a reply until the test lets it go, to order a race without sleeping.
 * @param {Fault} [inner] makes the held reply; the server by default
 */
export function gate(inner = (forward) => forward()) {
  let release = () => {};
  let arrive = () => {};
  const released = new Promise((resolve) => (release = () => resolve(undefined)));
  const reached = new Promise((resolve) => (arrive = () => resolve(undefined)));
  /** @type {Fault} */
  async function fault(forward, request) {
    const reply = await inner(forward, request);
    arrive();
    await released;
    return reply;
  }
  return { fault, reached, release };
}
