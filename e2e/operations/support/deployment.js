import { randomBytes } from 'node:crypto';
import { managementApi, serverBinary, startMailSink, startProcess } from '@auth-platform/testkit';
import { Api } from './api.js';
import { stablePort } from './ports.js';
import { run } from './programs.js';

/** All requests come from one address. The rules for one email address and one challenge keep their defaults. */
export const ROOMY_LIMITS = 'ip otp_start_ip otp_start_environment token_user management_key management_workspace'
  .split(' ')
  .map((rule) => `${rule}=1000000/60`)
  .join(',');

/** @typedef {Record<string, string | undefined>} Settings */

export const newMasterKey = () => randomBytes(32).toString('base64');

/** @param {string} databaseUrl */
export const onPostgres = (databaseUrl) => ({ AUTH_DATABASE_URL: databaseUrl, AUTH_MASTER_KEY: newMasterKey() });

/**
 * Runs a command to its end. It sees `settings` alone, never the caller's own, which could name real data.
 * @param {string[]} args
 * @param {Settings} [settings]
 * @returns {Promise<{ status: number, stdout: string, stderr: string }>}
 */
export async function command(args, settings = {}) {
  try {
    return { status: 0, ...(await run(serverBinary(), args, { env: settings, timeout: 60_000 })) };
  } catch (error) {
    const { code, stdout, stderr } = /** @type {any} */ (error);
    if (typeof code !== 'number') throw error;
    return { status: code, stdout, stderr };
  }
}

/**
 * The `--json` result of a command that has to succeed.
 * @param {string[]} args
 * @param {Settings} settings
 */
export async function commandResult(args, settings) {
  const { status, stdout, stderr } = await command([...args, '--json'], settings);
  if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** One `serve` process, which keeps its address over restarts. */
export class Node extends Api {
  /** @type {Awaited<ReturnType<typeof startProcess>> | undefined} */
  #running;

  /**
   * @param {number} port
   * @param {import('./api.js').Workspace} workspace
   * @param {Settings} settings
   * @param {string} [ca]
   */
  constructor(port, workspace, settings, ca) {
    super(`${ca ? 'https' : 'http'}://127.0.0.1:${port}`, workspace, ca);
    this.port = port;
    this.settings = { ...settings, AUTH_LISTEN: `127.0.0.1:${port}` };
  }

  /** @param {string[]} [launcher] a program, with its arguments, that runs the server */
  async start(launcher = []) {
    const [program, ...args] = [...launcher, serverBinary(), 'serve'];
    const ready = (/** @type {string} */ output) => output.includes('"message":"listening"');
    this.#running = await startProcess(program, args, { env: this.settings, ready, timeoutMs: 60_000 });
  }

  /** @param {NodeJS.Signals} [signal] */
  async stop(signal) {
    await this.#running?.stop(signal);
  }

  get pid() {
    if (!this.#running) throw new Error('the node was never started');
    return this.#running.pid;
  }

  logs() {
    return this.#running?.output() ?? '';
  }

  /** @param {string} path */
  listAll(path) {
    return managementApi(this.url, this.workspace.api_key, this.workspace.environment_id).listAll(path);
  }
}

/**
 * A database with one Workspace, and a mail sink. The first node listens at the default public URL.
 * @param {import('./scope.js').Scope} scope
 * @param {Settings} [overrides]
 */
export async function createDeployment(scope, overrides = {}) {
  const mail = await startMailSink();
  scope.defer(mail.close);
  const publicPort = await stablePort();
  const unusedPorts = [publicPort];
  /** @type {Settings} */
  const settings = {
    AUTH_PUBLIC_URL: `${overrides.AUTH_TLS_CERT ? 'https' : 'http'}://localhost:${publicPort}`,
    AUTH_DATA_DIR: await scope.folder(),
    AUTH_SMTP_URL: mail.url,
    AUTH_MAIL_FROM: 'sign-in@example.com',
    AUTH_RATE_LIMITS: ROOMY_LIMITS,
    ...overrides,
  };
  /** @type {import('./api.js').Workspace} */
  const workspace = await commandResult(['workspace', 'create', '--name', 'Tests'], settings);

  /**
   * @param {Settings} [own] settings of this node alone
   * @param {{ port?: number, ca?: string, launcher?: string[] }} [options]
   */
  async function startNode(own, { port = unusedPorts.pop(), ca, launcher } = {}) {
    const node = new Node(port ?? (await stablePort()), workspace, { ...settings, ...own }, ca);
    await node.start(launcher);
    scope.defer(() => node.stop('SIGKILL'));
    return node;
  }
  return { mail, settings, workspace, startNode };
}
