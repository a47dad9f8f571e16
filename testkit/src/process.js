import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { waitFor } from './net.js';

const GRACE_MS = 10_000;
const KEPT_OUTPUT_CHARACTERS = 4_000_000;

/** Process groups still running, so that a failed test leaves none behind. @type {Set<number>} */
const runningGroups = new Set();
process.on('exit', () => runningGroups.forEach((group) => signalGroup(group, 'SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

/**
 * @param {number} group
 * @param {NodeJS.Signals} signal
 */
function signalGroup(group, signal) {
  try {
    process.kill(-group, signal);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ESRCH') throw error;
  }
}

/**
 * The path of the first of `names` on PATH. A missing program fails the test; nothing is skipped.
 * @param {string[]} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`these tests need ${names[0]} on PATH; install it with your package manager`);
  return found;
}

/**
 * Runs a program in its own process group until `ready` holds.
 * @param {string} command
 * @param {string[]} args
 * @param {object} options
 * @param {(output: string) => unknown} options.ready polled with stdout and stderr so far
 * @param {NodeJS.ProcessEnv} [options.env] the whole environment
 * @param {string} [options.cwd]
 * @param {number} [options.timeoutMs]
 */
export async function startProcess(command, args, { ready, env, cwd, timeoutMs }) {
  const child = spawn(command, args, { env, cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  await new Promise((resolve, reject) => child.once('spawn', resolve).once('error', reject));
  const pid = /** @type {number} */ (child.pid);
  runningGroups.add(pid);
  const closed = new Promise((resolve) => child.once('close', resolve)).then(() => runningGroups.delete(pid));

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
      if (output.length > 2 * KEPT_OUTPUT_CHARACTERS) output = output.slice(-KEPT_OUTPUT_CHARACTERS);
    });
  }

  /** @param {NodeJS.Signals} [signal] */
  async function stop(signal = 'SIGTERM') {
    if (!runningGroups.has(pid)) return;
    signalGroup(pid, signal);
    const lastResort = setTimeout(() => signalGroup(pid, 'SIGKILL'), GRACE_MS);
    await closed;
    clearTimeout(lastResort);
  }

  const isReady = () => {
    if (!runningGroups.has(pid)) throw new Error('it exited');
    return ready(output);
  };
  try {
    await waitFor('it to be ready', isReady, timeoutMs);
  } catch (cause) {
    await stop('SIGKILL');
    throw new Error(`${command} ${args.join(' ')} did not start:\n${output}`, { cause });
  }
  return { pid, stop, output: () => output };
}
