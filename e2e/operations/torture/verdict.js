import { isUndecided } from './history.js';

/** The defaults of `otp_start_email` and `otp_verify_challenge`. */
const EXACT_LIMIT = 5;

/** Each kind of work must succeed once in this many seconds, or the run has shown too little. */
const SECONDS_PER_SUCCESS = { writes: 2, signIns: 6, refreshes: 2, guessLimitsReached: 30, mailLimitsReached: 30 };

/** @typedef {import('./history.js').Entry} Entry */
/** @typedef {import('./history.js').History} History */
/** @typedef {{ id: string, name: string }} Stored */

/** The answers that a step may get once its outcome is known. @type {Record<Entry['step'], string[]>} */
const EXPECTED = {
  write: ['201'],
  start: ['200'],
  burst: ['200', '429 rate_limited'],
  verify: ['200', '400 invalid_challenge'],
  exchange: ['200', '400 invalid_grant'],
  refresh: ['200'],
  guess: ['400 invalid_code', '429 rate_limited'],
};

/** @param {Entry} entry */
const answer = ({ status, code }) => (code ? `${status} ${code}` : String(status));

/** @param {Entry} entry */
const describe = (entry) => `${entry.step} for ${entry.subject} got ${answer(entry)} (${entry.requestId})`;

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/**
 * @param {History} history
 * @param {Entry['step']} step
 * @param {number} [status]
 */
function bySubject({ entries }, step, status) {
  const chosen = entries.filter((entry) => entry.step === step && (!status || entry.status === status));
  return groupBy(chosen, (entry) => entry.subject);
}

/**
 * @param {Map<string, Entry[]>} groups
 * @param {number} most
 * @param {string} what
 */
const moreThan = (groups, most, what) =>
  [...groups].filter(([, { length }]) => length > most).map(([subject, { length }]) => `${subject}: ${length} ${what}`);

/**
 * @param {History} history
 * @param {Stored[]} stored
 */
function judgeWrites(history, stored) {
  const rows = groupBy(stored, (row) => row.name);
  const [lost, doubled] = /** @type {string[][]} */ ([[], []]);
  for (const [name, replies] of bySubject(history, 'write', 201)) {
    const kept = rows.get(name)?.map((row) => row.id) ?? [];
    const absent = replies.find(({ id = '' }) => !kept.includes(id));
    if (absent) lost.push(`${name}: ${absent.id} was acknowledged and is not there`);
    if (kept.length > 1) doubled.push(`${name}: stored ${kept.length} times`);
  }
  return { 'writes lost': lost, 'writes doubled': doubled };
}

/**
 * A right code may be refused only after a request that used it, or may have.
 * @param {History} history
 */
function refusedThoughUnused(history) {
  return [...bySubject(history, 'verify').values(), ...bySubject(history, 'exchange').values()]
    .filter((tries) => tries.every((entry) => entry.status === 400))
    .map(([first]) => describe(first));
}

/** @param {History} history */
function countWork(history) {
  return {
    writes: bySubject(history, 'write', 201).size,
    signIns: bySubject(history, 'exchange', 200).size,
    refreshes: [...bySubject(history, 'refresh', 200).values()].flat().length,
    guessLimitsReached: bySubject(history, 'guess', 429).size,
    mailLimitsReached: bySubject(history, 'burst', 429).size,
  };
}

/**
 * @param {History} history
 * @param {Stored[]} stored the Clients that exist after the run
 * @param {number} seconds
 */
export function judge(history, stored, seconds) {
  const work = countWork(history);
  const odd = history.entries.filter((entry) => !isUndecided(entry) && !EXPECTED[entry.step].includes(answer(entry)));
  const signsOut = (/** @type {Entry} */ entry) => entry.step === 'refresh' && [400, 401].includes(entry.status);
  const kinds = /** @type {(keyof typeof work)[]} */ (Object.keys(work));

  const violations = {
    ...judgeWrites(history, stored),
    'codes used twice': [
      ...moreThan(bySubject(history, 'verify', 200), 1, 'uses of the mailed code'),
      ...moreThan(bySubject(history, 'exchange', 200), 1, 'exchanges of the authorization code'),
    ],
    'limits exceeded': [
      ...moreThan(bySubject(history, 'burst', 200), EXACT_LIMIT, 'codes sent'),
      ...moreThan(bySubject(history, 'guess', 400), EXACT_LIMIT, 'guesses judged'),
    ],
    'signed out wrongly': odd.filter(signsOut).map(describe),
    'good codes refused': refusedThoughUnused(history),
    'mail lost': history.missingMail,
    'unexpected answers': odd.filter((entry) => !signsOut(entry)).map(describe),
    'too little work': kinds
      .filter((kind) => work[kind] < seconds / SECONDS_PER_SUCCESS[kind])
      .map((kind) => `only ${work[kind]} ${kind}`),
  };

  /** @param {Map<string, unknown[]>} groups */
  const sizes = (groups) => Object.fromEntries([...groups].map(([key, { length }]) => [key, length]).sort());
  return {
    ok: Object.values(violations).every(({ length }) => length === 0),
    requests: history.entries.length,
    slowestMs: history.entries.reduce((slowest, { tookMs }) => Math.max(slowest, tookMs), 0),
    statuses: sizes(groupBy(history.entries, ({ status }) => (status ? String(status) : 'no answer'))),
    faults: sizes(groupBy(history.faults, ({ name }) => name)),
    work,
    violations,
  };
}
