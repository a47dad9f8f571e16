import assert from 'node:assert/strict';
import { test } from 'node:test';
import { follow, heading, navigateBy } from '../support/browser.js';
import { useConsole } from './use-console.js';

const { server, openPage, enterConsole, environmentUrl } = await useConsole();
const list = (collection) => server.management.listAll(`${server.management.environmentPath}/${collection}`);
const clientsNamed = async (name) => (await list('clients')).filter((client) => client.name === name);

async function openAsOwner(t, path, options) {
  const page = await enterConsole(await openPage(t, options));
  await page.goto(environmentUrl + path);
  return page;
}

test('a double click makes one Client, and shows its secret', async (t) => {
  const page = await openAsOwner(t, '/clients/new');
  await page.getByLabel('Name').fill('Twice');
  const click = () => page.getByRole('button', { name: 'Create Client' }).click();
  // The first click reaches the server, but its answer never shows: after a 204 the browser stays on the form.
  const unseenAnswers = [];
  await page.route('**/clients/new', async (route) => {
    if (unseenAnswers.length > 0) return route.continue();
    unseenAnswers.push(await (await route.fetch()).text());
    return route.fulfill({ status: 204 });
  });
  await Promise.all([page.waitForResponse('**/clients/new'), click()]);
  await navigateBy(page, click);

  assert.ok(unseenAnswers[0].includes(await page.locator('#secret').innerText()));
  assert.equal((await clientsNamed('Twice')).length, 1);
});

test('an error stands beside its field, which has the focus, and what was typed is kept', async (t) => {
  const page = await openAsOwner(t, '/clients/new');
  const [name, type, uris] = ['Name', 'Type', 'Redirect URIs'].map((label) => page.getByLabel(label, { exact: true }));
  const typed = 'https://app.example/callback\nnot a uri';
  await name.fill('Typo');
  await type.selectOption('public');
  await uris.fill(typed);
  await page.getByLabel('refresh_token').uncheck();
  await follow(page, 'Create Client');

  assert.deepEqual(await Promise.all([name, type, uris].map((field) => field.inputValue())), ['Typo', 'public', typed]);
  assert.equal(await page.locator('[aria-invalid]').count(), 1);
  const describedBy = await page.locator(':focus[name=redirect_uris]').getAttribute('aria-describedby');
  assert.match(await page.locator(`#${describedBy} .field-problem`).innerText(), /^“not a uri” must/);

  await uris.fill('https://app.example/callback');
  await follow(page, 'Create Client');
  assert.deepEqual((await clientsNamed('Typo'))[0].grant_types, ['authorization_code']);
});

test('deleting asks first, and works without JavaScript', async (t) => {
  const { id } = await server.management.createClient({ name: 'Doomed' });
  const page = await openAsOwner(t, `/clients/${id}`, { javaScriptEnabled: false });
  await follow(page, 'Delete Client');
  await follow(page, 'Cancel');
  assert.equal(await heading(page), 'Doomed');
  await follow(page, 'Delete Client');
  await follow(page, 'Delete Client');
  assert.deepEqual([await heading(page), await clientsNamed('Doomed')], ['Clients', []]);
});

test('the branding preview follows what is typed, as the real page will', async (t) => {
  const page = await openAsOwner(t, '/branding');
  const colors = (button) => {
    const { backgroundColor, color } = getComputedStyle(button);
    return [backgroundColor, color];
  };
  await page.emulateMedia({ reducedMotion: 'reduce' });
  // These two greys lie on either side of the switch from white text to black.
  for (const color of ['#757575', '#767676']) {
    await page.goto(`${environmentUrl}/branding`);
    await page.getByLabel('Display name').fill(`<b>${color}`);
    await page.getByLabel('Colour').fill(color);
    assert.equal(await page.locator('#preview-name').innerText(), `<b>${color}`);
    const previewed = await page.locator('#preview .primary').evaluate(colors);
    await follow(page, 'Save changes');
    await page.goto(`${server.issuer}/account`);
    assert.deepEqual(await page.locator('.primary').evaluate(colors), previewed);
  }
});

test('Apple’s fields show only for Apple', async (t) => {
  const page = await openAsOwner(t, '/providers/new');
  assert.ok(await page.getByLabel('Apple team ID').isHidden());
  await page.getByLabel('Type').selectOption('apple');
  assert.ok(await page.getByLabel('Apple team ID').isVisible());
});

test('a picked file is imported only in its own encoding, and only if it fits', async (t) => {
  const page = await openAsOwner(t, '/users/import');
  const pick = (buffer) => page.getByLabel('File').setInputFiles({ name: 'users.csv', mimeType: 'text/csv', buffer });
  // Under 1 MiB as a file, and over it as a form.
  await pick(Buffer.from(`email,name\na@example.com,${'é'.repeat(200_000)}`));
  await page.getByText('too large for the console').waitFor();

  const yamada = Buffer.from('8e529363', 'hex');
  await pick(Buffer.concat([Buffer.from('email,name\r\nyamada@example.com,'), yamada, Buffer.from('\r\nnope,x')]));
  await page.getByText('can’t be read in this encoding').waitFor();
  await page.getByLabel('Encoding').selectOption('Shift_JIS');
  await page.getByText('can’t be read in this encoding').waitFor({ state: 'hidden' });
  await follow(page, 'Import users');
  assert.match(await page.getByRole('row').last().innerText(), /^3\s+failed\s+email/);
  assert.equal((await list('users?email=yamada@example.com'))[0].name, '山田');
});

test('by keyboard: the skip link, closing a menu and signing out; times are local', async (t) => {
  const page = await openAsOwner(t, '/signing-keys', { timezoneId: 'Asia/Tokyo' });
  const time = page.locator('time').first();
  const instant = new Date(await time.getAttribute('datetime'));
  assert.equal(Date.parse(`${(await time.innerText()).replace(/\s/g, ' ')} +0900`), instant.setMilliseconds(0));

  for (const key of ['Tab', 'Enter', 'Tab']) await page.keyboard.press(key);
  assert.equal(await page.locator(':focus').innerText(), 'Rotate keys');

  await page.locator('.member-menu summary').focus();
  for (const key of ['Enter', 'Tab', 'Escape']) await page.keyboard.press(key);
  assert.equal(await page.locator('.menu[open]').count(), 0);
  for (const key of ['Enter', 'Tab', 'Tab']) await page.keyboard.press(key);
  await navigateBy(page, () => page.keyboard.press('Enter'));
  await page.goto(environmentUrl);
  assert.equal(await heading(page), 'Sign in');
});
