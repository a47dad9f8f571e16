import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, startProcess } from '@auth-platform/testkit';
import { figure, progress } from '../report.js';
import { drive } from './drive.js';

const WARM_UP_SECONDS = 0.5;
const ROUNDS = 12;
const QUIET_MS = 50;
const LONGEST_SETTLING_MS = 3000;

/** @typedef {import('../system/program.js').Program} Program */
/** @typedef {Awaited<ReturnType<typeof measure>>} Measurement */

/**
 * Waits for the work that a load leaves behind, such as mail records and checkpoints, so that it is charged to it.
 * @param {Program} program
 */
async function settle(program) {
  for (let waited = 0, before = -1; before !== program.cpuMicroseconds() && waited < LONGEST_SETTLING_MS;) {
    before = program.cpuMicroseconds();
    await sleep(QUIET_MS);
    waited += QUIET_MS;
  }
}

/**
 * @param {Program} program
 * @param {string} folder
 * @param {string} name
 */
function startProfile(program, folder, name) {
  mkdirSync(folder, { recursive: true });
  const file = join(resolve(folder), `${name.toLowerCase().replace(/\W+/g, '-')}.data`);
  const args = ['record', '-g', '-F', '2999', '-p', `${program.pid}`, '-o', file];
  return startProcess(findProgram('perf'), args, { ready: () => true });
}

/**
 * Warms a server up with a step, then saturates it and takes what one operation costs.
 * @param {{ port: number, program(): Program }} server
 * @param {string} name
 * @param {import('./drive.js').Step} step
 * @param {{ seconds: number, lanes?: number, warmUp?: number, profile?: string, database?: import('../system/postgres.js').Postgres }} options
 */
export async function measure(server, name, step, { seconds, lanes, warmUp = WARM_UP_SECONDS, profile, database }) {
  const program = server.program();
  const counters = () => [
    program.cpuMicroseconds(),
    program.bytesReadFromDisk(),
    database?.cpuMicroseconds() ?? 0,
    database?.roundTrips() ?? 0,
  ];

  if (warmUp > 0) {
    await drive(server.port, step, sleep(1000 * warmUp), { lanes });
    database?.analyze();
  }
  const profiler = profile ? await startProfile(program, profile, name) : undefined;
  await settle(program);
  program.resetPeak();
  const before = counters();
  const run = await drive(server.port, step, sleep(1000 * seconds), { lanes });
  await settle(program);
  const [cpu, diskBytes, databaseCpu, roundTrips] = counters().map(
    (after, index) => (after - before[index]) / run.operations,
  );
  await profiler?.stop('SIGINT');

  const perSecond = run.operations / run.seconds;
  if (warmUp > 0) progress(`${name}: ${figure(perSecond)}/s, ${figure(cpu, 1)} µs`);
  const busy = (cpu * perSecond) / 1e6;
  return { ...run, perSecond, cpu, diskBytes, databaseCpu, roundTrips, busy, peakMiB: program.peakMiB() };
}

/** @param {Measurement[]} rounds */
function averaged(rounds) {
  const fields = /** @type {(keyof Measurement)[]} */ (Object.keys(rounds[0]));
  const means = fields.map((field) => [field, rounds.reduce((sum, round) => sum + round[field], 0) / rounds.length]);
  const peakMiB = Math.max(...rounds.map((round) => round.peakMiB));
  return /** @type {Measurement} */ ({ ...Object.fromEntries(means), peakMiB });
}

/**
 * Measures in many short turns, so that a machine's changing pace meets all alike.
 * @param {{ server: Parameters<typeof measure>[0], name: string, step: import('./drive.js').Step, warmUp?: number }[]} contenders
 * @param {Parameters<typeof measure>[3]} options
 */
export async function measureInTurns(contenders, options, roundCount = ROUNDS) {
  /** @type {Measurement[][]} */
  const rounds = contenders.map(() => []);
  for (let round = 0; round < roundCount; round++) {
    // A profile of one short turn would say little.
    const seconds = options.profile && round === 0 ? options.seconds : options.seconds / 8;
    // Tables grow during a run, so whoever always came last would meet larger ones.
    const order = round % 2 === 0 ? [...contenders.entries()] : [...contenders.entries()].reverse();
    for (const [index, { server, name, step, warmUp = 1 }] of order) {
      const turn = { ...options, seconds, ...(round === 0 ? { warmUp } : { warmUp: 0, profile: undefined }) };
      rounds[index].push(await measure(server, name, step, turn));
    }
  }
  return rounds.map(averaged);
}
