import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@auth-platform/testkit';
import { drive } from '../load/drive.js';
import { OPERATIONS } from '../operations/index.js';
import { EXPIRED_GRANTS, expireGrants } from '../operations/seed.js';
import { Tenant } from '../operations/tenant.js';
import { figure, printTable, progress, ratio, verdict } from '../report.js';
import { countRows, idLiteral } from '../system/sqlite.js';

const GOAL = 2;
const NEIGHBOURS_PEOPLE = 256;
const NEIGHBOURS_PACE = 500;
const JOB_PATIENCE_MS = 180_000;

/** The default limits, per second. */
const AT_LIMITS = { tokens: 1000, writes: 100, signIns: 3 };

/**
 * Gets the large tenant going, calls `watch` for the time that the neighbour is measured, and says what was done.
 * @typedef {(tenant: Tenant, watch: () => Promise<unknown>) => Promise<string>} Disturbance
 */

/** @type {(tokensPerSecond: number) => Disturbance} */
const flood = (tokensPerSecond) => async (tenant, watch) => {
  const [client] = await tenant.clients('machine', 'RS256');
  const write = await OPERATIONS['create a user, Idempotency-Key'](tenant);
  const signIn = await OPERATIONS['email-code sign-in, API'](tenant);
  await tenant.tighten({ token_client: `${AT_LIMITS.tokens}/1` });

  let refused = 0;
  /** @type {import('../load/drive.js').Step} */
  const askForToken = async (connection) => {
    const reply = await client.askForMachineToken(connection);
    return reply.status === 429 ? refused++ : client.checkMachineToken(reply);
  };
  const watched = watch();
  const [tokens] = await Promise.all([
    drive(tenant.port, askForToken, watched, { perSecond: tokensPerSecond }),
    drive(tenant.port, write, watched, { perSecond: AT_LIMITS.writes }),
    drive(tenant.port, signIn, watched, { perSecond: AT_LIMITS.signIns }),
  ]);
  return `${figure(tokens.operations)} token requests, ${figure(refused)} refused`;
};

/**
 * Waits for a background job to begin deleting rows, and watches while it does.
 * @param {Tenant} tenant
 * @param {string} rows
 * @param {() => Promise<unknown>} watch
 */
async function whileDeleting({ server }, rows, watch) {
  const count = () => countRows(server, rows);
  const all = await count();
  await waitFor(`the server to delete ${rows}`, async () => (await count()) < all, JOB_PATIENCE_MS);
  await watch();
  const deleted = all - (await count());
  return `${figure(deleted)} of ${figure(all)} deleted${deleted === all ? ', so not all the while' : ''}`;
}

/** @type {Disturbance} */
async function sweep(tenant, watch) {
  await tenant.server.stop();
  await expireGrants(tenant);
  await tenant.server.start();
  return whileDeleting(tenant, EXPIRED_GRANTS, watch);
}

/** @type {Disturbance} */
async function purge(tenant, watch) {
  await tenant.management.request('DELETE', tenant.management.environmentPath);
  return whileDeleting(tenant, `users WHERE environment_id = ${idLiteral(tenant.workspace.environment_id)}`, watch);
}

/** In this order, since the last two destroy the tenant's data. */
const DISTURBANCES = {
  'neighbour of a flood at the limits': flood(AT_LIMITS.tokens),
  'neighbour of a flood at five times the token limit': flood(5 * AT_LIMITS.tokens),
  'neighbour of a sweep': sweep,
  'neighbour of a deleted Environment': purge,
};

/**
 * A small tenant's latency at a steady pace, alone and while a large one on the same server is busy.
 * @param {Tenant} large
 * @param {import('../main.js').Options} options
 */
export async function measureNeighbour(large, { wants, seconds }) {
  const chosen = Object.entries(DISTURBANCES).filter(([name]) => wants(name));
  if (chosen.length === 0) return;
  const neighbour = new Tenant(large.server, await large.server.createWorkspace(), NEIGHBOURS_PEOPLE);
  const steps = [await OPERATIONS['rotating refresh, ES256'](neighbour), await OPERATIONS.UserInfo(neighbour)];

  async function p99s(duration = 2 * seconds) {
    const end = sleep(1000 * duration);
    const runs = await Promise.all(
      steps.map((step) => drive(neighbour.port, step, end, { perSecond: NEIGHBOURS_PACE })),
    );
    return runs.map(({ p99Ms }) => p99Ms);
  }

  await p99s(1);
  const alone = await p99s();
  /** @type {(name: string, times: number[], meanwhile: string) => Record<string, string>} */
  const row = (name, times, meanwhile) => {
    const worst = Math.max(...times.map((time, index) => time / alone[index]));
    return {
      tenant: name,
      'refresh p99 ms': figure(times[0], 2),
      'UserInfo p99 ms': figure(times[1], 2),
      'worse ratio': ratio(worst),
      [`at most ${GOAL}x`]: times === alone ? '' : verdict(worst <= GOAL),
      meanwhile,
    };
  };

  const rows = [row('alone', alone, '')];
  for (const [name, disturb] of chosen) {
    progress(name);
    /** @type {number[]} */
    let times = [];
    const meanwhile = await disturb(large, async () => (times = await p99s()));
    rows.push(row(name, times, meanwhile));
  }
  printTable(`A neighbour at ${NEIGHBOURS_PACE} refreshes and as many UserInfo calls a second`, rows);
}
