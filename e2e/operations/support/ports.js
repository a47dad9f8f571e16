import { randomInt } from 'node:crypto';
import { createServer } from 'node:http';
import { listen } from '@auth-platform/testkit';

/** @type {Set<number>} */
const handedOut = new Set();

/** A free port below the ephemeral range, so that no other connection takes it while its owner restarts. */
export async function stablePort() {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    try {
      await (await listen(createServer(), port)).close();
      return port;
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EADDRINUSE') throw error;
    }
  }
}
