import { Agent, createServer, request as httpRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen } from './net.js';

/** @typedef {{ status: number, headers: import('node:http').OutgoingHttpHeaders, body: Buffer | string }} Reply */

/**
 * @typedef {object} SeenRequest
 * @property {string} method
 * @property {string} path without the query
 * @property {string} url path and query
 * @property {import('node:http').IncomingHttpHeaders} headers
 * @property {string} body
 * @property {Reply} [upstreamReply] what the server answered, delivered or not
 */

/**
 * Decides one request's fate: the reply to send, or nothing to cut the connection.
 * @typedef {(forward: () => Promise<Reply>, request: SeenRequest) => Promise<(Reply & { cutAfterBytes?: number }) | undefined>} Fault
 */

/** @typedef {string | ((request: SeenRequest) => boolean)} Matcher a string is the end of a path */

/**
 * @param {Matcher} matcher
 * @param {SeenRequest} request
 */
const matches = (matcher, request) => (typeof matcher === 'string' ? request.path.endsWith(matcher) : matcher(request));

/**
 * A loopback reverse proxy that records requests and applies faults to chosen ones.
 * @param {string} targetUrl
 */
export async function startFaultProxy(targetUrl) {
  const { hostname, port } = new URL(targetUrl);
  const agent = new Agent({ keepAlive: true });
  /** @type {SeenRequest[]} */
  let seen = [];
  /** @type {{ matcher: Matcher, fault: Fault, remaining: number }[]} */
  let rules = [];

  /**
   * @param {SeenRequest} request
   * @param {Buffer} body
   * @returns {Promise<Reply>}
   */
  async function forward(request, body) {
    const { method, url: path, headers } = request;
    /** @type {import('node:http').IncomingMessage} */
    const upstream = await new Promise((resolve, reject) => {
      httpRequest({ hostname, port, agent, method, path, headers }, resolve).on('error', reject).end(body);
    });
    request.upstreamReply = {
      status: upstream.statusCode ?? 502,
      headers: upstream.headers,
      body: await buffer(upstream),
    };
    return request.upstreamReply;
  }

  /**
   * @param {import('node:http').IncomingMessage} incoming
   * @param {import('node:http').ServerResponse} outgoing
   */
  async function relay(incoming, outgoing) {
    const { method = 'GET', url = '/', headers } = incoming;
    const body = await buffer(incoming);
    const request = { method, url, path: url.split('?')[0], headers, body: body.toString() };
    seen.push(request);
    const rule = rules.find(({ matcher, remaining }) => remaining > 0 && matches(matcher, request));
    if (rule) rule.remaining--;
    /** @type {Fault} */
    const fault = rule?.fault ?? ((passOn) => passOn());
    const reply = await fault(() => forward(request, body), request);
    if (!reply) return void outgoing.destroy();
    outgoing.writeHead(reply.status, reply.headers);
    if (reply.cutAfterBytes === undefined) outgoing.end(reply.body);
    else outgoing.write(reply.body.slice(0, reply.cutAfterBytes), () => outgoing.destroy());
  }

  // A server that is down shows to the caller as a cut connection.
  const server = createServer((incoming, outgoing) => relay(incoming, outgoing).catch(() => outgoing.destroy()));
  const listening = await listen(server);

  return {
    url: listening.url,
    /**
     * Applies `fault` to the next `times` matching requests. The oldest rule that matches wins.
     * @param {Matcher} matcher
     * @param {Fault} fault
     */
    inject(matcher, fault, times = Infinity) {
      rules.push({ matcher, fault, remaining: times });
    },
    /** @param {Matcher} [matcher] */
    requests: (matcher = '') => seen.filter((request) => matches(matcher, request)),
    /** Forgets all faults and recorded requests. */
    reset() {
      rules = [];
      seen = [];
    },
    /**
     * Closes the port while `action` runs, so that connections are refused.
     * @template T
     * @param {() => Promise<T>} action
     */
    async whileRefusing(action) {
      await listening.close();
      try {
        return await action();
      } finally {
        await listen(server, listening.port);
      }
    },
    async close() {
      await listening.close();
      agent.destroy();
    },
  };
}
