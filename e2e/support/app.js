import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '@auth-platform/testkit';
import * as oidc from 'openid-client';

/** @typedef {{ tokens?: oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers }} Visitor */
/** @typedef {{ redirect: URL | string } | { json: unknown }} Reply */

/**
 * A web app built on openid-client. It stands on 127.0.0.1, which is another site than an issuer on localhost.
 * `/login` passes its query on to the authorize request; every page is JSON.
 * @param {{ issuer: string, management: import('./site.js').Server['management'] }} server
 */
export async function startApp({ issuer, management }) {
  const http = createServer();
  const { url, close } = await listen(http);
  const redirectUri = `${url}/callback`;
  const client = await management.createClient({
    name: 'Notebook',
    redirect_uris: [redirectUri],
    post_logout_redirect_uris: [`${url}/`],
  });
  const config = await oidc.discovery(new URL(issuer), client.id, client.secret, undefined, {
    execute: [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks],
  });

  /** @type {Map<string, Visitor>} */
  const visitors = new Map();
  /** By state, since another site's POST brings no cookie. @type {Map<string, oidc.AuthorizationCodeGrantChecks>} */
  const flows = new Map();
  /** The method of each request to the callback. @type {string[]} */
  const callbacks = [];

  /** @param {Visitor} visitor */
  function tokensOf({ tokens }) {
    if (!tokens) throw new Error('signed out');
    return tokens;
  }

  /** @type {Record<string, (request: Request, visitor: Visitor) => Promise<Reply>>} */
  const routes = {
    '/': async (_, visitor) => ({ json: { claims: visitor.tokens?.claims() ?? null } }),
    async '/login'(request) {
      const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
      flows.set(state, { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier });
      const parameters = {
        redirect_uri: redirectUri,
        scope: 'openid email profile',
        state,
        nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        ...Object.fromEntries(new URL(request.url).searchParams),
      };
      return { redirect: oidc.buildAuthorizationUrl(config, parameters) };
    },
    async '/callback'(request, visitor) {
      callbacks.push(request.method);
      const answer = new URLSearchParams(new URL(request.url).search || (await request.clone().text()));
      visitor.tokens = await oidc.authorizationCodeGrant(config, request, flows.get(answer.get('state') ?? ''));
      return { redirect: '/' };
    },
    async '/refresh'(_, visitor) {
      const earlier = tokensOf(visitor);
      const later = await oidc.refreshTokenGrant(config, earlier.refresh_token ?? '');
      visitor.tokens = Object.assign(later, { refresh_token: later.refresh_token ?? earlier.refresh_token });
      return { json: { claims: later.claims(), renewed: later.access_token !== earlier.access_token } };
    },
    async '/userinfo'(_, visitor) {
      const tokens = tokensOf(visitor);
      return { json: await oidc.fetchUserInfo(config, tokens.access_token, tokens.claims()?.sub ?? '') };
    },
    // The tokens are kept, so that a test can see the issuer refuse them.
    async '/logout'(_, visitor) {
      const parameters = { id_token_hint: tokensOf(visitor).id_token ?? '', post_logout_redirect_uri: `${url}/` };
      return { redirect: oidc.buildEndSessionUrl(config, parameters) };
    },
  };

  http.on('request', async (incoming, response) => {
    const target = new URL(incoming.url ?? '', url);
    const route = routes[target.pathname];
    if (!route) return response.writeHead(404).end();

    const id = /\bvisitor=([\w-]+)/.exec(incoming.headers.cookie ?? '')?.[1] ?? randomUUID();
    const visitor = visitors.get(id) ?? {};
    visitors.set(id, visitor);
    response.setHeader('set-cookie', `visitor=${id}; HttpOnly; SameSite=Lax`).setHeader('cache-control', 'no-store');

    const post = { method: 'POST', headers: { 'content-type': incoming.headers['content-type'] ?? '' } };
    const request = new Request(target, incoming.method === 'POST' ? { ...post, body: await text(incoming) } : {});
    const reply = await route(request, visitor).catch((error) => ({
      json: { error: error.error ?? error.cause?.[0]?.parameters?.error ?? error.message },
    }));
    if ('redirect' in reply) return response.writeHead(303, { location: String(reply.redirect) }).end();
    response.writeHead(200, { 'content-type': 'text/plain; charset=utf-8' }).end(JSON.stringify(reply.json));
  });

  return { url, clientId: /** @type {string} */ (client.id), callbacks, close };
}
