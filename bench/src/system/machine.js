import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '@auth-platform/testkit';

/** /tmp is often held in memory, where a durable commit costs nothing. */
const SCRATCH = process.env.TMPDIR ?? '/var/tmp';

function allowedCores() {
  const list = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '';
  return list.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

const [server, load, database = load] = allowedCores();
export const CORES = { server, load, database };

/** Programs that this process starts afterwards inherit the load's core. */
export function pinLoad() {
  if (load === undefined) throw new Error('the benchmark needs two cores: one for the server and one for the load');
  execFileSync(findProgram('taskset'), ['--all-tasks', '--cpu-list', '--pid', `${load}`, `${process.pid}`]);
}

/** A folder that lasts until this process exits, at most. */
export function scratchFolder() {
  const path = mkdtempSync(join(SCRATCH, 'auth-platform-bench-'));
  const remove = () => {
    process.off('exit', remove);
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  };
  process.on('exit', remove);
  return { path, remove };
}

export function describeMachine() {
  const fileSystem = execFileSync('df', ['--output=fstype', SCRATCH], { encoding: 'utf8' }).trim().split('\n')[1];
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cpus()[0].model}, ${cpus().length} cores, ${memory}, ${fileSystem}, Linux ${release()}; load from Node ${process.versions.node}.`;
}
