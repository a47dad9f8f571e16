import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startProcess } from '@auth-platform/testkit';
import { createAuthority } from './certificates.js';
import { send } from './http.js';
import { adapt, findDaemon, isRoot } from './programs.js';

const SHIPPED = new URL('../../../deploy/nginx.conf', import.meta.url);

/**
 * Runs deploy/nginx.conf before three nodes, with only its addresses and paths changed.
 * @param {import('./scope.js').Scope} scope
 * @param {number} port
 * @param {{ port: number }[]} nodes
 */
export async function startNginx(scope, port, nodes) {
  const [folder, authority] = [await scope.folder(), await createAuthority(scope)];
  const certificate = await authority.issue('IP:127.0.0.1');
  const accessLog = join(folder, 'access.log');
  const site = adapt(await readFile(SHIPPED, 'utf8'), {
    '10.0.0.11:8080': `127.0.0.1:${nodes[0].port}`,
    '10.0.0.12:8080': `127.0.0.1:${nodes[1].port}`,
    '10.0.0.13:8080': `127.0.0.1:${nodes[2].port}`,
    'listen 443': `listen 127.0.0.1:${port}`,
    'listen [::]:443 ssl;': '',
    '/etc/ssl/auth-platform/fullchain.pem': certificate.certFile,
    '/etc/ssl/auth-platform/privkey.pem': certificate.keyFile,
    '/var/log/nginx/auth-platform.log': accessLog,
  });
  const addresses = [...site.matchAll(/^\s*(?:listen|server) ([^\s{]+)/gm)].map((match) => match[1]);
  if (!addresses.every((address) => address.startsWith('127.0.0.1:'))) {
    throw new Error(`deploy/nginx.conf has an address that was not moved to loopback: ${addresses}`);
  }

  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const main = `${isRoot ? 'user root;' : ''} daemon off; pid nginx.pid; error_log stderr crit; events {}
    http { access_log off; ${temporary.join(' ')}\n${site} }`;
  await writeFile(join(folder, 'nginx.conf'), main);

  const url = `https://127.0.0.1:${port}`;
  const nginx = await startProcess(findDaemon('nginx'), ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], {
    ready: () => send(`${url}/healthz`, { ca: authority.pem }).catch(() => false),
  });
  scope.defer(nginx.stop);
  return { url, ca: authority.pem, accessLog };
}
