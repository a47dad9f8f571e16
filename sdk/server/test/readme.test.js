import assert from 'node:assert/strict';
import { test } from 'node:test';
import { typecheckReadme } from '@auth-platform/testkit';
import { packed } from './support.js';

test("the README's code compiles against the packed declarations", async () => {
  const imported = ['express', '@types/express', 'hono', 'keyv', '@keyv/redis'];
  assert.equal(await typecheckReadme(packed.dir, '@auth-platform/server', imported), 8);
});
