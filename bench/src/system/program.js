import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '@auth-platform/testkit';
import { Connection } from '../load/connection.js';

/** Linux reports CPU time in hundredths of a second on every architecture. */
const MICROSECONDS_PER_TICK = 10_000;
const START_PATIENCE_MS = 60_000;

/** Holds the program at the line, so that its start is timed without Node's fork. */
const START_ON_CUE = 'echo >&3; read -r _ <&3; exec "$@" 3>&-';

/** @typedef {Awaited<ReturnType<typeof launch>>} Program */

/** The caller's environment without its own server settings, which could point at real data. */
const inherited = () => Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('AUTH_')));

/**
 * User and system time of all threads, ended ones and reaped children included.
 * @param {number} pid
 */
export function cpuMicroseconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) * MICROSECONDS_PER_TICK;
}

/**
 * @param {number} pid
 * @param {'VmRSS' | 'VmHWM'} field
 */
const mebibytes = (pid, field) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

/**
 * Runs a program on one core, with its output appended to a file.
 * @param {string[]} command
 * @param {{ core: number, log: string, env?: Record<string, string>, user?: { uid: number, gid: number } }} options
 */
export async function launch(command, { core, log, env, user }) {
  const output = openSync(log, 'a');
  const child = spawn(findProgram('taskset'), ['--cpu-list', `${core}`, 'sh', '-c', START_ON_CUE, 'sh', ...command], {
    cwd: '/',
    env: { ...inherited(), ...env },
    stdio: ['ignore', output, output, 'pipe'],
    ...user,
  });
  closeSync(output);
  const abandon = () => child.kill('SIGKILL');
  process.prependListener('exit', abandon);
  const exited = once(child, 'exit').finally(() => process.off('exit', abandon));
  const cue = /** @type {import('node:net').Socket} */ (child.stdio[3]);
  await once(cue, 'data');
  const startedAt = performance.now();
  cue.end('\n');

  const pid = /** @type {number} */ (child.pid);
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const failure = () => new Error(`${command.join(' ')} failed:\n${readFileSync(log, 'utf8').slice(-4000)}`);
  return {
    pid,
    isRunning,
    failure,
    cpuMicroseconds: () => cpuMicroseconds(pid),
    bytesReadFromDisk: () => Number(/^read_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]),
    residentMiB: () => mebibytes(pid, 'VmRSS'),
    peakMiB: () => mebibytes(pid, 'VmHWM'),
    resetPeak: () => writeFileSync(`/proc/${pid}/clear_refs`, '5'),

    /**
     * Milliseconds from the program's start to its first 200.
     * @param {number} port
     * @param {string} path
     */
    async firstAnswer(port, path) {
      while (isRunning() && performance.now() - startedAt < START_PATIENCE_MS) {
        const connection = await Connection.open(port).catch(() => sleep(1));
        if (!connection) continue;
        (await connection.get(path).finally(() => connection.close())).expect(200);
        return performance.now() - startedAt;
      }
      throw failure();
    },

    /** Waits for a successful end, and gives what was printed. */
    async output() {
      await exited;
      if (child.exitCode !== 0) throw failure();
      return readFileSync(log, 'utf8');
    },

    /** @param {NodeJS.Signals} [signal] */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      await exited;
    },
  };
}
