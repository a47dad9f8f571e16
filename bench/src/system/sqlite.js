import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findProgram } from '@auth-platform/testkit';

/**
 * Runs SQL on a server's database with the sqlite3 shell, and gives the rows of the one statement that has any.
 * @param {import('./server.js').Server} server
 * @param {string} script
 * @returns {Promise<Record<string, any>[]>}
 */
export async function sql(server, script) {
  const args = ['-bail', '-json', '-cmd', '.timeout 10000', server.databaseFile];
  const running = promisify(execFile)(findProgram('sqlite3'), args);
  running.child.stdin?.end(script);
  return JSON.parse((await running).stdout || '[]');
}

/**
 * @param {import('./server.js').Server} server
 * @param {string} rows a table, with any WHERE clause
 * @returns {Promise<number>}
 */
export const countRows = async (server, rows) => (await sql(server, `SELECT count(*) AS n FROM ${rows};`))[0].n;

/**
 * An id such as `env_…` as a BLOB literal. Its text is 128 bits in base 32, padded with two.
 * @param {string} id
 */
export function idLiteral(id) {
  const bits = [...id.slice(id.indexOf('_') + 1)].reduce((sum, digit) => sum * 32n + BigInt(parseInt(digit, 32)), 0n);
  return `X'${(bits >> 2n).toString(16).padStart(32, '0')}'`;
}
