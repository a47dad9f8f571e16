import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findProgram, freePort } from '@auth-platform/testkit';
import { progress } from '../report.js';
import { CORES, scratchFolder } from './machine.js';
import { launch } from './program.js';

const NODE_MAJOR = 24;
const PEERS = fileURLToPath(new URL('../../peers', import.meta.url));

/** @typedef {Awaited<ReturnType<typeof startPeer>>} Peer */

function recentNode() {
  if (parseInt(process.versions.node) >= NODE_MAJOR) return process.execPath;
  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'auth-platform', `node-${NODE_MAJOR}`);
  const node = join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;

  let micromamba;
  try {
    micromamba = findProgram('micromamba');
  } catch {
    throw new Error(`the peers need Node ${NODE_MAJOR} or later on PATH, or micromamba to fetch it from conda-forge`);
  }
  progress(`fetching Node ${NODE_MAJOR} into ${prefix}`);
  const args = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', `nodejs=${NODE_MAJOR}`];
  execFileSync(micromamba, args, { stdio: ['ignore', 2, 2] });
  return node;
}

function installPackages() {
  /** @param {string} file */
  const changedAt = (file) => statSync(join(PEERS, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  progress("installing the peers' packages");
  execFileSync('npm', ['ci', '--no-audit', '--no-fund', '--loglevel=error'], { cwd: PEERS, stdio: ['ignore', 2, 2] });
}

/**
 * Runs one of bench/peers on the server's core.
 * @param {'oidc-provider' | 'better-auth'} name
 * @param {string} readyPath
 * @param {Record<string, unknown>} settings
 */
export async function startPeer(name, readyPath, settings) {
  const node = recentNode();
  installPackages();
  const [folder, port] = [scratchFolder(), await freePort()];
  const argument = JSON.stringify({ ...settings, port, file: join(folder.path, 'peer.db') });
  const program = await launch([node, join(PEERS, `${name}.js`), argument], {
    core: CORES.server,
    log: join(folder.path, 'peer.log'),
    env: { NODE_ENV: 'production' },
  });
  await program.firstAnswer(port, readyPath);

  const { version } = JSON.parse(readFileSync(join(PEERS, 'node_modules', name, 'package.json'), 'utf8'));
  return {
    port,
    url: `http://localhost:${port}`,
    title: `${name} ${version} on Node ${execFileSync(node, ['-p', 'process.versions.node']).toString().trim()}`,
    program: () => program,
    close: () => program.stop('SIGKILL').then(folder.remove),
  };
}
