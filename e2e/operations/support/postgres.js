import { appendFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram, startProcess } from '@auth-platform/testkit';
import pg from 'pg';
import { stablePort } from './ports.js';
import { childrenOf, isRoot, requiredVariable, run } from './programs.js';

/** A stopped process would outlive a failed test. @type {Set<number>} */
const paused = new Set();
process.on('exit', () => paused.forEach((pid) => signal(pid, 'SIGCONT')));

/**
 * @param {number} pid
 * @param {NodeJS.Signals} name
 */
function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ESRCH') throw error;
  }
}

/**
 * PostgreSQL refuses to run as root.
 * @param {string} name
 * @param {string[]} args
 * @returns {[string, string[]]}
 */
function command(name, args) {
  const program = join(requiredVariable('PG_BIN', "the folder that holds PostgreSQL's initdb"), name);
  if (!isRoot) return [program, args];
  return [findProgram('setpriv'), ['--reuid=postgres', '--regid=postgres', '--clear-groups', program, ...args]];
}

/** @param {string} folder */
async function handOver(folder) {
  if (isRoot) await run('chown', ['-R', 'postgres:', folder]);
}

/**
 * A PostgreSQL server of its own, which a test may stop, crash and pause.
 * @param {import('./scope.js').Scope} scope
 * @param {{ certificate?: import('./certificates.js').Certificate }} [options]
 */
export async function startPostgres(scope, { certificate } = {}) {
  const [folder, port] = [await scope.folder(), await stablePort()];
  await handOver(folder);
  await run(...command('initdb', ['--no-sync', '-A', 'trust', '-U', 'postgres', '--locale=C', '-E', 'UTF8', folder]), {
    cwd: folder,
  });
  const settings = [`port = ${port}`, "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''"];
  if (certificate) {
    await writeFile(join(folder, 'server.crt'), certificate.cert);
    await writeFile(join(folder, 'server.key'), certificate.key, { mode: 0o600 });
    await handOver(folder);
    settings.push('ssl = on');
  }
  await appendFile(join(folder, 'postgresql.conf'), `${settings.join('\n')}\n`);

  const launch = () =>
    startProcess(...command('postgres', ['-D', folder]), {
      cwd: folder,
      ready: (output) => output.includes('ready to accept connections'),
      timeoutMs: 120_000,
    });
  let running = await launch();
  /** @type {number[]} */
  let frozen = [];

  function resume() {
    for (const pid of frozen.splice(0)) {
      signal(pid, 'SIGCONT');
      paused.delete(pid);
    }
  }
  /** The next start has to recover from the write-ahead log. */
  const crash = () => running.stop('SIGQUIT');
  scope.defer(crash);
  scope.defer(resume);

  const url = (database = 'postgres') => `postgres://postgres@127.0.0.1:${port}/${database}`;
  /**
   * @param {string} text
   * @param {string} [database]
   * @returns {Promise<any[]>}
   */
  async function query(text, database) {
    const client = new pg.Client({ connectionString: url(database), options: '-c default_transaction_read_only=off' });
    await client.connect();
    try {
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  let databases = 0;
  return {
    port,
    url,
    query,
    crash,
    resume,
    stop: () => running.stop('SIGINT'),
    async start() {
      running = await launch();
    },
    /** Connections stay open and nothing answers. Each backend leads its own process group. */
    async pause() {
      signal(running.pid, 'SIGSTOP');
      paused.add(running.pid);
      frozen = [running.pid, ...(await childrenOf(running.pid))];
      for (const pid of frozen) {
        signal(pid, 'SIGSTOP');
        paused.add(pid);
      }
    },
    async createDatabase() {
      const name = `auth_${++databases}`;
      await query(`CREATE DATABASE ${name}`);
      return name;
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof startPostgres>>} Postgres */
