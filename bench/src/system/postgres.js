import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram, freePort, waitFor } from '@auth-platform/testkit';
import { CORES, scratchFolder } from './machine.js';
import { cpuMicroseconds, launch } from './program.js';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

/** @typedef {Awaited<ReturnType<typeof startPostgres>>} Postgres */

function programFolder() {
  const newest = existsSync(DEBIAN_VERSIONS) && Math.max(...readdirSync(DEBIAN_VERSIONS).map(Number));
  const debian = `${DEBIAN_VERSIONS}/${newest}/bin`;
  return existsSync(join(debian, 'initdb')) ? debian : dirname(realpathSync(findProgram('initdb')));
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined;
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'postgres'])));
  return { uid, gid };
}

/**
 * A child that ended since it was listed has its time added to its parent's.
 * @param {number} pid
 */
function cpuOfChild(pid) {
  try {
    return cpuMicroseconds(pid);
  } catch (error) {
    if (existsSync(`/proc/${pid}`)) throw error;
    return 0;
  }
}

/** A throwaway cluster with PostgreSQL's default, durable settings. */
export async function startPostgres() {
  const [bin, ss, user, folder] = [programFolder(), findProgram('ss'), unprivilegedUser(), scratchFolder()];
  if (user) chownSync(folder.path, user.uid, user.gid);
  const data = join(folder.path, 'data');
  const log = join(folder.path, 'postgres.log');
  const port = await freePort();
  const placement = { core: CORES.database, log, user };

  const initdb = [join(bin, 'initdb'), '-D', data, '-U', 'bench', '-A', 'trust', '-E', 'UTF8', '--no-locale', '-N'];
  await (await launch(initdb, placement)).output();
  const postgres = await launch(
    [join(bin, 'postgres'), '-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', ''],
    placement,
  );
  await waitFor('PostgreSQL', () => {
    if (!postgres.isRunning()) throw postgres.failure();
    return readFileSync(log, 'utf8').includes('ready to accept connections');
  });

  return {
    version: readFileSync(join(data, 'PG_VERSION'), 'utf8').trim(),
    /** Autovacuum would within a minute; until then, plans are those for empty tables. */
    analyze: () => execFileSync(join(bin, 'vacuumdb'), ['-qZ', '-h127.0.0.1', `-p${port}`, '-Ubench', 'postgres']),
    settings: {
      AUTH_DATABASE_URL: `postgres://bench@127.0.0.1:${port}/postgres`,
      AUTH_MASTER_KEY: randomBytes(32).toString('base64'),
    },

    cpuMicroseconds() {
      const { pid } = postgres;
      const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
      return [...children].reduce((sum, child) => sum + cpuOfChild(Number(child)), 0) + cpuMicroseconds(pid);
    },

    /** The kernel's count of TCP segments with data sent to the database. Unlike a proxy, it costs the run nothing. */
    roundTrips() {
      const sockets = execFileSync(ss, ['-tinH', 'dst', `127.0.0.1:${port}`], { encoding: 'utf8' });
      return [...sockets.matchAll(/data_segs_out:(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    },

    close: () => postgres.stop('SIGQUIT').then(folder.remove),
  };
}
