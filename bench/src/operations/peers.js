import { randomUUID } from 'node:crypto';
import { draw, makeMany } from '../load/drive.js';
import { startPeer } from '../system/peer.js';
import { PEOPLE } from './index.js';
import { OIDC } from './oidc.js';
import { emailOf, MACHINES, Provider } from './provider.js';
import { MACHINE_SCOPE, REDIRECT_URI, SCOPE } from './relying-party.js';

const APP = { grant_types: ['authorization_code', 'refresh_token'], redirect_uris: [REDIRECT_URI] };
const CLIENT_METADATA = {
  machine: { grant_types: ['client_credentials'], response_types: [], redirect_uris: [] },
  public: { ...APP, token_endpoint_auth_method: 'none' },
  confidential: APP,
};

/**
 * @typedef {object} Rival
 * @property {import('../system/peer.js').Peer} peer
 * @property {(operation: string) => Promise<import('../load/drive.js').Step>} prepare
 */

/**
 * It answers the very requests that we do, under the same checks.
 * @returns {Promise<Rival>}
 */
export async function startOidcProvider() {
  const secret = randomUUID();
  /** @type {(kind: string, alg: string, index: number) => { id: string, secret?: string }} */
  const credentials = (kind, alg, index) => ({ id: `${kind}-${alg}-${index}`, ...(kind !== 'public' && { secret }) });
  const clients = Object.entries(CLIENT_METADATA).flatMap(([kind, metadata]) =>
    ['ES256', 'RS256'].flatMap((alg) =>
      Array.from({ length: kind === 'machine' ? MACHINES : 1 }, (_, index) => {
        const { id, secret } = credentials(kind, alg, index);
        return { ...metadata, client_id: id, client_secret: secret, id_token_signed_response_alg: alg };
      }),
    ),
  );

  const settings = { clients, scope: SCOPE, machineScope: MACHINE_SCOPE };
  const peer = await startPeer('oidc-provider', '/.well-known/openid-configuration', settings);
  const provider = new Provider(peer.url, PEOPLE, {
    register: async (kind, alg, index) => credentials(kind, alg, index),
    logIn: (connection, browser, url, email) => browser.visit(connection, `${url}&login_hint=${email}`),
  });
  return { peer, prepare: (operation) => OIDC[/** @type {keyof typeof OIDC} */ (operation)](provider) };
}

/**
 * Its sign-in is two requests that end in a session: no mail, and no token to sign.
 * @returns {Promise<Rival>}
 */
export async function startBetterAuth() {
  const code = '31415926';
  const peer = await startPeer('better-auth', '/api/auth/ok', { code });
  const origin = `origin: ${peer.url}\r\n`;

  /** @type {(connection: import('../load/connection.js').Connection, person: number) => Promise<void>} */
  async function signIn(connection, person) {
    const email = emailOf(person);
    const start = { email, type: 'sign-in' };
    const sent = await connection.sendJson('POST', '/api/auth/email-otp/send-verification-otp', start, origin);
    sent.check(sent.json().success, 'success');
    const reply = await connection.sendJson('POST', '/api/auth/sign-in/email-otp', { email, otp: code }, origin);
    const { token, user } = reply.json();
    reply.check(token && user.email === email, "this person's session");
  }

  async function prepare() {
    await makeMany(peer.port, PEOPLE, signIn);
    return /** @type {typeof signIn} */ (connection, lane) => signIn(connection, draw(lane, PEOPLE));
  }
  return { peer, prepare };
}
