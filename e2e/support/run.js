import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';

const TIME_LIMIT_MS = 15 * 60_000;

/** The interpreter that has requirements.txt installed. */
export function testPython() {
  const path = process.env.TEST_PYTHON;
  if (path && existsSync(path)) return path;
  throw new Error('set TEST_PYTHON to a Python with e2e/requirements.txt; scripts/test makes one in target/venv');
}

/**
 * Runs a program to its end, with no proxy between it and loopback. A failure carries all that it printed.
 * @param {string} command
 * @param {string[]} args
 * @param {object} options
 * @param {string} options.cwd
 * @param {Record<string, string>} options.env added to this process's
 * @param {Promise<string>} [options.input] its standard input, once that is known
 * @returns {Promise<string>} its standard output
 */
export function run(command, args, { cwd, env, input }) {
  const options = { cwd, env: { ...process.env, no_proxy: '*', ...env }, timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 26 };
  return new Promise((resolve, reject) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      if (error) reject(new Error(`${command} ended with ${error.signal ?? error.code}:\n${stdout}\n${stderr}`));
      else resolve(stdout);
    });
    Promise.resolve(input)
      .catch(reject)
      .then((text) => child.stdin?.end(text));
  });
}
