import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { uniqueEmail, waitFor } from '@auth-platform/testkit';
import { SMTPServer } from 'smtp-server';
import { createAuthority } from './support/certificates.js';
import { createDeployment } from './support/deployment.js';
import { logged } from './support/expect.js';
import { ok } from './support/http.js';
import { Scope } from './support/scope.js';

const PASSWORD = 'p@ss/word: 100%';

/** It would take a login and mail in the clear, so only the sender can insist on TLS. */
async function startMailServer(scope, options) {
  const seen = { logins: [], mails: [] };
  const smtp = new SMTPServer({
    ...options,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, { secure }, done) {
      seen.logins.push({ username, password, secure });
      done(null, { user: username });
    },
    onData(stream, { secure, envelope }, done) {
      seen.mails.push({ to: envelope.rcptTo[0].address, secure });
      stream.on('end', done).resume();
    },
  });
  // A sender that rejects the certificate breaks the handshake off.
  smtp.on('error', () => {});
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  scope.defer(() => new Promise((resolve) => smtp.close(resolve)));
  return { seen, port: smtp.server.address().port };
}

async function askForCode(t, { implicit, server, name = 'localhost', trusted = true }) {
  const scope = Scope.of(t);
  const authority = await createAuthority(scope);
  const { cert, key } = await authority.issue(`DNS:${name}`);
  const { seen, port } = await startMailServer(scope, { cert, key, secure: implicit, ...server });
  const address = `sender:${encodeURIComponent(PASSWORD)}@localhost:${port}`;
  const { startNode } = await createDeployment(scope, {
    AUTH_SMTP_URL: implicit ? `smtps://${address}` : `smtp://${address}?tls=required`,
    SSL_CERT_FILE: (trusted ? authority : await createAuthority(scope)).file,
  });
  const [node, email] = [await startNode(), uniqueEmail()];
  await ok(node.startCode(await node.createClient('public'), email));
  return { node, email, seen };
}

async function assertWithheld({ node, seen }, reason) {
  await logged(node, 'a mail is delayed');
  assert.match(node.logs(), reason);
  assert.deepEqual(seen, { logins: [], mails: [] });
  assert.ok(![PASSWORD, encodeURIComponent(PASSWORD)].some((form) => node.logs().includes(form)));
}

for (const [mode, implicit] of Object.entries({ smtps: true, STARTTLS: false })) {
  test(`${mode}: the login and the mail travel encrypted`, async (t) => {
    const { email, seen } = await askForCode(t, { implicit });
    await waitFor('the mail', () => seen.mails.length);
    assert.deepEqual(seen.mails, [{ to: email, secure: true }]);
    assert.deepEqual(seen.logins[0], { username: 'sender', password: PASSWORD, secure: true });
  });

  test(`${mode}: nothing is sent to a server with an unknown CA`, async (t) => {
    await assertWithheld(await askForCode(t, { implicit, trusted: false }), /UnknownIssuer/);
  });

  test(`${mode}: nothing is sent to a server with another name`, async (t) => {
    await assertWithheld(await askForCode(t, { implicit, name: 'other.localhost' }), /not valid for name/);
  });
}

test('STARTTLS: nothing is sent to a server that does not offer it', async (t) => {
  await assertWithheld(await askForCode(t, { server: { disabledCommands: ['STARTTLS'] } }), /STARTTLS/);
});
