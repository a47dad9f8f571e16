import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startDevServer } from '@auth-platform/testkit';
import { audit } from '../support/audit.js';
import { follow, heading, submit, useChromium } from '../support/browser.js';

const server = await startDevServer();
after(server.close);
const { openPage } = await useChromium();

// These pages are in English only, and have to say so to a Japanese browser.
test('a newcomer follows the printed links through the demo and the inbox', async (t) => {
  const email = 'newcomer@example.com';
  const printed = (path) => new RegExp(`http://\\S+${path}\\b`).exec(server.output())?.[0];
  const inbox = await openPage(t, { locale: 'ja-JP' });
  await inbox.goto(printed('/dev/inbox'));
  await audit(inbox, 'inbox-empty', 'en');

  const page = await openPage(t);
  await page.goto(printed('/dev/demo'));
  await audit(page, 'demo', 'en');
  await follow(page, 'Sign in');
  await submit(page, 'email', email);

  // The inbox is not reloaded: new mail appears by itself.
  const code = await inbox.locator('.mail-code').innerText();
  assert.match(await inbox.getByRole('status').innerText(), /^New mail/);
  await inbox.getByText('Full text').click();
  await audit(inbox, 'inbox', 'en');

  await submit(page, 'code', code);
  await page.getByRole('cell', { name: email }).waitFor();
  await audit(page, 'demo-claims', 'en');

  await follow(page, 'Manage account');
  assert.equal(await heading(page), 'Your account');
  await page.goBack();
  await follow(page, 'Sign out');
  await follow(page, 'Sign in');
  await page.getByLabel('Email address').waitFor();
});
