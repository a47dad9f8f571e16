import { test } from 'node:test';
import { signInAndOut } from '../browser-journey.js';

test('Chromium signs in and out of the Next.js example', (t) => signInAndOut(t, new URL('.', import.meta.url)));
