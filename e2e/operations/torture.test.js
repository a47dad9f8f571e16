import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { run } from './support/programs.js';
import { History } from './torture/history.js';
import { SABOTAGE } from './torture/sabotage.js';
import { judge } from './torture/verdict.js';

const SCRIPT = fileURLToPath(new URL('../../scripts/torture', import.meta.url));

async function torture(...args) {
  const { code = 0, stdout, stderr } = await run(SCRIPT, [...args, '--seed', '1', '--json']).catch((error) => error);
  assert.ok(stdout, stderr);
  return { code, ...JSON.parse(stdout) };
}

const failedChecks = ({ violations }) => Object.keys(violations).filter((check) => violations[check].length > 0);

test('three nodes behind nginx keep their promises through every kind of fault', async () => {
  const verdict = await torture('30');
  assert.deepEqual(failedChecks(verdict), [], JSON.stringify(verdict, null, 2));
  assert.equal(verdict.code, 0);
  assert.equal(Object.keys(verdict.faults).length, 6);
  assert.ok(verdict.statuses[503] > 0, 'no request met a fault');
});

test('with guards broken in the database, the run fails and names each broken promise', async () => {
  const verdict = await torture('10', ...Object.keys(SABOTAGE).flatMap((guard) => ['--break', guard]));
  assert.equal(verdict.code, 1);
  for (const check of ['writes doubled', 'writes lost', 'codes used twice', 'limits exceeded', 'signed out wrongly']) {
    assert.ok(failedChecks(verdict).includes(check), `"${check}" went unnoticed`);
  }
});

test('a run in which nothing succeeds does not pass', async () => {
  const history = new History();
  await history.once('write', 'write-1', async () => ({ status: 503, headers: {}, body: {} }));
  const verdict = judge(history, [], 30);
  assert.equal(verdict.ok, false);
  assert.deepEqual(failedChecks(verdict), ['too little work']);
});
