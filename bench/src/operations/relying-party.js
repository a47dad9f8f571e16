import { createPublicKey, hash, randomUUID, verify } from 'node:crypto';

export const REDIRECT_URI = 'https://app.example.com/callback';
export const SCOPE = 'openid email';
export const MACHINE_SCOPE = 'reports';

const REDIRECT = `redirect_uri=${encodeURIComponent(REDIRECT_URI)}`;

/** Verifying costs more than signing, so checking every signature would make the load the bottleneck. */
const VERIFY_ONE_IN = 200;

/** @typedef {import('../load/connection.js').Connection} Connection */
/** @typedef {import('../load/connection.js').Reply} Reply */
/** @typedef {'ES256' | 'RS256'} Algorithm */
/** @typedef {{ subject: string, accessToken: string, refreshToken: string }} Grant */

/** @param {string} part */
const decode = (part) => JSON.parse(Buffer.from(part, 'base64url').toString());

export function newPkce() {
  const verifier = randomUUID() + randomUUID();
  return { verifier, challenge: hash('sha256', verifier, 'base64url') };
}

/** One OAuth Client's requests and the checks of their replies; the same for us and for a peer. */
export class RelyingParty {
  /** @type {Map<string, import('node:crypto').KeyObject>} */
  #keys = new Map();
  #tokensSeen = 0;

  /**
   * @param {string} issuer
   * @param {{ id: string, secret?: string, alg: Algorithm }} client
   */
  constructor(issuer, { id, secret, alg }) {
    this.issuer = issuer;
    this.base = new URL(issuer).pathname.replace(/\/$/, '');
    this.id = id;
    this.alg = alg;
    this.authorization = secret ? `authorization: Basic ${btoa(`${id}:${secret}`)}\r\n` : '';
  }

  /**
   * @param {Connection} connection
   * @param {string} endpoint
   * @param {string} form
   */
  post(connection, endpoint, form) {
    const identified = this.authorization ? form : `${form}&client_id=${this.id}`;
    return connection.postForm(`${this.base}/oauth2/${endpoint}`, identified, this.authorization);
  }

  /**
   * @param {Reply} reply
   * @param {unknown} token
   */
  #claims(reply, token) {
    const [header, payload, signature] = String(token).split('.');
    reply.check(signature, 'a JWT');
    const claims = decode(payload);
    reply.check(claims.iss === this.issuer && 1000 * claims.exp > Date.now(), "this issuer's live token");
    if (this.#tokensSeen++ % VERIFY_ONE_IN < 2) {
      const { alg, kid } = decode(header);
      const key = this.#keys.get(kid);
      const signed = Buffer.from(`${header}.${payload}`);
      const valid =
        key && verify('sha256', signed, { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature, 'base64url'));
      reply.check(valid && alg === this.alg, `a valid ${this.alg} signature`);
    }
    return claims;
  }

  /** @param {Connection} connection */
  async loadKeys(connection) {
    const { keys } = (await connection.get(`${this.base}/.well-known/jwks.json`)).json();
    for (const key of keys) this.#keys.set(key.kid, createPublicKey({ key, format: 'jwk' }));
    return this;
  }

  /** @param {Connection} connection */
  askForMachineToken(connection) {
    return this.post(connection, 'token', `grant_type=client_credentials&scope=${MACHINE_SCOPE}`);
  }

  /** @param {Reply} reply */
  checkMachineToken(reply) {
    reply.check(this.#claims(reply, reply.json().access_token).client_id === this.id, "this Client's token");
  }

  /**
   * @param {string} challenge
   * @param {string} [extra] more of the query
   */
  authorizeUrl(challenge, extra = '') {
    const query = `client_id=${this.id}&${REDIRECT}&response_type=code&scope=${encodeURIComponent(SCOPE)}&state=s`;
    return `${this.base}/oauth2/authorize?${query}&code_challenge=${challenge}&code_challenge_method=S256${extra}`;
  }

  /**
   * @param {Connection} connection
   * @param {Reply} redirect the one that leads back to the app
   * @param {string} verifier
   * @param {string} email whom the tokens must be for
   */
  callback(connection, redirect, verifier, email) {
    const location = redirect.header('location') ?? '';
    const code = /[?&]code=([^&]+)/.exec(location)?.[1];
    redirect.check(code && location.startsWith(REDIRECT_URI), 'a redirect to the app with a code');
    return this.exchange(connection, `${code}&${REDIRECT}`, verifier, email);
  }

  /**
   * @param {Connection} connection
   * @param {string} code
   * @param {string} verifier
   * @param {string} email whom the tokens must be for
   * @returns {Promise<Grant>}
   */
  async exchange(connection, code, verifier, email) {
    const reply = await this.post(
      connection,
      'token',
      `grant_type=authorization_code&code_verifier=${verifier}&code=${code}`,
    );
    const tokens = reply.json();
    const claims = this.#claims(reply, tokens.id_token);
    reply.check(claims.email === email && tokens.access_token && tokens.refresh_token, 'three tokens for this person');
    return { subject: claims.sub, accessToken: tokens.access_token, refreshToken: tokens.refresh_token };
  }

  /**
   * @param {Connection} connection
   * @param {Grant} grant
   */
  async refresh(connection, grant) {
    const reply = await this.post(connection, 'token', `grant_type=refresh_token&refresh_token=${grant.refreshToken}`);
    const { id_token, access_token, refresh_token = grant.refreshToken } = reply.json();
    for (const token of [id_token, access_token]) {
      reply.check(this.#claims(reply, token).sub === grant.subject, 'tokens for this person');
    }
    const rotated = refresh_token !== grant.refreshToken;
    reply.check(rotated === !this.authorization, 'a new refresh token for a public Client, and only for one');
    grant.refreshToken = refresh_token;
  }
}
