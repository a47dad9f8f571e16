import type { AuthError } from './errors.js';
import type { Store } from './store.js';

export interface ConnectionOptions {
  /** The Environment's issuer URL: https, or http on loopback. */
  issuer: string;
  /** Makes the requests to the issuer. The default is the global `fetch`. */
  fetch?: typeof fetch;
  /** How long one request to the issuer or the store may take. The default is 5,000. */
  timeoutMs?: number;
  /** Hears of failures, also those that no caller sees. The default warns on the console, once in 10 s per code. */
  onError?: (error: AuthError) => void;
}

export interface AuthOptions extends ConnectionOptions {
  /** A confidential Client that lists `{baseUrl}/auth/callback` among its redirect URIs. */
  clientId: string;
  clientSecret: string;
  /** The app's public URL: https, or http on loopback. The routes are under `{baseUrl}/auth/`. */
  baseUrl: string;
  /** At least 32 random characters that encrypt sessions. In a list, the first encrypts and all decrypt. */
  secret: string | readonly string[];
  /** Where sessions live. Required under `NODE_ENV=production`; otherwise the default is memory. */
  store?: Store;
  /** Separated by spaces; `openid` is always added. The default is `openid email profile`. */
  scope?: string;
  /** The API that access tokens are for: one of the Client's `audiences`. */
  resource?: string;
  /** How long after sign-in a session ends at the latest. The default is 30 days. */
  sessionSeconds?: number;
  /** Whether signing out leads on to the issuer, to end its session too. The default is true. */
  logoutAtIssuer?: boolean;
  /** Where people land after signing out: one of the Client's `post_logout_redirect_uris`. */
  postLogoutRedirectUri?: string;
  /** Skips the issuer's sign-out confirmation, at the price of showing the ID token to the browser. The default is false. */
  sendIdTokenHint?: boolean;
  /** Replaces the plain page that a failed sign-in shows. */
  renderError?: (failure: SignInFailure) => Response | Promise<Response>;
}

export interface SignInFailure {
  error: AuthError;
  /** The HTTP status that suits the error. */
  status: number;
  /** Starts the sign-in again, towards the same page. */
  retryUrl: string;
}
