import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { stablePort } from './ports.js';

/**
 * Stands before one of the test's own servers, so that the way to it can be closed or made silent.
 * @param {import('./scope.js').Scope} scope
 * @param {string} targetUrl on loopback
 */
export async function startRelay(scope, targetUrl) {
  const url = new URL(targetUrl);
  const [targetPort, port] = [Number(url.port), await stablePort()];
  url.port = String(port);
  /** @type {Set<import('node:net').Socket>} */
  const sockets = new Set();
  let silent = false;

  /** @param {import('node:net').Socket} socket */
  function track(socket) {
    sockets.add(socket);
    // Peers are killed on purpose, and the close that follows ends the other half.
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  }
  const server = createServer({ noDelay: true }, (near) => {
    track(near);
    if (silent) return;
    const far = track(connect({ host: '127.0.0.1', port: targetPort, noDelay: true }));
    near.on('close', () => far.destroy()).pipe(far);
    far.on('close', () => near.destroy()).pipe(near);
  });

  async function start() {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  }
  async function stop() {
    const closed = new Promise((resolve) => server.close(resolve));
    sockets.forEach((socket) => socket.destroy());
    await closed;
  }
  await start();
  scope.defer(stop);
  return {
    url: url.href,
    start,
    stop,
    /** New connections are accepted and never answered. */
    fallSilent: () => void (silent = true),
    connections: () => sockets.size,
  };
}
