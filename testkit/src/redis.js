import { freePort } from './net.js';
import { findProgram, startProcess } from './process.js';

/** A Redis server on loopback that writes nothing to disk. */
export async function startRedis() {
  const program = findProgram('redis-server', 'valkey-server');
  const port = await freePort();
  const { pid, stop } = await startProcess(program, ['--bind', '127.0.0.1', '--port', String(port), '--save', ''], {
    ready: (output) => output.includes('Ready to accept connections'),
  });
  return {
    url: `redis://127.0.0.1:${port}`,
    /**
     * Suspends Redis while `action` runs: connections stay open and nothing is answered.
     * @template T
     * @param {() => Promise<T>} action
     */
    async whileFrozen(action) {
      process.kill(pid, 'SIGSTOP');
      try {
        return await action();
      } finally {
        process.kill(pid, 'SIGCONT');
      }
    },
    close: () => stop('SIGKILL'),
  };
}
