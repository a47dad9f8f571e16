import assert from 'node:assert/strict';
import { answersOk, freePort, launchChromium, startDevServer, startProcess, uniqueEmail } from '@auth-platform/testkit';

const PATIENCE_MS = 120_000;

/**
 * Starts an example as its README says, then signs in and out of it in Chromium. All examples have the same pages.
 * @param {import('node:test').TestContext} t
 * @param {URL} folder
 */
export async function signInAndOut(t, folder) {
  const server = await startDevServer();
  t.after(server.close);
  const port = await freePort();
  const baseUrl = `http://localhost:${port}`;
  const app = await startProcess('npm', ['start'], {
    cwd: folder,
    env: { ...process.env, PORT: String(port), AUTH_PLATFORM_URL: server.url, NEXT_TELEMETRY_DISABLED: '1' },
    ready: () => answersOk(baseUrl),
    timeoutMs: PATIENCE_MS,
  });
  t.after(() => app.stop());
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);

  async function submit(name, value) {
    await page.locator(`input[name=${name}]`).fill(value);
    await page.keyboard.press('Enter');
  }

  const email = uniqueEmail();
  await page.goto(baseUrl);
  await page.getByRole('link', { name: 'Profile' }).click();
  await submit('code', await server.codeAfter(() => submit('email', email)));
  await page.waitForURL(`${baseUrl}/profile`);
  assert.equal(JSON.parse(await page.locator('pre').innerText()).email, email);

  await page.goto(baseUrl);
  await page.getByText(`Signed in as ${email}`).waitFor();
  assert.doesNotMatch(await page.evaluate('document.cookie'), /auth_/);
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.waitForURL(`${server.issuer}/**`);
  await page.locator('form button').first().click();
  await page.waitForURL(`${baseUrl}/`);

  // The issuer's session has ended too, so it asks again.
  await page.getByRole('link', { name: 'Sign in' }).click();
  await page.locator('input[name=email]').waitFor();
}
