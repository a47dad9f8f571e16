import assert from 'node:assert/strict';
import { after, before, beforeEach } from 'node:test';
import { fileURLToPath } from 'node:url';
import {
  completeHostedLogin,
  installPacked,
  startServerBehindProxy,
  uniqueEmail,
  UserAgent,
} from '@auth-platform/testkit';
import KeyvRedis from '@keyv/redis';
import { Keyv } from 'keyv';

export const packed = await installPacked(fileURLToPath(new URL('..', import.meta.url)));
export const sdk = await packed.import('@auth-platform/server');

export const SECRET = 'a test secret of at least 32 characters';
export const TOKEN_ENDPOINT = '/oauth2/token';
/** Short enough that `advanceClock` can pass it twice within the tolerance for ID tokens. */
export const TOKEN_SECONDS = 20;

/** One server behind a fault proxy for a whole test file; each test starts with a clean proxy. */
export function useServer() {
  const server = {};
  before(async () => Object.assign(server, await startServerBehindProxy()));
  beforeEach(() => server.proxy.reset());
  after(() => server.close?.());
  return server;
}

/** Moves this process's clock, and not the server's, until the test ends. */
export function advanceClock(t, seconds) {
  const { now } = Date;
  Date.now = () => now() + seconds * 1000;
  t.after(() => (Date.now = realNow));
}
const realNow = Date.now;

export const expireToken = (t) => advanceClock(t, TOKEN_SECONDS + 1);

export const claimsOf = (jwt) => JSON.parse(Buffer.from(jwt.split('.')[1], 'base64url').toString());

export const isCallback = (url) => new URL(url).pathname.endsWith('/auth/callback');

export const redisStore = (url) =>
  new Keyv({ store: new KeyvRedis(url, { throwOnErrors: true }), throwOnErrors: true });

/** For `assert.rejects`. */
export const temporary = (code) => (error) => {
  assert.ok(error instanceof sdk.TemporaryAuthError, error);
  assert.equal(error.code, code);
  return true;
};

export async function userInfoStatus(server, token) {
  const response = await fetch(`${server.issuer}/oauth2/userinfo`, { headers: { authorization: `Bearer ${token}` } });
  await response.arrayBuffer();
  return response.status;
}

/** Registers a Client and runs an app for it in this process. Its pages other than the SDK's say "app page". */
export async function openApp(server, { client: fields, baseUrl = 'http://localhost:3000', ...overrides } = {}) {
  const client = await server.management.createClient({
    redirect_uris: [`${baseUrl}/auth/callback`],
    access_token_ttl: TOKEN_SECONDS,
    ...fields,
  });
  const errors = [];
  const options = {
    issuer: server.issuer,
    clientId: client.id,
    clientSecret: client.secret,
    baseUrl,
    secret: SECRET,
    store: sdk.memoryStore(),
    onError: (error) => errors.push(error),
    ...overrides,
  };

  const app = {
    client,
    baseUrl,
    options,
    errors,
    auth: sdk.createAuth(options),
    /** What another process of the same app would have. */
    sibling: (changes) => sdk.createAuth({ ...options, ...changes }),
    /** Replaceable, to put a framework in front of the SDK. */
    serve: async (request) => (await app.auth.handler(request)) ?? new Response('app page'),
    visitor: () => new Visitor(server, app),
    async signIn() {
      const visitor = app.visitor();
      const page = await visitor.signIn();
      assert.equal(page.body, 'app page');
      return visitor;
    },
  };
  return app;
}

/** One person's browser, which can reach the app and the issuer and nothing else. */
class Visitor {
  email = uniqueEmail();

  constructor(server, app) {
    this.server = server;
    this.app = app;
    this.agent = new UserAgent((request) => {
      const { origin } = new URL(request.url);
      if (origin === new URL(app.baseUrl).origin) return app.serve(request);
      assert.equal(origin, server.url, 'the browser was sent to a foreign site');
      return fetch(request);
    });
  }

  /** A request to the app with the cookies held now. */
  request() {
    return this.agent.buildRequest(`${this.app.baseUrl}/`);
  }

  cookies() {
    return this.agent.jar.getCookiesSync(this.app.baseUrl);
  }

  session() {
    return this.app.auth.getSession(this.request());
  }

  token() {
    return this.app.auth.getAccessToken(this.request());
  }

  loginUrl(returnTo) {
    return `${this.app.baseUrl}/auth/login${returnTo === undefined ? '' : `?${new URLSearchParams({ returnTo })}`}`;
  }

  fillInLogin(emailPage, stopBefore) {
    return completeHostedLogin(this.agent, emailPage, { email: this.email, mail: this.server.mail, stopBefore });
  }

  async signIn(returnTo, stopBefore) {
    return this.fillInLogin(await this.agent.navigate(this.loginUrl(returnTo)), stopBefore);
  }

  /** Signs in at the issuer and returns the callback's URL, not yet visited. */
  async reachCallback(returnTo) {
    return (await this.signIn(returnTo, isCallback)).location;
  }

  signOut(headers = { origin: new URL(this.app.baseUrl).origin }) {
    return this.agent.request(`${this.app.baseUrl}/auth/logout`, { method: 'POST', headers });
  }
}
