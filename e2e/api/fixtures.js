// Real objects for Schemathesis. Each operation gets its own, so that no delete spoils another's run.
import { uniqueEmail } from '@auth-platform/testkit';
import { calculatePKCECodeChallenge, randomPKCECodeVerifier } from 'openid-client';
import { addAuthenticator } from '../support/authenticator.js';

/**
 * @typedef {object} Fixture
 * @property {string} authorization the header
 * @property {Record<string, string>} path values for path parameters
 * @property {Record<string, unknown>} body values for fields of the body
 */

/**
 * @param {import('../support/site.js').Server} server
 * @param {import('playwright-core').Page} page makes the passkeys
 */
export async function prepareFixtures(server, page) {
  const { management, issuer } = server;
  const { environmentPath } = management;
  const app = await management.createClient({ direct_auth: true, audiences: ['https://api.example.com'] });
  const basic = `Basic ${btoa(`${app.id}:${app.secret}`)}`;
  const verifier = randomPKCECodeVerifier();
  const start = { client_id: app.id, code_challenge: await calculatePKCECodeChallenge(verifier), scope: 'account' };
  const authenticator = await addAuthenticator(page);
  await page.goto(`${issuer}/error`);

  async function post(path, authorization, body) {
    const isForm = body instanceof URLSearchParams;
    const response = await fetch(issuer + path, {
      method: 'POST',
      headers: { authorization, ...(isForm ? {} : { 'content-type': 'application/json' }) },
      body: isForm ? body : JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`POST ${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  const firstId = async (list) => (await management.request('GET', list)).data[0].id;

  async function mailedCode(email = uniqueEmail()) {
    const { challenge_id } = await post('/auth/v1/otp/start', basic, { ...start, email });
    return { challenge_id, code: await server.mail.nextCode(email) };
  }

  async function signedInPerson() {
    const email = uniqueEmail();
    const { authorization_code: code } = await post('/auth/v1/otp/verify', basic, await mailedCode(email));
    const exchange = new URLSearchParams({ grant_type: 'authorization_code', code, code_verifier: verifier });
    const { access_token } = await post('/oauth2/token', basic, exchange);
    return { id: await firstId(`${environmentPath}/users?email=${email}`), bearer: `Bearer ${access_token}` };
  }

  async function newCredential({ bearer }) {
    const { challenge_id, options } = await post('/auth/v1/me/passkeys/start', bearer, {});
    await authenticator.clear();
    const create = async (json) =>
      (
        await navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(json) })
      ).toJSON();
    return { challenge_id, credential: await page.evaluate(create, options) };
  }

  const addPasskey = async (person) => post('/auth/v1/me/passkeys', person.bearer, await newCredential(person));

  async function assertion() {
    await addPasskey(await signedInPerson());
    const { challenge_id, options } = await post('/auth/v1/passkeys/start', basic, start);
    const get = async (json) =>
      (await navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(json) })).toJSON();
    return { challenge_id, credential: await page.evaluate(get, options) };
  }

  async function failedRequestId() {
    const headers = { authorization: `Bearer ${server.apiKey}` };
    return (await (await fetch(`${server.url}/management/v1${environmentPath}/users/none`, { headers })).json())
      .request_id;
  }

  /** The id of an object in each collection, by the path segment that comes before the parameter. */
  const objects = {
    'api-keys': async () => (await management.request('POST', '/api-keys', { name: 'Spare', scopes: ['read'] })).id,
    members: async () => (await management.request('POST', '/members', { email: uniqueEmail(), role: 'viewer' })).id,
    'audit-events': () => firstId('/audit-events'),
    environments: async ({ changesIt }) =>
      changesIt ? (await management.request('POST', '/environments', { name: 'Spare' })).id : server.environmentId,
    clients: async () => (await management.createClient()).id,
    secrets: async ({ ids }) =>
      (await management.request('POST', `${environmentPath}/clients/${ids.client_id}/secrets`, {})).id,
    'signing-keys': async ({ ids }) => firstId(`/environments/${ids.environment_id}/signing-keys`),
    users: ({ person }) => person.id,
    grants: ({ person }) => firstId(`${environmentPath}/users/${person.id}/grants`),
    sessions: ({ person }) => firstId(`${environmentPath}/users/${person.id}/sessions`),
    passkeys: ({ person }) => firstId(`${environmentPath}/users/${person.id}/passkeys`),
    requests: failedRequestId,
  };

  const bodies = {
    createApiKey: () => ({
      scopes: ['read'],
      environment_id: server.environmentId,
      expires_at: '2099-01-01T00:00:00Z',
    }),
    startOtp: () => ({ ...start, resource: app.audiences[0] }),
    startPasskeySignIn: () => ({ ...start, resource: app.audiences[0] }),
    resendOtp: () => mailedCode(),
    verifyOtp: () => mailedCode(),
    verifyPasskey: assertion,
    addPasskey: newCredential,
  };

  /**
   * Undefined when the path names a collection that nothing here can fill.
   * @param {{ method: string, path: string, operationId: string }} operation
   * @returns {Promise<Fixture | undefined>}
   */
  return async function fixtureFor({ method, path, operationId }) {
    const parameters = [...path.matchAll(/([\w-]+)\/\{(\w+)\}/g)];
    if (parameters.some(([, collection]) => !objects[collection])) return undefined;

    const isOwn = path.startsWith('/auth/v1/me');
    const person = isOwn || path.includes('{user_id}') ? await signedInPerson() : undefined;
    if (person && path.includes('/passkeys') && method !== 'post') await addPasskey(person);

    const ids = {};
    for (const [segments, collection, name] of parameters) {
      const changesIt = method !== 'get' && (path.endsWith(segments) || path.includes('/signing-keys'));
      ids[name] = await objects[collection]({ ids, person, changesIt });
    }
    const authorization = isOwn ? person.bearer : path.startsWith('/auth/') ? basic : `Bearer ${server.apiKey}`;
    return { authorization, path: ids, body: (await bodies[operationId]?.(person)) ?? {} };
  };
}
