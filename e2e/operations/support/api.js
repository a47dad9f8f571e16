import { createHash } from 'node:crypto';
import { uniqueEmail } from '@auth-platform/testkit';
import { ok, send } from './http.js';

const VERIFIER = 'the-same-pkce-verifier-serves-all-of-these-sign-ins';
export const CODE_CHALLENGE = createHash('sha256').update(VERIFIER).digest('base64url');

/** @typedef {{ id: string, secret?: string }} Client */
/** @typedef {{ workspace_id: string, environment_id: string, issuer: string, api_key: string }} Workspace */

/** The calls of an app and of an operator's script, sent to one address. None throws on a status. */
export class Api {
  /**
   * @param {string} url
   * @param {Workspace} workspace
   * @param {string} [ca]
   */
  constructor(url, workspace, ca) {
    this.url = url;
    this.workspace = workspace;
    this.ca = ca;
    this.environment = `/environments/${workspace.environment_id}`;
  }

  /**
   * @param {string} path
   * @param {import('./http.js').Sending} [options]
   */
  send(path, options) {
    return send(this.url + path, { ca: this.ca, ...options });
  }

  /**
   * @param {string} method
   * @param {string} path below `/management/v1`
   * @param {unknown} [json]
   * @param {{ idempotencyKey?: string, apiKey?: string }} [options]
   */
  manage(method, path, json, { idempotencyKey, apiKey = this.workspace.api_key } = {}) {
    const headers = { authorization: `Bearer ${apiKey}`, ...(idempotencyKey && { 'idempotency-key': idempotencyKey }) };
    return this.send(`/management/v1${path}`, { method, headers, json });
  }

  /**
   * A write that a repeat with the same name must not do again.
   * @param {string} name
   */
  keyedWrite(name) {
    return this.manage('POST', `${this.environment}/clients`, { name, type: 'confidential' }, { idempotencyKey: name });
  }

  /**
   * @param {'public' | 'confidential'} type
   * @param {Record<string, unknown>} [fields]
   * @returns {Promise<Client>}
   */
  createClient(type, fields) {
    const grants = ['authorization_code', 'refresh_token', ...(type === 'public' ? [] : ['client_credentials'])];
    const body = { name: 'App', type, direct_auth: true, grant_types: grants, ...fields };
    return ok(this.manage('POST', `${this.environment}/clients`, body));
  }

  /**
   * @param {Client} client
   * @param {string} path
   * @param {import('./http.js').Sending} options
   */
  asClient(client, path, options) {
    const basic = client.secret && { authorization: `Basic ${btoa(`${client.id}:${client.secret}`)}` };
    return this.send(path, { ...options, headers: { ...basic, ...options.headers } });
  }

  /**
   * @param {Client} client
   * @param {string} email
   * @param {Record<string, string>} [headers]
   */
  startCode(client, email, headers) {
    const json = { client_id: client.id, email, code_challenge: CODE_CHALLENGE, scope: 'openid email account' };
    return this.asClient(client, '/auth/v1/otp/start', { json, headers });
  }

  /**
   * @param {Client} client
   * @param {string} challengeId
   * @param {string} code
   */
  verifyCode(client, challengeId, code) {
    return this.asClient(client, '/auth/v1/otp/verify', { json: { challenge_id: challengeId, code } });
  }

  /**
   * @param {Client} client
   * @param {Record<string, string>} form
   */
  token(client, form) {
    return this.asClient(client, '/oauth2/token', { form: client.secret ? form : { client_id: client.id, ...form } });
  }

  /**
   * @param {Client} client
   * @param {string} code
   * @param {Record<string, string>} [extra]
   */
  exchange(client, code, extra) {
    return this.token(client, { grant_type: 'authorization_code', code, code_verifier: VERIFIER, ...extra });
  }

  /**
   * @param {Client} client
   * @param {string} refreshToken
   */
  refresh(client, refreshToken) {
    return this.token(client, { grant_type: 'refresh_token', refresh_token: refreshToken });
  }

  /** @param {Client} client */
  machineToken(client) {
    return this.token(client, { grant_type: 'client_credentials' });
  }

  /** @param {string} accessToken */
  userInfo(accessToken) {
    return this.send('/oauth2/userinfo', { headers: { authorization: `Bearer ${accessToken}` } });
  }

  /**
   * Signs a new person in, and returns the tokens.
   * @param {Client} client
   * @param {{ nextCode(address: string): Promise<string> }} mail
   */
  async signIn(client, mail, email = uniqueEmail()) {
    const started = await ok(this.startCode(client, email));
    const verified = await ok(this.verifyCode(client, started.challenge_id, await mail.nextCode(email)));
    return ok(this.exchange(client, verified.authorization_code));
  }
}

export const CALLBACK = 'http://127.0.0.1/callback';

/** @param {Client} client one that lists `CALLBACK` */
export function authorizePath(client) {
  const request = { client_id: client.id, redirect_uri: CALLBACK, response_type: 'code', scope: 'openid email' };
  return `/oauth2/authorize?${new URLSearchParams({ ...request, code_challenge: CODE_CHALLENGE, code_challenge_method: 'S256' })}`;
}
