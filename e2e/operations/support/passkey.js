/// <reference lib="dom" />
import { launchChromium } from '@auth-platform/testkit';
import { CODE_CHALLENGE } from './api.js';
import { ok } from './http.js';

/** @typedef {import('./api.js').Api} Api */

/**
 * A person's passkey, in Chromium's virtual authenticator. Each ceremony begins on one node and ends on another.
 * @param {import('./scope.js').Scope} scope
 * @param {string} issuer
 */
export async function passkeyHolder(scope, issuer) {
  const browser = await launchChromium();
  scope.defer(() => browser.close());
  const page = await browser.newPage();
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('WebAuthn.enable');
  await devTools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  await page.goto(`${issuer}/error`);

  /** @param {any} options creation options, which name a user, or request options */
  const answer = (options) =>
    page.evaluate(async (json) => {
      const credential = json.user
        ? await navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(json) })
        : await navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(json) });
      return /** @type {PublicKeyCredential} */ (credential).toJSON();
    }, options);

  return {
    /**
     * @param {Api} first
     * @param {Api} second
     * @param {string} accessToken
     */
    async register(first, second, accessToken) {
      const headers = { authorization: `Bearer ${accessToken}` };
      const { challenge_id, options } = await ok(first.send('/auth/v1/me/passkeys/start', { json: {}, headers }));
      await ok(
        second.send('/auth/v1/me/passkeys', { json: { challenge_id, credential: await answer(options) }, headers }),
      );
    },
    /**
     * Returns the tokens.
     * @param {Api} first
     * @param {Api} second
     * @param {import('./api.js').Client} client
     */
    async signIn(first, second, client) {
      const start = { client_id: client.id, code_challenge: CODE_CHALLENGE };
      const { challenge_id, options } = await ok(first.asClient(client, '/auth/v1/passkeys/start', { json: start }));
      const json = { challenge_id, credential: await answer(options) };
      const verified = await ok(second.asClient(client, '/auth/v1/passkeys/verify', { json }));
      return ok(first.exchange(client, verified.authorization_code));
    },
  };
}
