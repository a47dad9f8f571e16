import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram } from '@auth-platform/testkit';
import { run } from './programs.js';

/** @typedef {{ certFile: string, keyFile: string, cert: string, key: string }} Certificate */

/**
 * @param {string} folder
 * @param {string} name
 * @param {string[]} extra
 * @returns {Promise<Certificate>}
 */
async function make(folder, name, extra) {
  const [certFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const request = 'req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256'.split(' ');
  await run(findProgram('openssl'), [
    ...request,
    '-subj',
    `/CN=${name}`,
    '-out',
    certFile,
    '-keyout',
    keyFile,
    ...extra,
  ]);
  return { certFile, keyFile, cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8') };
}

/**
 * A throwaway certificate authority.
 * @param {import('./scope.js').Scope} scope
 */
export async function createAuthority(scope) {
  const folder = await scope.folder();
  const root = await make(folder, folder.slice(-6), []);
  let issued = 0;
  return {
    file: root.certFile,
    pem: root.cert,
    /** @param {string} names as in `DNS:localhost,IP:127.0.0.1` */
    issue: (names) =>
      make(folder, `server-${++issued}`, [
        ...['-CA', root.certFile, '-CAkey', root.keyFile],
        ...['-addext', `subjectAltName=${names}`, '-addext', 'basicConstraints=CA:FALSE'],
      ]),
  };
}
