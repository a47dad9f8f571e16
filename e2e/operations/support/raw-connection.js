import { once } from 'node:events';
import { connect } from 'node:net';

/**
 * A connection on which a test writes HTTP by hand, at its own pace.
 * @param {{ port: number }} node
 */
export async function openConnection({ port }) {
  const socket = connect(port, '127.0.0.1').setEncoding('utf8');
  await once(socket, 'connect');
  let received = '';
  // A reset is one of the ways in which the server may hang up.
  socket.on('data', (text) => (received += text)).on('error', () => {});
  /** Everything that the server sent before it hung up. @type {Promise<string>} */
  const ended = new Promise((resolve) => socket.on('close', () => resolve(received)));
  return { socket, ended, received: () => received };
}

/**
 * @param {string} line as in `GET /healthz`
 * @param {Record<string, string | number>} [headers]
 */
export function head(line, headers) {
  const fields = Object.entries({ host: 'localhost', connection: 'close', ...headers });
  return `${line} HTTP/1.1\r\n${fields.map(([name, value]) => `${name}: ${value}\r\n`).join('')}\r\n`;
}

/**
 * The head of a request that creates a user.
 * @param {import('./api.js').Api} api
 * @param {number} bodyLength
 * @param {Record<string, string>} [headers]
 */
export const createUserHead = (api, bodyLength, headers) =>
  head(`POST /management/v1${api.environment}/users`, {
    authorization: `Bearer ${api.workspace.api_key}`,
    'content-type': 'application/json',
    'content-length': bodyLength,
    ...headers,
  });
