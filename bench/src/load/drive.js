import { createHistogram } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from './connection.js';

/** A lane is one connection and the loop that keeps it busy. */
export const LANES = 64;
const STALL_MS = 60_000;

/** A slow lane looks this often whether the run has ended. */
const NAP_MS = 250;

/** @typedef {(connection: Connection, lane: number) => Promise<unknown>} Step one operation, with its checks */

/**
 * A random index below `count` that no other lane draws, so that lanes never race for a token or a mailbox.
 * @param {number} lane
 * @param {number} count at least `LANES`
 */
export const draw = (lane, count) => lane + LANES * Math.floor(Math.random() * Math.ceil((count - lane) / LANES));

/**
 * @param {number} port
 * @param {number} lanes
 * @param {(connection: Connection, lane: number) => Promise<void>} loop
 * @returns {Promise<number>} the number of requests made
 */
async function inLanes(port, lanes, loop) {
  const connections = await Promise.all(Array.from({ length: lanes }, () => Connection.open(port)));
  const requests = () => connections.reduce((sum, connection) => sum + connection.requests, 0);
  let seen = -1;
  const watchdog = setInterval(() => {
    if (seen === requests()) throw new Error(`a reply or a mail has not come for ${STALL_MS / 1000} s`);
    seen = requests();
  }, STALL_MS);
  try {
    await Promise.all(connections.map(loop));
    return requests();
  } finally {
    clearInterval(watchdog);
    connections.forEach((connection) => connection.close());
  }
}

/**
 * Makes `count` things over all lanes.
 * @template T
 * @param {number} port
 * @param {number} count
 * @param {(connection: Connection, index: number) => Promise<T>} make
 */
export async function makeMany(port, count, make) {
  /** @type {T[]} */
  const made = new Array(count);
  await inLanes(port, LANES, async (connection, lane) => {
    for (let index = lane; index < count; index += LANES) made[index] = await make(connection, index);
  });
  return made;
}

/**
 * Repeats a step in every lane until `end` settles.
 * @param {number} port
 * @param {Step} step
 * @param {Promise<unknown>} end
 * @param {{ perSecond?: number, lanes?: number }} [load] a steady pace in place of as fast as possible, or fewer lanes
 */
export async function drive(port, step, end, { perSecond, lanes = LANES } = {}) {
  const latency = createHistogram();
  let going = true;
  let startedAt = 0;

  /** @type {(connection: Connection, lane: number) => Promise<void>} */
  async function loop(connection, lane) {
    startedAt ||= performance.now();
    for (let turn = lane; going; turn += lanes) {
      let from = performance.now();
      if (perSecond) {
        const due = startedAt + (1000 * turn) / perSecond;
        // A lane that has fallen behind counts from when it was due, or a stall would hide its own victims.
        const isBehind = due < from;
        while (going && from < due) from = await sleep(Math.min(due - from, NAP_MS)).then(() => performance.now());
        if (isBehind) from = due;
        else if (!going) return;
      }
      await step(connection, lane);
      latency.record(Math.ceil((performance.now() - from) * 1000));
    }
  }

  const [requests] = await Promise.all([inLanes(port, lanes, loop), end.finally(() => (going = false))]);
  return {
    operations: latency.count,
    requests,
    seconds: (performance.now() - startedAt) / 1000,
    p99Ms: latency.percentile(99) / 1000,
    maxMs: latency.max / 1000,
  };
}
