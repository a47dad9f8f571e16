import { Authenticator } from '../load/authenticator.js';
import { Browser } from '../load/browser.js';
import { draw, makeMany } from '../load/drive.js';
import { emailOf } from './provider.js';
import { newPkce, SCOPE } from './relying-party.js';

/** @typedef {import('./tenant.js').Tenant} Tenant */
/** @typedef {import('../load/connection.js').Connection} Connection */
/** @typedef {(tenant: Tenant) => Promise<import('../load/drive.js').Step>} Operation */

/**
 * The Public Authentication API, as an app with its own screens calls it.
 * @param {Tenant} tenant
 */
export async function directApi(tenant) {
  const [client] = await tenant.clients('public', 'ES256');
  /** @type {(connection: Connection, path: string, body: unknown, headers?: string, status?: number) => Promise<any>} */
  const call = async (connection, path, body, headers, status) =>
    (await connection.sendJson('POST', `${tenant.base}/auth/v1${path}`, body, headers)).json(status);

  /**
   * @param {Connection} connection
   * @param {string} email
   */
  async function signInByCode(connection, email, scope = SCOPE) {
    const [mailed, pkce] = [await tenant.server.mail.expect(email), newPkce()];
    const start = { client_id: client.id, email, code_challenge: pkce.challenge, scope };
    const { challenge_id } = await call(connection, '/otp/start', start);
    const { authorization_code } = await call(connection, '/otp/verify', { challenge_id, code: await mailed.code });
    return client.exchange(connection, authorization_code, pkce.verifier, email);
  }

  /**
   * @param {Connection} connection
   * @param {number} person
   */
  async function addPasskey(connection, person) {
    const { accessToken } = await signInByCode(connection, emailOf(person), `${SCOPE} account`);
    const bearer = `authorization: Bearer ${accessToken}\r\n`;
    const { challenge_id, options } = await call(connection, '/me/passkeys/start', {}, bearer);
    const authenticator = new Authenticator(tenant.origin);
    await call(connection, '/me/passkeys', { challenge_id, credential: authenticator.create(options) }, bearer, 201);
    return authenticator;
  }

  /**
   * @param {Connection} connection
   * @param {Authenticator} authenticator
   * @param {string} email
   */
  async function signInByPasskey(connection, authenticator, email) {
    const pkce = newPkce();
    const start = { client_id: client.id, code_challenge: pkce.challenge };
    const { challenge_id, options } = await call(connection, '/passkeys/start', start);
    const proof = { challenge_id, credential: authenticator.get(options) };
    const { authorization_code } = await call(connection, '/passkeys/verify', proof);
    return client.exchange(connection, authorization_code, pkce.verifier, email);
  }

  return { signInByCode, addPasskey, signInByPasskey };
}

/** @type {Operation} */
async function directEmailCode(tenant) {
  const { signInByCode } = await directApi(tenant);
  await tenant.browsers();
  return (connection, lane) => signInByCode(connection, emailOf(draw(lane, tenant.users)));
}

/** @type {Operation} */
async function hostedEmailCode(tenant) {
  const [client] = await tenant.clients('public', 'ES256');
  await tenant.browsers();
  return (connection, lane) => tenant.logIn(connection, client, emailOf(draw(lane, tenant.users)));
}

/** @type {Operation} */
async function passkey(tenant) {
  const { addPasskey, signInByPasskey } = await directApi(tenant);
  const authenticators = await tenant.fixture('passkeys', () => makeMany(tenant.port, tenant.people, addPasskey));
  return (connection, lane) => {
    const person = draw(lane, tenant.people);
    return signInByPasskey(connection, authenticators[person], emailOf(person));
  };
}

/** @type {Operation} */
async function loginPage(tenant) {
  const [client] = await tenant.clients('public', 'ES256');
  const url = client.authorizeUrl(newPkce().challenge);
  return async (connection) => {
    const page = await new Browser(tenant.origin).visit(connection, url);
    page.expect(200).check(page.body.includes('name="email"'), 'the email form');
  };
}

/** Every sign-in is a returning user's, and ends with the code exchange. */
export const SIGN_IN = {
  'email-code sign-in, API': directEmailCode,
  'email-code sign-in, Hosted Login': hostedEmailCode,
  'passkey sign-in, API': passkey,
  'authorize and login page': loginPage,
};
