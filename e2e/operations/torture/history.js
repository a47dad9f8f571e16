import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_PATIENCE_MS = 90_000;

/** No answer, the nodes' 503, and nginx's own answers for a node that died: the request may or may not have run. */
const UNDECIDED = [0, 502, 503, 504];

/** @typedef {import('../support/http.js').Reply} Reply */
/** @typedef {'write' | 'start' | 'verify' | 'exchange' | 'refresh' | 'guess' | 'burst'} Step */

/**
 * @typedef {object} Entry
 * @property {Step} step
 * @property {string} subject the write's name, or the address of the person
 * @property {number} at
 * @property {number} tookMs
 * @property {number} status 0 when no answer came
 * @property {string} [code] the error's code
 * @property {string} [id] of what a write made
 * @property {string} [requestId]
 */

/** @param {{ status: number }} reply */
export const isUndecided = ({ status }) => UNDECIDED.includes(status);

/** Every request of a run with its answer, and every fault. */
export class History {
  /** @type {Entry[]} */
  entries = [];
  /** @type {{ name: string, node: number, at: number }[]} */
  faults = [];
  /** Addresses whose acknowledged code never came. @type {string[]} */
  missingMail = [];

  /**
   * @param {Step} step
   * @param {string} subject
   * @param {() => Promise<Reply>} request
   * @returns {Promise<Reply>}
   */
  async once(step, subject, request) {
    const at = Date.now();
    const reply = await request().catch((error) => ({ status: 0, headers: {}, text: '', body: { code: error.code } }));
    const { status, body, headers } = /** @type {Reply} */ (reply);
    const requestId = headers['x-request-id']?.toString();
    const code = body.error ?? body.code;
    this.entries.push({ step, subject, at, tookMs: Date.now() - at, status, code, id: body.id, requestId });
    return reply;
  }

  /**
   * Repeats a request until its outcome is known. The faults are brief, so a cluster that never answers fails the run.
   * @param {Step} step
   * @param {string} subject
   * @param {() => Promise<Reply>} request
   */
  async untilDecided(step, subject, request) {
    const deadline = Date.now() + RETRY_PATIENCE_MS;
    for (;;) {
      const reply = await this.once(step, subject, request);
      if (!isUndecided(reply)) return reply;
      if (Date.now() > deadline) throw new Error(`no recovery: ${step} for ${subject} still answers ${reply.status}`);
      await sleep(500);
    }
  }
}
