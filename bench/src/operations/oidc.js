import { draw } from '../load/drive.js';
import { emailOf } from './provider.js';

/** @typedef {(provider: import('./provider.js').Provider) => Promise<import('../load/drive.js').Step>} Operation */
/** @typedef {import('./relying-party.js').Algorithm} Algorithm */

/** @type {(alg: Algorithm) => Operation} */
const clientCredentials = (alg) => async (provider) => {
  const clients = await provider.clients('machine', alg);
  return async (connection, lane) => {
    const client = clients[draw(lane, clients.length)];
    client.checkMachineToken(await client.askForMachineToken(connection));
  };
};

/** @type {(kind: import('./provider.js').ClientKind, alg: Algorithm) => Operation} */
const refresh = (kind, alg) => async (provider) => {
  const { client, grants } = await provider.grants(kind, alg);
  return (connection, lane) => client.refresh(connection, grants[draw(lane, grants.length)]);
};

/** @type {Operation} */
async function userInfo(provider) {
  const { grants } = await provider.grants('confidential', 'ES256');
  return async (connection, lane) => {
    const person = draw(lane, grants.length);
    const { accessToken, subject } = grants[person];
    const reply = await connection.get(`${provider.base}/oauth2/userinfo`, `authorization: Bearer ${accessToken}\r\n`);
    const { sub, email } = reply.json();
    reply.check(sub === subject && email === emailOf(person), "this person's claims");
  };
}

/** @type {Operation} */
async function introspection(provider) {
  const { client, grants } = await provider.grants('confidential', 'ES256');
  return async (connection, lane) => {
    const { accessToken, subject } = grants[draw(lane, grants.length)];
    const reply = await client.post(connection, 'introspect', `token=${accessToken}`);
    const { active, sub } = reply.json();
    reply.check(active === true && sub === subject, "this person's active token");
  };
}

/**
 * The document is checked once; after that, every reply must repeat it.
 * @type {(name: string, isValid: (document: any, issuer: string) => boolean) => Operation}
 */
const wellKnown = (name, isValid) => async (provider) => {
  let checked = '';
  return async (connection) => {
    const reply = await connection.get(`${provider.base}/.well-known/${name}`);
    checked ||= reply.check(isValid(reply.json(), provider.issuer), `this issuer's ${name}`).body;
    reply.expect(200).check(reply.body === checked, 'the same document as before');
  };
};

/** @type {Operation} */
async function singleSignOn(provider) {
  const signOn = await provider.singleSignOn('confidential', 'ES256');
  return (connection, lane) => signOn(connection, draw(lane, provider.people));
}

/** @satisfies {Record<string, Operation>} */
export const OIDC = {
  'client_credentials, ES256': clientCredentials('ES256'),
  'client_credentials, RS256': clientCredentials('RS256'),
  'rotating refresh, ES256': refresh('public', 'ES256'),
  'rotating refresh, RS256': refresh('public', 'RS256'),
  'confidential refresh, ES256': refresh('confidential', 'ES256'),
  UserInfo: userInfo,
  introspection,
  discovery: wellKnown('openid-configuration', (document, issuer) => document.issuer === issuer),
  JWKS: wellKnown('jwks.json', (document) => document.keys.length > 0),
  'single sign-on and exchange': singleSignOn,
};
