// The Public Authentication API, as a browser calls it. Nothing here draws anything.

/** @typedef {{ issuer: string, clientId: string }} Settings */
/** @typedef {{ challenge_id: string, code_length: number, verifier: string }} SentCode */
/** @typedef {{ access: string, refresh: string, renewAt: number, sessionId: string }} Tokens */

// `account` opens /me, where passkeys and sessions are managed.
const SCOPE = 'openid email account';
const RENEW_EARLY_SECONDS = 30;

export class AuthError extends Error {
  /**
   * @param {Response} response
   * @param {{ code?: string, error?: string }} body Problem Details, or the token endpoint's OAuth error
   */
  constructor(response, body) {
    super(`HTTP ${response.status}, request ${response.headers.get('X-Request-Id')}`);
    this.code = body.code ?? body.error;
    this.retryAfter = Number(response.headers.get('Retry-After'));
  }
}

/** @param {Uint8Array} bytes */
function base64url(bytes) {
  const base64 = btoa(String.fromCharCode(...bytes));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/**
 * The signature goes unchecked, since the token came straight from the issuer.
 * @param {string} idToken
 */
const claimsOf = (idToken) => JSON.parse(atob(idToken.split('.')[1].replaceAll('-', '+').replaceAll('_', '/')));

export class Auth {
  #settings;
  /** In memory only, so a reload forgets them. @type {Tokens | undefined} */
  #tokens;

  /** @param {Settings} settings */
  constructor(settings) {
    this.#settings = settings;
  }

  get signedIn() {
    return this.#tokens !== undefined;
  }

  /**
   * @param {string} email
   * @returns {Promise<SentCode>}
   */
  sendCode(email) {
    return this.#start('/otp/start', { email });
  }

  /** @param {SentCode} sent */
  resendCode({ challenge_id }) {
    return this.#api('POST', '/otp/resend', { challenge_id });
  }

  /**
   * @param {SentCode} sent
   * @param {string} code
   */
  signInWithCode(sent, code) {
    return this.#finish('/otp/verify', sent, { code });
  }

  async signInWithPasskey() {
    const started = await this.#start('/passkeys/start', {});
    const publicKey = globalThis.PublicKeyCredential.parseRequestOptionsFromJSON(started.options);
    // JSON.stringify calls the credential's toJSON, which gives the form that the API takes.
    await this.#finish('/passkeys/verify', started, { credential: await navigator.credentials.get({ publicKey }) });
  }

  async addPasskey() {
    const { challenge_id, options } = await this.#me('POST', '/passkeys/start', {});
    const publicKey = globalThis.PublicKeyCredential.parseCreationOptionsFromJSON(options);
    const credential = await navigator.credentials.create({ publicKey });
    await this.#me('POST', '/passkeys', { challenge_id, credential });
  }

  /** @returns {Promise<{ email: string, passkeys: { name: string }[] }>} */
  async account() {
    const { email } = await this.#me('GET', '');
    return { email, passkeys: (await this.#me('GET', '/passkeys')).data };
  }

  /** Ends the session on the server, and its tokens with it. */
  async signOut() {
    try {
      await this.#me('DELETE', `/sessions/${this.#tokens?.sessionId}`);
    } finally {
      this.#tokens = undefined;
    }
  }

  /**
   * Begins a sign-in with a new PKCE verifier, which stays here until the code is exchanged.
   * @param {string} path
   * @param {object} fields
   */
  async #start(path, fields) {
    const verifier = base64url(crypto.getRandomValues(new Uint8Array(32)));
    const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier));
    const start = { client_id: this.#settings.clientId, scope: SCOPE, code_challenge: base64url(new Uint8Array(hash)) };
    return { ...(await this.#api('POST', path, { ...start, ...fields })), verifier };
  }

  /**
   * @param {string} path
   * @param {{ challenge_id: string, verifier: string }} started
   * @param {object} proof
   */
  async #finish(path, { challenge_id, verifier }, proof) {
    const { authorization_code } = await this.#api('POST', path, { challenge_id, ...proof });
    await this.#takeTokens({ grant_type: 'authorization_code', code: authorization_code, code_verifier: verifier });
  }

  /** @param {Record<string, string>} grant */
  async #takeTokens(grant) {
    const body = new URLSearchParams({ client_id: this.#settings.clientId, ...grant });
    const reply = await this.#send('/oauth2/token', { method: 'POST', body });
    const renewAt = Date.now() + (reply.expires_in - RENEW_EARLY_SECONDS) * 1000;
    const sessionId = claimsOf(reply.id_token).sid;
    this.#tokens = { access: reply.access_token, refresh: reply.refresh_token, renewAt, sessionId };
  }

  async #accessToken() {
    if (this.#tokens && Date.now() >= this.#tokens.renewAt) {
      await this.#takeTokens({ grant_type: 'refresh_token', refresh_token: this.#tokens.refresh });
    }
    if (!this.#tokens) throw new Error('nobody is signed in');
    return this.#tokens.access;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {object} [body]
   */
  async #me(method, path, body) {
    return this.#api(method, `/me${path}`, body, { Authorization: `Bearer ${await this.#accessToken()}` });
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {object} [body]
   * @param {Record<string, string>} [headers]
   */
  #api(method, path, body, headers = {}) {
    if (body) headers['Content-Type'] = 'application/json';
    return this.#send(`/auth/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
  }

  /**
   * @param {string} path
   * @param {RequestInit} init
   */
  async #send(path, init) {
    const response = await fetch(this.#settings.issuer + path, init);
    const body = await response.json().catch(() => ({}));
    if (response.ok) return body;
    const error = new AuthError(response, body);
    // Only these two say that the session is over. An outage or a rate limit signs nobody out.
    if (error.code === 'invalid_grant' || error.code === 'unauthorized') this.#tokens = undefined;
    throw error;
  }
}
