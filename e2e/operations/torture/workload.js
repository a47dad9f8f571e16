import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@auth-platform/testkit';
import { Random } from './random.js';

const MAIL_PATIENCE_MS = 90_000;
const PAST_THE_LIMIT = 8;

/** @typedef {import('../support/api.js').Client} Client */
/** @typedef {{ email: string, client: Client, refreshToken: string }} Session */

/**
 * @template T
 * @param {number} count
 * @param {() => Promise<T>} work
 */
const atOnce = (count, work) => Promise.all(Array.from({ length: count }, work));

/** @param {import('../support/http.js').Reply[]} replies */
const success = (replies) => replies.find(({ status }) => status === 200)?.body;

/** People and scripts that behave as well-made clients do, and now and then race themselves. It judges nothing. */
export class Workload {
  /** Those that no worker is refreshing. @type {Session[]} */
  #sessions = [];
  /** @type {string[]} */
  #written = [];
  /** Addresses that were promised a mail. @type {Set<string>} */
  #promised = new Set();
  #serial = 0;

  /**
   * @param {import('../support/cluster.js').Cluster} cluster
   * @param {Client[]} clients
   * @param {import('./history.js').History} history
   */
  constructor({ api, mail }, clients, history) {
    this.api = api;
    this.mail = mail;
    this.clients = clients;
    this.history = history;
  }

  /**
   * @param {string} seed
   * @param {() => boolean} going
   */
  run(seed, going) {
    const crews = [
      { size: 6, restMs: [200, 1200], work: this.#signIn },
      { size: 4, restMs: [100, 500], work: this.#refreshOne },
      { size: 4, restMs: [200, 800], work: this.#write },
      { size: 1, restMs: [500, 1500], work: this.#guessTooOften },
      { size: 1, restMs: [500, 1500], work: this.#askTooOften },
    ];
    return crews.flatMap(({ size, restMs, work }) =>
      Array.from({ length: size }, async (_, member) => {
        const random = new Random(`${seed}/${work.name} ${member}`);
        while (going()) {
          await work.call(this, random);
          await sleep(random.within(restMs));
        }
      }),
    );
  }

  /** After the faults: everyone is still signed in, and all mail comes. */
  async settle() {
    await atOnce(4, async () => {
      for (let session; (session = this.#sessions.pop());) await this.#refresh(session, 1);
    });
    const missing = () => {
      const reached = new Set(this.mail.messages.flatMap(({ to }) => to));
      return [...this.#promised].filter((email) => !reached.has(email));
    };
    await waitFor('all mail', () => missing().length === 0, MAIL_PATIENCE_MS).catch(() => {
      this.history.missingMail = missing();
    });
  }

  #newEmail() {
    return `person-${++this.#serial}@example.com`;
  }

  /**
   * @param {'start' | 'burst'} step
   * @param {Client} client
   * @param {string} email
   * @returns {Promise<string | undefined>} the challenge
   */
  async #start(step, client, email) {
    // Not repeated: a second challenge would leave it open which mail belongs to which.
    const reply = await this.history.once(step, email, () => this.api.startCode(client, email));
    if (reply.status === 200) this.#promised.add(email);
    return reply.body.challenge_id;
  }

  /** @param {Random} random */
  async #signIn(random) {
    const [email, client] = [this.#newEmail(), this.clients[random.below(this.clients.length)]];
    const challenge = await this.#start('start', client, email);
    // A mail that is late is looked for again in `settle`.
    const code = challenge && (await this.mail.nextCode(email).catch(() => undefined));
    if (!challenge || !code) return;

    const verify = () => this.history.untilDecided('verify', email, () => this.api.verifyCode(client, challenge, code));
    const verified = success(await atOnce(2, verify));
    if (!verified) return;

    // An exchange is never repeated, but for a race on purpose, which rightly revokes the grant.
    const copies = random.oneIn(4) ? 2 : 1;
    const exchange = () =>
      this.history.once('exchange', email, () => this.api.exchange(client, verified.authorization_code));
    const tokens = success(await atOnce(copies, exchange));
    if (tokens && copies === 1) this.#sessions.push({ email, client, refreshToken: tokens.refresh_token });
  }

  /** @param {Random} random */
  async #refreshOne(random) {
    const session = random.take(this.#sessions);
    if (session && (await this.#refresh(session, random.oneIn(4) ? 2 : 1))) this.#sessions.push(session);
  }

  /**
   * @param {Session} session
   * @param {number} copies
   */
  async #refresh(session, copies) {
    const { email, client, refreshToken } = session;
    const refresh = () => this.history.untilDecided('refresh', email, () => this.api.refresh(client, refreshToken));
    const tokens = success(await atOnce(copies, refresh));
    session.refreshToken = tokens?.refresh_token ?? refreshToken;
    return Boolean(tokens);
  }

  /** @param {Random} random */
  async #write(random) {
    const name = (random.oneIn(5) && random.take(this.#written)) || `write-${++this.#serial}`;
    const write = () => this.history.untilDecided('write', name, () => this.api.keyedWrite(name));
    await atOnce(random.oneIn(3) ? 2 : 1, write);
    this.#written.push(name);
  }

  async #guessTooOften() {
    const [email, client] = [this.#newEmail(), this.clients[0]];
    const challenge = await this.#start('start', client, email);
    if (!challenge) return;
    // One digit short, so never the right code.
    const guess = () => this.api.verifyCode(client, challenge, '0000000');
    await atOnce(PAST_THE_LIMIT, () => this.history.untilDecided('guess', email, guess));
  }

  async #askTooOften() {
    const email = this.#newEmail();
    await atOnce(PAST_THE_LIMIT, () => this.#start('burst', this.clients[0], email));
  }
}
