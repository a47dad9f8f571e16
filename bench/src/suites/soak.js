import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { drive } from '../load/drive.js';
import { OPERATIONS, PEOPLE } from '../operations/index.js';
import { Tenant } from '../operations/tenant.js';
import { figure, printTable, progress } from '../report.js';
import { createServer } from '../system/server.js';
import { sql } from '../system/sqlite.js';

const SAMPLES = 20;
const SHORT_LIVED = ['challenges', 'outbox', 'counters', 'request_failures', 'idempotency_records'];

/**
 * Operations per second. A steady pace means that any growth is the server's own.
 * @type {[keyof typeof OPERATIONS, number][]}
 */
const MIX = [
  ['client_credentials, ES256', 1000],
  ['rotating refresh, ES256', 500],
  ['UserInfo', 1000],
  ['email-code sign-in, API', 50],
  ['email-code sign-in, Hosted Login', 50],
  ['passkey sign-in, API', 50],
  ['update a user, Idempotency-Key', 50],
  ['a 429', 200],
];

/**
 * @param {import('../system/server.js').Server} server
 * @param {number} minutes
 */
async function takeSamples(server, minutes) {
  const countAll = `SELECT ${SHORT_LIVED.map((table) => `(SELECT count(*) FROM ${table}) AS ${table}`)};`;
  const startedAt = performance.now();
  const rows = [];
  for (let sample = 0; sample <= SAMPLES; sample++) {
    const minute = (minutes * sample) / SAMPLES;
    await sleep(Math.max(0, startedAt + 60_000 * minute - performance.now()));
    const [counts] = await sql(server, countAll);
    const row = {
      minute: figure(minute, 2),
      'memory MiB': figure(server.program().residentMiB(), 1),
      'WAL MiB': figure(statSync(`${server.databaseFile}-wal`).size / 2 ** 20, 1),
      ...Object.fromEntries(SHORT_LIVED.map((table) => [table, figure(counts[table])])),
    };
    progress(
      Object.entries(row)
        .map((entry) => entry.join(' '))
        .join(', '),
    );
    rows.push(row);
  }
  return rows;
}

/** @param {import('../main.js').Options} options */
export async function run({ minutes, wants }) {
  const server = await createServer();
  const tenant = new Tenant(server, server.workspace, PEOPLE);
  const loads = [];
  for (const [name, pace] of MIX) {
    if (wants(name)) loads.push({ name, pace, step: await OPERATIONS[name](tenant) });
  }

  const sampled = takeSamples(server, minutes);
  const rows = await Promise.all(
    loads.map(async ({ name, pace, step }) => {
      const { operations, seconds, p99Ms, maxMs } = await drive(server.port, step, sampled, { perSecond: pace });
      return {
        operation: name,
        'operations/s': figure(operations / seconds),
        'p99 ms': figure(p99Ms, 1),
        'slowest ms': figure(maxMs, 1),
      };
    }),
  );
  printTable(`A soak of ${minutes} minutes`, await sampled);
  printTable('Its load', rows);
  await server.close();
}
