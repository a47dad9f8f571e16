import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'node-html-parser';
import { managementApi } from './management.js';
import { answersOk, freePort, waitFor } from './net.js';
import { startProcess } from './process.js';
import { cleanEnvironment, serverBinary } from './server.js';

/** Starts `auth-platform dev` on a free port, with a temporary data folder. */
export async function startDevServer() {
  const binary = serverBinary();
  const port = await freePort();
  const url = `http://localhost:${port}`;
  const dataDir = await mkdtemp(join(tmpdir(), 'auth-platform-dev-'));
  const running = await startProcess(binary, ['dev'], {
    env: { ...cleanEnvironment(), AUTH_LISTEN: `127.0.0.1:${port}`, AUTH_PUBLIC_URL: url, AUTH_DATA_DIR: dataDir },
    ready: () => answersOk(`${url}/readyz`),
  });
  const settings = /** @type {{ issuer: string, environment_id: string, api_key: string }} */ (
    await (await fetch(`${url}/dev/settings.json`)).json()
  );

  /** The inbox lists the newest mail first. */
  async function newestCode() {
    const inbox = parse(await (await fetch(`${url}/dev/inbox`)).text());
    return /\b\d{8}\b/.exec(inbox.querySelector('body')?.structuredText ?? '')?.[0];
  }

  return {
    url,
    issuer: settings.issuer,
    environmentId: settings.environment_id,
    apiKey: settings.api_key,
    management: managementApi(url, settings.api_key, settings.environment_id),
    output: running.output,
    /**
     * Runs `requestCode` and returns the code that then arrives in the inbox.
     * @param {() => Promise<unknown>} requestCode
     */
    async codeAfter(requestCode) {
      const earlier = await newestCode();
      await requestCode();
      return waitFor('a code in the inbox', async () => {
        const code = await newestCode();
        return code === earlier ? undefined : code;
      });
    },
    async close() {
      await running.stop('SIGKILL');
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
