import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram } from '@auth-platform/testkit';
import { temporaryFolder } from './folder.js';

/** A wall clock that a test can move, for a server started with `env`. It works through libfaketime. */
export async function movableClock() {
  const library = execFileSync(findProgram('faketime'), ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD']);
  const file = join(await temporaryFolder(), 'offset');
  let offsetMinutes = 0;
  await writeFile(file, '+0');
  return {
    env: { LD_PRELOAD: library.toString().trim(), FAKETIME_TIMESTAMP_FILE: file, FAKETIME_DONT_FAKE_MONOTONIC: '1' },
    /**
     * @param {import('./site.js').Server} server restarted, since the library caches the offset
     * @param {number} minutes
     */
    async advance(server, minutes) {
      offsetMinutes += minutes;
      await server.stop();
      await writeFile(file, `+${offsetMinutes}m`);
      await server.start();
    },
  };
}
