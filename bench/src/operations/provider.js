import { Browser } from '../load/browser.js';
import { makeMany } from '../load/drive.js';
import { newPkce, RelyingParty } from './relying-party.js';

/** Machine Clients per algorithm. */
export const MACHINES = 64;

/** @typedef {import('../load/connection.js').Connection} Connection */
/** @typedef {import('../load/connection.js').Reply} Reply */
/** @typedef {import('./relying-party.js').Algorithm} Algorithm */
/** @typedef {'machine' | 'public' | 'confidential'} ClientKind */

/**
 * @typedef {object} Driver what differs from one OpenID Provider to the next
 * @property {(kind: ClientKind, alg: Algorithm, index: number) => Promise<{ id: string, secret?: string }>} register
 * @property {(connection: Connection, browser: Browser, url: string, email: string) => Promise<Reply>} logIn
 */

/** @param {number} index */
export const emailOf = (index) => `user-${index}@example.com`;

/** An issuer under test, with the Clients, sessions and grants that operations need, each made on first use. */
export class Provider {
  /** @type {Map<string, Promise<any>>} */
  #fixtures = new Map();
  #driver;

  /**
   * @param {string} issuer
   * @param {number} people how many of its users hold sessions, grants and passkeys
   * @param {Driver} driver
   */
  constructor(issuer, people, driver) {
    const url = new URL(issuer);
    this.issuer = issuer;
    this.origin = url.origin;
    this.port = Number(url.port);
    this.base = issuer.slice(url.origin.length);
    this.people = people;
    this.#driver = driver;
  }

  /**
   * @template T
   * @param {string} name
   * @param {() => Promise<T>} make
   * @returns {Promise<T>}
   */
  fixture(name, make) {
    const made = this.#fixtures.get(name) ?? make();
    this.#fixtures.set(name, made);
    return made;
  }

  /**
   * @param {ClientKind} kind
   * @param {Algorithm} alg
   */
  clients(kind, alg) {
    return this.fixture(`${kind} ${alg} clients`, () =>
      makeMany(this.port, kind === 'machine' ? MACHINES : 1, async (connection, index) => {
        const client = await this.#driver.register(kind, alg, index);
        return new RelyingParty(this.issuer, { ...client, alg }).loadKeys(connection);
      }),
    );
  }

  /**
   * A whole sign-in through the login pages, up to the tokens, in a new browser.
   * @param {Connection} connection
   * @param {RelyingParty} client
   * @param {string} email
   */
  async logIn(connection, client, email) {
    const [browser, pkce] = [new Browser(this.origin), newPkce()];
    const redirect = await this.#driver.logIn(connection, browser, client.authorizeUrl(pkce.challenge), email);
    await client.callback(connection, redirect, pkce.verifier, email);
    return browser;
  }

  /** One signed-in browser per person. */
  browsers() {
    return this.fixture('browsers', async () => {
      const [client] = await this.clients('public', 'ES256');
      return makeMany(this.port, this.people, (connection, index) => this.logIn(connection, client, emailOf(index)));
    });
  }

  /**
   * @param {ClientKind} kind
   * @param {Algorithm} alg
   */
  async singleSignOn(kind, alg) {
    const [[client], browsers] = [await this.clients(kind, alg), await this.browsers()];
    return async (/** @type {Connection} */ connection, /** @type {number} */ person) => {
      const pkce = newPkce();
      const redirect = await browsers[person].visit(connection, client.authorizeUrl(pkce.challenge));
      return client.callback(connection, redirect, pkce.verifier, emailOf(person));
    };
  }

  /**
   * One grant per person.
   * @param {ClientKind} kind
   * @param {Algorithm} alg
   */
  grants(kind, alg) {
    return this.fixture(`${kind} ${alg} grants`, async () => {
      const [client] = await this.clients(kind, alg);
      return { client, grants: await makeMany(this.port, this.people, await this.singleSignOn(kind, alg)) };
    });
  }
}
