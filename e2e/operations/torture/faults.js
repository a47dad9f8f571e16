import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from './random.js';

const RESTART_PATIENCE_MS = 90_000;

/** @typedef {import('../support/cluster.js').Cluster} Cluster */
/** @typedef {(cluster: Cluster, node: number) => unknown} Action */
/** @typedef {{ name: string, lastsMs: number[], begin: Action, end: Action }} Fault */
/** @typedef {{ fault: Fault, node: number, atMs: number, lastsMs: number }} Planned */

/**
 * A node cannot start while the database is down, so it is started again, as systemd would.
 * @param {Cluster} cluster
 * @param {number} node
 */
async function startNode({ nodes }, node) {
  const deadline = Date.now() + RESTART_PATIENCE_MS;
  for (;;) {
    try {
      return await nodes[node].start();
    } catch (error) {
      if (Date.now() > deadline || !String(error).includes('AUTH_DATABASE_URL')) throw error;
      await sleep(500);
    }
  }
}

/**
 * A lane has one fault at a time, and lanes overlap. The rests are short enough for every fault to come in 30 s.
 * @type {{ restMs: number[], faults: Fault[] }[]}
 */
const LANES = [
  {
    restMs: [1500, 5000],
    faults: [
      { name: 'node killed', lastsMs: [200, 3000], begin: (c, node) => c.nodes[node].stop('SIGKILL'), end: startNode },
      { name: 'node drained', lastsMs: [0, 1000], begin: (c, node) => c.nodes[node].stop('SIGTERM'), end: startNode },
    ],
  },
  {
    restMs: [4000, 6500],
    faults: [
      {
        name: 'PostgreSQL restarted',
        lastsMs: [0, 1500],
        begin: (c) => c.postgres.stop(),
        end: (c) => c.postgres.start(),
      },
      {
        name: 'PostgreSQL crashed',
        lastsMs: [0, 1500],
        begin: (c) => c.postgres.crash(),
        end: (c) => c.postgres.start(),
      },
      // On both sides of the 5 s after which a node gives a statement up.
      {
        name: 'PostgreSQL paused',
        lastsMs: [2000, 7000],
        begin: (c) => c.postgres.pause(),
        end: (c) => c.postgres.resume(),
      },
    ],
  },
  {
    restMs: [8000, 25_000],
    faults: [
      { name: 'mail stopped', lastsMs: [1000, 5000], begin: (c) => c.mailPort.stop(), end: (c) => c.mailPort.start() },
    ],
  },
];

/**
 * For each lane, rounds in which each of its faults comes once.
 * @param {string} seed
 * @param {number} seconds
 */
export function plan(seed, seconds) {
  return LANES.map(({ restMs, faults }, lane) => {
    const random = new Random(`${seed}/lane ${lane}`);
    /** @type {Planned[]} */
    const planned = [];
    /** @type {Fault[]} */
    const round = [];
    for (let atMs = random.within(restMs); atMs < seconds * 1000;) {
      if (round.length === 0) round.push(...faults);
      const fault = /** @type {Fault} */ (random.take(round));
      const lastsMs = random.within(fault.lastsMs);
      planned.push({ fault, node: random.below(3), atMs, lastsMs });
      atMs += lastsMs + random.within(restMs);
    }
    return planned;
  });
}

/**
 * Resolves once every fault has come and gone.
 * @param {Cluster} cluster
 * @param {Planned[][]} lanes
 * @param {import('./history.js').History} history
 */
export function inflict(cluster, lanes, history) {
  const began = Date.now();
  return lanes.map(async (lane) => {
    for (const { fault, node, atMs, lastsMs } of lane) {
      await sleep(Math.max(0, began + atMs - Date.now()));
      history.faults.push({ name: fault.name, node, at: Date.now() });
      await fault.begin(cluster, node);
      await sleep(lastsMs);
      await fault.end(cluster, node);
    }
  });
}
