// Runs each guide's `sh` blocks in one shell. The `text` block after each is its output, with … for what varies.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { findProgram, startServer } from '@auth-platform/testkit';
import { temporaryFolder } from '../support/folder.js';
import { run } from '../support/run.js';

const SEPARATOR = '--- end of block ---';

for (const program of ['curl', 'jq', 'openssl']) findProgram(program);

function examplesIn(markdown) {
  const blocks = [...markdown.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, text]) => ({ language, text }));
  return blocks.flatMap(({ language, text }, index) => {
    const next = blocks[index + 1];
    return language === 'sh' ? [{ commands: text, output: next?.language === 'text' ? next.text : '' }] : [];
  });
}

function patternOf(output) {
  const literals = output.split('…').map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`);
}

async function followGuide(t, name, answerPrompt) {
  const examples = examplesIn(await readFile(new URL(`../../docs/${name}`, import.meta.url), 'utf8'));
  assert.ok(examples.length > 0);
  const server = await startServer({ env: { AUTH_ALLOWED_DOMAINS: 'auth.example.com' } });
  t.after(server.close);

  const script = examples.map(({ commands }) => `${commands}echo '${SEPARATOR}'\n`).join('');
  const printed = await run('bash', ['-euo', 'pipefail', '-c', script], {
    cwd: await temporaryFolder(),
    env: { AUTH_URL: server.url, API_KEY: server.apiKey },
    input: answerPrompt?.(server),
  });
  const outputs = printed.split(`${SEPARATOR}\n`);
  for (const [index, { commands, output }] of examples.entries()) {
    assert.match(outputs[index], patternOf(output), `${commands}\nprinted\n${outputs[index]}\nin place of\n${output}`);
  }
}

test('the Management API guide prints what it says', (t) => followGuide(t, 'management-api.md'));

test('the guide to custom sign-in screens prints what it says', (t) =>
  followGuide(t, 'custom-sign-in.md', async ({ mail }) => `${await mail.nextCode('person@example.com')}\n`));
