import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { chmod, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { completeHostedLogin, startProcess, uniqueEmail, UserAgent } from '@auth-platform/testkit';
import { createDeployment } from './support/deployment.js';
import { send } from './support/http.js';
import { stablePort } from './support/ports.js';
import { findDaemon, isRoot, requiredVariable } from './support/programs.js';
import { Scope } from './support/scope.js';

const fixture = (name) => fileURLToPath(new URL(`relying-parties/${name}`, import.meta.url));

async function registerApp(t) {
  const scope = Scope.of(t);
  const { mail, workspace, startNode } = await createDeployment(scope);
  const [node, port] = [await startNode(), await stablePort()];
  const url = `http://127.0.0.1:${port}`;
  const client = await node.createClient('confidential', {
    direct_auth: false,
    redirect_uris: [`${url}/callback`],
    post_logout_redirect_uris: [`${url}/page`],
  });
  const env = { ISSUER: workspace.issuer, CLIENT_ID: client.id, CLIENT_SECRET: client.secret, PORT: String(port) };
  return {
    scope,
    url,
    async launch(program, args, own) {
      const ready = () => send(`${url}/`).catch(() => false);
      scope.defer((await startProcess(program, args, { env: { ...env, ...own }, ready })).stop);
    },
    async signIn(path) {
      const [agent, email] = [new UserAgent(), uniqueEmail()];
      const page = await completeHostedLogin(agent, await agent.navigate(url + path), { email, mail });
      assert.equal(page.status, 200, page.body);
      const [user] = await node.listAll(`${node.environment}/users?email=${email}`);
      return { agent, page, user };
    },
  };
}

test("Apache's mod_auth_openidc signs a person in and out", async (t) => {
  const { scope, url, launch, signIn } = await registerApp(t);
  const root = await scope.folder();
  await chmod(root, 0o755);
  await writeFile(join(root, 'page'), 'for members');
  await chmod(join(root, 'page'), 0o644);
  const args = ['-d', root, '-f', fixture('apache.conf'), '-DFOREGROUND', ...(isRoot ? ['-DAS_ROOT'] : [])];
  await launch(findDaemon('apache2'), args, { MODULES: '/usr/lib/apache2/modules', PASSPHRASE: randomUUID() });

  const { agent, page, user } = await signIn('/page');
  assert.equal(page.body, 'for members');
  assert.equal(page.headers.get('x-subject'), user.subject);

  const afterwards = await agent.navigate(`${url}/callback?logout=${encodeURIComponent(`${url}/page`)}`);
  assert.match(afterwards.body, /name="email"/);
});

test('Authlib signs a person in, refreshes and reads UserInfo', async (t) => {
  const { launch, signIn } = await registerApp(t);
  await launch(requiredVariable('TEST_PYTHON', 'a Python that has e2e/requirements.txt'), [fixture('authlib_app.py')]);

  const { page, user } = await signIn('/login');
  const { id_token, userinfo } = JSON.parse(page.body);
  for (const { sub, email, email_verified } of [id_token, userinfo]) {
    assert.deepEqual({ sub, email, email_verified }, { sub: user.subject, email: user.email, email_verified: true });
  }
});
