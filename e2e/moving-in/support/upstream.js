import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after } from 'node:test';
import { listen } from '@auth-platform/testkit';
import Provider from 'oidc-provider';
import { follow, submit } from '../../support/browser.js';

/** @typedef {{ email: string, email_verified: boolean, name?: string }} Claims */

const NAME = 'Acme SSO';
const CLIENT_ID = 'auth-platform';
// It has characters that HTTP Basic needs form-encoded.
const CLIENT_SECRET = 'a secret: 100% +/=';
const HOUR_SECONDS = 3600;

// The package's own development pages load a font from the internet.
const LOGIN_PAGE = `<!doctype html><title>${NAME}</title><form method="post"><input name="account"></form>`;

/**
 * Runs the npm package oidc-provider on loopback for one test file, and adds it to the server as a provider
 * that is authoritative for example.com.
 * @param {import('../../support/site.js').Server} server
 */
export async function useUpstream({ management }) {
  const http = createServer();
  const { url, close } = await listen(http);
  after(close);
  const registered = await management.request('POST', `${management.environmentPath}/providers`, {
    type: 'oidc',
    name: NAME,
    issuer: url,
    client_id: CLIENT_ID,
    client_secret: CLIENT_SECRET,
    authoritative_domains: ['example.com'],
  });

  /** @type {Map<string, Claims>} */
  const accounts = new Map();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = new Provider(url, {
    clients: [{ client_id: CLIENT_ID, client_secret: CLIENT_SECRET, redirect_uris: [registered.redirect_uri] }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: Object.fromEntries(
      ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((kind) => [kind, HOUR_SECONDS]),
    ),
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, ...accounts.get(sub) }),
    }),
  });

  const serveProtocol = provider.callback();
  http.on('request', async (request, response) => {
    if (!request.url?.startsWith('/interaction/')) return serveProtocol(request, response);
    if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get('account') ?? '';
    const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
    grant.addOIDCScope('openid email profile');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  });

  return {
    name: NAME,
    /**
     * Returns the new account's subject.
     * @param {Claims} claims
     */
    addAccount(claims) {
      const subject = randomUUID();
      accounts.set(subject, claims);
      return subject;
    },
    /**
     * From the address form: goes to the provider, signs in there, and comes back.
     * @param {import('playwright-core').Page} page
     * @param {string} subject
     */
    async signIn(page, subject) {
      await follow(page, `Continue with ${NAME}`);
      await submit(page, 'account', subject);
    },
  };
}
