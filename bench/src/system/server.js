import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, serverBinary } from '@auth-platform/testkit';
import { startSmtpSink } from '../load/smtp-sink.js';
import { progress } from '../report.js';
import { CORES, scratchFolder } from './machine.js';
import { launch } from './program.js';

/** Out of the load's reach, but every request is still counted. */
const RAISED_LIMITS = [
  'ip',
  'otp_start_email',
  'otp_start_ip',
  'otp_start_environment',
  'passkey_verify_credential',
  'token_client',
  'token_user',
  'management_key',
  'management_workspace',
].map((rule) => `${rule}=100000000/60`);

const DISCOVERY = '/.well-known/openid-configuration';
const RESTARTS = 5;

/** @typedef {Awaited<ReturnType<typeof createServer>>} Server */
/** @typedef {{ workspace_id: string, environment_id: string, issuer: string, api_key: string }} Workspace */

/**
 * `auth-platform serve` with production settings, on the server's core, and its first Workspace.
 * @param {{ settings?: Record<string, string>, workspaceArguments?: string[] }} [options]
 */
export async function createServer({ settings, workspaceArguments = [] } = {}) {
  const folder = scratchFolder();
  const [port, mail] = await Promise.all([freePort(), startSmtpSink()]);
  const url = `http://localhost:${port}`;
  const env = {
    AUTH_LISTEN: `127.0.0.1:${port}`,
    AUTH_PUBLIC_URL: url,
    AUTH_DATA_DIR: join(folder.path, 'data'),
    AUTH_SMTP_URL: mail.url,
    AUTH_MAIL_FROM: 'sign-in@example.com',
    AUTH_RATE_LIMITS: RAISED_LIMITS.join(','),
    AUTH_LOG: 'info',
    ...settings,
  };
  /** @type {import('./program.js').Program} */
  let program;

  /**
   * Starts another command of the binary, on the server's core.
   * @param {string[]} args
   */
  function command(...args) {
    const log = join(folder.path, 'command.log');
    rmSync(log, { force: true });
    return launch([serverBinary(), ...args], { core: CORES.server, log, env });
  }

  /**
   * @param {string[]} args
   * @returns {Promise<Workspace>}
   */
  async function createWorkspace(...args) {
    const creation = await command('workspace', 'create', '--name', 'Bench', '--json', ...args);
    return JSON.parse(await creation.output());
  }

  async function start() {
    program = await launch([serverBinary(), 'serve'], { core: CORES.server, log: join(folder.path, 'serve.log'), env });
    return program.firstAnswer(port, DISCOVERY);
  }

  const workspace = await createWorkspace(...workspaceArguments);
  await start();
  const server = {
    port,
    url,
    mail,
    workspace,
    folder: folder.path,
    databaseFile: join(env.AUTH_DATA_DIR, 'auth.db'),
    program: () => program,
    command,
    createWorkspace,
    start,
    stop: () => program.stop(),

    /** The median time to the first answer, and the memory of the last start a second later. */
    async measureRestart() {
      const times = [];
      for (let round = 0; round < RESTARTS; round++) times.push(await server.stop().then(start));
      await sleep(1000);
      return { restartMs: times.sort((a, b) => a - b)[RESTARTS >> 1], idleMiB: program.residentMiB() };
    },

    async close() {
      await program.stop('SIGKILL');
      mail.close();
      folder.remove();
    },
  };
  progress(`the server's pid is ${server.program().pid}; its log and data are in ${folder.path}`);
  return server;
}
