import { resolveConfig } from './config.js';
import { Cookies } from './cookies.js';
import { Flows } from './flows.js';
import type { HasHeaders } from './headers.js';
import { IssuerClient } from './issuer/client.js';
import type { AuthOptions } from './options.js';
import { Refresher } from './refresher.js';
import { callbackRoute } from './routes/callback.js';
import type { Context, Route } from './routes/context.js';
import { loginRoute } from './routes/login.js';
import { logoutRoute } from './routes/logout.js';
import { loginUrl } from './routes/return-to.js';
import { sessionRoute } from './routes/session.js';
import { Sessions } from './sessions.js';
import { GuardedStore } from './store.js';
import type { Session } from './user.js';

export interface Auth {
  /** Answers `GET /auth/login`, `GET /auth/callback`, `POST /auth/logout` and `GET /auth/session`, and nothing else. */
  handler: (request: Request) => Promise<Response | undefined>;
  /**
   * Who is signed in, or null. It keeps answering while the issuer is down.
   * @throws {TemporaryAuthError} when the store fails
   */
  getSession: (request: HasHeaders) => Promise<Session | null>;
  /**
   * A live access token, or null when nobody is signed in.
   * @throws {TemporaryAuthError} when the token has expired and cannot be refreshed for now, or the store fails
   */
  getAccessToken: (request: HasHeaders) => Promise<string | null>;
  /** The link that signs a person in and then leads to `returnTo`. */
  loginUrl: (returnTo?: string) => string;
}

/** @throws {TypeError} naming the option that is missing or wrong */
export function createAuth(options: AuthOptions): Auth {
  const config = resolveConfig(options);
  const store = new GuardedStore(config.store, config.timeoutMs);
  const cookies = new Cookies(config);
  const issuer = new IssuerClient(config);
  const sessions = new Sessions(config, store);
  const refresher = new Refresher(sessions, issuer, config.report);
  const context: Context = { config, cookies, issuer, sessions, flows: new Flows(config, store) };

  async function getSession(request: HasHeaders): Promise<Session | null> {
    const id = cookies.sessionId(request);
    const record = id === undefined ? null : await refresher.session(id);
    return record && { user: record.user };
  }

  async function getAccessToken(request: HasHeaders): Promise<string | null> {
    const id = cookies.sessionId(request);
    const record = id === undefined ? null : await refresher.sessionWithLiveToken(id);
    return record && record.tokens.accessToken;
  }

  const routes = new Map<string, Route>([
    [`GET ${config.routesPath}login`, loginRoute(context)],
    [`GET ${config.routesPath}callback`, callbackRoute(context)],
    [`POST ${config.routesPath}logout`, logoutRoute(context)],
    [`GET ${config.routesPath}session`, sessionRoute(config, getSession)],
  ]);

  /** Only the path counts: behind a proxy the request's host is not the app's, and a caller can choose it. */
  async function handler(request: Request): Promise<Response | undefined> {
    const { pathname, searchParams } = new URL(request.url);
    return routes.get(`${request.method} ${pathname}`)?.(request, searchParams);
  }

  return { handler, getSession, getAccessToken, loginUrl: (returnTo) => loginUrl(config, returnTo) };
}
