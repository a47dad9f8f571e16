import { MANAGEMENT } from './management.js';
import { OIDC } from './oidc.js';
import { SIGN_IN } from './sign-in.js';

/** Each prepares what it needs in a tenant, and gives the step to repeat. */
export const OPERATIONS = { ...OIDC, ...SIGN_IN, ...MANAGEMENT };

/** How many users hold sessions, grants and passkeys, unless a suite says otherwise. */
export const PEOPLE = 2048;
