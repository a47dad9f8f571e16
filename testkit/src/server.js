import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { startFaultProxy } from './fault-proxy.js';
import { startMailSink } from './mail-sink.js';
import { managementApi } from './management.js';
import { answersOk, freePort } from './net.js';
import { startProcess } from './process.js';

/** Every test comes from one address, so the default windows would throttle a suite. */
const GENEROUS_LIMITS = [
  'ip',
  'otp_start_email',
  'otp_start_ip',
  'otp_start_environment',
  'token_client',
  'token_user',
  'management_key',
  'management_workspace',
]
  .map((rule) => `${rule}=1000000/60`)
  .join(',');

export function serverBinary() {
  const path = process.env.AUTH_PLATFORM_BIN;
  if (!path || !existsSync(path)) {
    throw new Error('set AUTH_PLATFORM_BIN to the absolute path of a built auth-platform binary');
  }
  return resolve(path);
}

/** The caller's environment without its own server settings, which could point at real data. */
export function cleanEnvironment() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('AUTH_')));
}

/**
 * Starts `auth-platform serve` with one Workspace, a temporary data folder and a mail sink.
 * @param {object} [options]
 * @param {Record<string, string>} [options.env] settings to add or replace
 * @param {string} [options.host] the public URL's host; passkeys need `localhost`
 */
export function startServer({ env = {}, host = '127.0.0.1' } = {}) {
  return freePort().then((port) => serve(port, { AUTH_PUBLIC_URL: `http://${host}:${port}`, ...env }));
}

/**
 * As `startServer`, but the public URL, and so the issuer, is a fault proxy.
 * `management` and `directUrl` go around the proxy.
 * @param {{ env?: Record<string, string> }} [options]
 */
export async function startServerBehindProxy({ env = {} } = {}) {
  const port = await freePort();
  const proxy = await startFaultProxy(`http://127.0.0.1:${port}`);
  try {
    const server = await serve(port, { AUTH_PUBLIC_URL: proxy.url, ...env });
    return { ...server, proxy, close: () => proxy.close().then(server.close) };
  } catch (error) {
    await proxy.close();
    throw error;
  }
}

/**
 * @param {number} port
 * @param {{ AUTH_PUBLIC_URL: string } & Record<string, string>} settings
 */
async function serve(port, settings) {
  const binary = serverBinary();
  const directUrl = `http://127.0.0.1:${port}`;
  const dataDir = await mkdtemp(join(tmpdir(), 'auth-platform-'));
  const mail = await startMailSink();
  const env = {
    ...cleanEnvironment(),
    AUTH_LISTEN: `127.0.0.1:${port}`,
    AUTH_DATA_DIR: dataDir,
    AUTH_SMTP_URL: mail.url,
    AUTH_MAIL_FROM: 'sign-in@example.com',
    AUTH_RATE_LIMITS: GENEROUS_LIMITS,
    ...settings,
  };
  /** @type {Awaited<ReturnType<typeof startProcess>> | undefined} */
  let running;

  /** @param {NodeJS.Signals} [signal] */
  const stop = async (signal) => running?.stop(signal);
  async function start() {
    running = await startProcess(binary, ['serve'], { env, ready: () => answersOk(`${directUrl}/readyz`) });
  }
  async function close() {
    await stop('SIGKILL');
    await mail.close();
    await rm(dataDir, { recursive: true, force: true });
  }

  try {
    const args = ['workspace', 'create', '--name', 'Tests', '--json'];
    /** @type {{ workspace_id: string, environment_id: string, issuer: string, api_key: string }} */
    const workspace = JSON.parse((await promisify(execFile)(binary, args, { env })).stdout);
    await start();
    return {
      url: settings.AUTH_PUBLIC_URL,
      directUrl,
      dataDir,
      issuer: workspace.issuer,
      workspaceId: workspace.workspace_id,
      environmentId: workspace.environment_id,
      apiKey: workspace.api_key,
      management: managementApi(directUrl, workspace.api_key, workspace.environment_id),
      mail,
      pid: () => running?.pid,
      logs: () => running?.output() ?? '',
      stop,
      start,
      /** @param {NodeJS.Signals} [signal] */
      restart: (signal) => stop(signal).then(start),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
