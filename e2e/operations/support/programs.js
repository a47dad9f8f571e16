import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { findProgram } from '@auth-platform/testkit';

export const run = promisify(execFile);
export const isRoot = process.getuid?.() === 0;

/**
 * Finds a daemon also where sbin is not on PATH, as for Debian's ordinary users.
 * @param {string} name
 */
export const findDaemon = (name) => (existsSync(`/usr/sbin/${name}`) ? `/usr/sbin/${name}` : findProgram(name));

/**
 * @param {string} name
 * @param {string} meaning
 */
export function requiredVariable(name, meaning) {
  const value = process.env[name];
  if (!value) throw new Error(`set ${name} to ${meaning}`);
  return value;
}

/**
 * The processes whose parent is `pid`.
 * @param {number} pid
 */
export async function childrenOf(pid) {
  const { stdout } = await run(findProgram('ps'), ['-o', 'pid=', '--ppid', String(pid)]);
  return stdout.trim().split(/\s+/).map(Number);
}

/**
 * Replaces each piece of a shipped file, and fails if the file no longer has it.
 * @param {string} text
 * @param {Record<string, string>} replacements
 */
export function adapt(text, replacements) {
  return Object.entries(replacements).reduce((adapted, [piece, replacement]) => {
    if (!adapted.includes(piece)) throw new Error(`the file no longer has "${piece}"`);
    return adapted.replaceAll(piece, () => replacement);
  }, text);
}
