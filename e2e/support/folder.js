import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder that lasts until the test file ends. */
export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'auth-platform-e2e-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
