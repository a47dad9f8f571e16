import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFile, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { connect } from 'node:tls';
import { authorizePath, CALLBACK } from './support/api.js';
import { createAuthority } from './support/certificates.js';
import { command, createDeployment } from './support/deployment.js';
import { assertRefused, logged } from './support/expect.js';
import { Scope } from './support/scope.js';

async function deployWithTls(t) {
  const scope = Scope.of(t);
  const authority = await createAuthority(scope);
  const files = await authority.issue('IP:127.0.0.1,DNS:localhost');
  const deployment = await createDeployment(scope, { AUTH_TLS_CERT: files.certFile, AUTH_TLS_KEY: files.keyFile });
  return { ...deployment, authority, files, start: () => deployment.startNode({}, { ca: authority.pem }) };
}

async function presentedNames(node) {
  const socket = connect({ host: '127.0.0.1', port: node.port, ca: node.ca });
  await once(socket, 'secureConnect');
  const { subjectaltname } = socket.getPeerCertificate();
  socket.destroy();
  return subjectaltname;
}

test('the server speaks https by itself, with cookies bound to it', async (t) => {
  const { start, mail } = await deployWithTls(t);
  const node = await start();
  const client = await node.createClient('public', { redirect_uris: [CALLBACK] });
  assert.ok((await node.signIn(client, mail)).id_token);
  assert.match((await node.send(authorizePath(client))).headers['set-cookie'][0], /^__Host-.*; Secure/);
});

test('SIGHUP takes up a renewed certificate, and keeps the present one if the files are broken', async (t) => {
  const { start, authority, files } = await deployWithTls(t);
  const node = await start();
  const renewed = await authority.issue('IP:127.0.0.1,DNS:renewed.localhost');
  await copyFile(renewed.certFile, files.certFile);
  await copyFile(renewed.keyFile, files.keyFile);
  assert.doesNotMatch(await presentedNames(node), /renewed/);
  process.kill(node.pid, 'SIGHUP');
  await logged(node, 'the certificate was read again');
  assert.match(await presentedNames(node), /renewed/);

  await writeFile(files.certFile, 'half a file');
  process.kill(node.pid, 'SIGHUP');
  await logged(node, 'the certificate could not be read again');
  assert.match(await presentedNames(node), /renewed/);
});

test("a key that is missing, or not the certificate's, stops the start", async (t) => {
  const { settings, authority } = await deployWithTls(t);
  const serve = (key) => command(['serve'], { ...settings, AUTH_LISTEN: '127.0.0.1:0', AUTH_TLS_KEY: key });
  await assertRefused(serve(undefined), /AUTH_TLS_KEY/);
  await assertRefused(serve((await authority.issue('DNS:localhost')).keyFile), /AUTH_TLS_CERT/);
});
