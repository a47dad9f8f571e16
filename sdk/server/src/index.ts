export { createAuth, type Auth } from './auth.js';
export { AuthError, InvalidTokenError, TemporaryAuthError } from './errors.js';
export type { HasHeaders } from './headers.js';
export { memoryStore } from './memory-store.js';
export type { AuthOptions, ConnectionOptions, SignInFailure } from './options.js';
export type { Store } from './store.js';
export type { Session, User } from './user.js';
export {
  createTokenVerifier,
  type AccessTokenClaims,
  type TokenRequirements,
  type TokenVerifier,
  type TokenVerifierOptions,
} from './verifier.js';
