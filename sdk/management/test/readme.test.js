import assert from 'node:assert/strict';
import { test } from 'node:test';
import { typecheckReadme } from '@auth-platform/testkit';
import { packed } from './support.js';

test("the README's code compiles against the packed declarations, but for its marked mistakes", async () => {
  assert.equal(await typecheckReadme(packed.dir, '@auth-platform/management'), 6);
});
