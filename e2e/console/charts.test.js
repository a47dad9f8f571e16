import assert from 'node:assert/strict';
import { test } from 'node:test';
import { waitFor } from '@auth-platform/testkit';
import { audit } from '../support/audit.js';
import { movableClock } from '../support/clock.js';
import { useConsole } from './use-console.js';

const clock = await movableClock();
const { server, app, openPage, enterConsole, signInToAccount, environmentUrl } = await useConsole(clock.env);

const failWith = (grant_type, client_id) =>
  fetch(`${server.issuer}/oauth2/token`, { method: 'POST', body: new URLSearchParams({ grant_type, client_id }) });

test('the 14-day charts have a bar for each day on which something happened, and pass axe', async (t) => {
  const days = [
    { after: 0, failures: 3 },
    { after: 1, failures: 12 },
    { after: 5, failures: 7 },
  ];
  for (const { after, failures } of days) {
    if (after > 0) await clock.advance(server, after * 24 * 60);
    await signInToAccount(await openPage(t));
    await failWith('password', app.clientId);
    for (let count = 1; count < failures; count++) await failWith('refresh_token', 'unknown');
  }

  for (const [language, locale] of [
    ['en', 'en-US'],
    ['ja', 'ja-JP'],
  ]) {
    const page = await enterConsole(await openPage(t, { locale, timezoneId: 'America/Los_Angeles' }));
    await waitFor('the counts', async () => {
      await page.goto(`${environmentUrl}?range=fortnight`);
      return (await page.locator('.chart-total').allInnerTexts()).join() === '3,22,0,3' || undefined;
    });
    await audit(page, 'console-fortnight', language);
    assert.equal(await page.locator('.chart').first().locator('rect').count(), days.length);
  }
});
