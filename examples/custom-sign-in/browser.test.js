import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { answersOk, freePort, startDevServer, startProcess, uniqueEmail } from '@auth-platform/testkit';
import { audit } from '../../e2e/support/audit.js';
import { addAuthenticator } from '../../e2e/support/authenticator.js';
import { useChromium } from '../../e2e/support/browser.js';

const server = await startDevServer();
after(server.close);
const port = await freePort();
const appUrl = `http://localhost:${port}`;
const app = await startProcess('npm', ['start'], {
  cwd: new URL('.', import.meta.url),
  env: { ...process.env, PORT: String(port), AUTH_PLATFORM_URL: server.url },
  ready: () => answersOk(appUrl),
});
after(() => app.stop());
const { openPage } = await useChromium();

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const sees = (page, text) => page.getByText(text).waitFor();

async function requestCode(page, email) {
  await page.getByLabel('Email address').fill(email);
  return server.codeAfter(() => press(page, 'Email me a code'));
}

async function enterCode(page, code) {
  await page.getByLabel('Code').fill(code);
  await press(page, 'Sign in');
}

async function signIn(page, email) {
  await enterCode(page, await requestCode(page, email));
  await sees(page, `Signed in as ${email}`);
  const users = `${server.management.environmentPath}/users`;
  const [user] = await server.management.listAll(`${users}?email=${email}`);
  return `${users}/${user.id}/sessions`;
}

test('a code signs in; then a passkey is added, and signs in after a sign-out', async (t) => {
  const page = await openPage(t);
  const authenticator = await addAuthenticator(page);
  const email = uniqueEmail();
  await page.goto(appUrl);
  await page.getByLabel('Email address').waitFor();
  await audit(page, 'example-sign-in', 'en');
  const sessions = await signIn(page, email);
  const methods = async () => (await server.management.listAll(sessions)).map(({ method }) => method);
  assert.deepEqual(await methods(), ['email_code']);

  await press(page, 'Add a passkey');
  await page.getByRole('listitem').waitFor();
  await audit(page, 'example-account', 'en');
  await press(page, 'Sign out');
  await page.getByLabel('Email address').waitFor();
  assert.deepEqual(await methods(), []);

  await press(page, 'Sign in with a passkey');
  await sees(page, `Signed in as ${email}`);
  assert.deepEqual(await methods(), ['passkey']);

  await press(page, 'Sign out');
  await authenticator.setConsenting(false);
  await press(page, 'Sign in with a passkey');
  await sees(page, 'The passkey prompt was closed.');
});

test('after five wrong codes the right one is refused, and starting again works', async (t) => {
  const page = await openPage(t);
  const email = uniqueEmail();
  await page.goto(appUrl);
  const code = await requestCode(page, email);
  for (let attempt = 0; attempt < 5; attempt++) {
    await enterCode(page, `${code.slice(0, -1)}${(Number(code.at(-1)) + 1) % 10}`);
    await sees(page, 'That code is not right.');
  }
  await enterCode(page, code);
  await sees(page, 'Too many wrong codes.');
  await press(page, 'Start again');
  await signIn(page, email);
});

test('an old access token is renewed, and a session ended elsewhere signs out', async (t) => {
  const page = await openPage(t);
  await addAuthenticator(page);
  await page.goto(appUrl);
  const sessions = await signIn(page, uniqueEmail());

  await page.clock.setFixedTime(Date.now() + 3_600_000);
  const refresh = page.waitForRequest((request) => request.postData()?.includes('grant_type=refresh_token'));
  await press(page, 'Add a passkey');
  assert.equal((await (await refresh).response()).status(), 200);
  await page.getByRole('listitem').waitFor();

  const [{ id }] = await server.management.listAll(sessions);
  await server.management.request('DELETE', `${sessions}/${id}`);
  await press(page, 'Add a passkey');
  await sees(page, 'Your session has ended.');
  assert.equal(await page.getByLabel('Email address').isVisible(), true);
});
