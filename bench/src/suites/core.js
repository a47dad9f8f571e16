import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { measure, measureInTurns } from '../load/measure.js';
import { OPERATIONS, PEOPLE } from '../operations/index.js';
import { KEYED } from '../operations/management.js';
import { Tenant } from '../operations/tenant.js';
import { figure, percent, printTable, progress, ratio, verdict } from '../report.js';
import { startPostgres } from '../system/postgres.js';
import { createServer } from '../system/server.js';

const GOALS = { keyCost: 1.25, idleMiB: 20, loadedMiB: 50, restartMs: 24 };
/** A key's cost is a small difference, and part of it falls due only after 16,000 writes. */
const KEY_ROUNDS = 48;
const SDKS = ['server', 'management'];

/** @typedef {Map<string, import('../load/measure.js').Measurement>} Results */

/**
 * @param {Results} results
 * @param {import('../system/postgres.js').Postgres} [database]
 */
function printOperations(results, database) {
  const rows = [...results].map(([operation, result]) => ({
    operation,
    'operations/s': figure(result.perSecond),
    'requests/s': figure(result.requests / result.seconds),
    'p99 ms': figure(result.p99Ms, 1),
    'CPU µs': figure(result.cpu, 1),
    'core busy': percent(result.busy),
    'peak MiB': figure(result.peakMiB, 1),
    ...(database && { 'round trips': figure(result.roundTrips, 1), 'database CPU µs': figure(result.databaseCpu, 1) }),
  }));
  printTable(`Operations on ${database ? `PostgreSQL ${database.version}` : 'SQLite'}`, rows);
}

/**
 * @param {string} name
 * @param {number} value
 * @param {number} goal
 * @param {(value: number) => string} format
 */
const against = (name, value, goal, format = (value) => figure(value, 1)) => ({
  figure: name,
  measured: format(value),
  'at most': format(goal),
  goal: verdict(value <= goal),
});

/** @param {Results} results */
function derivedFigures(results) {
  const rows = [...results].flatMap(([name, plain]) => {
    const keyed = results.get(name + KEYED);
    return keyed ? [against(`${name}: CPU with a key, to without`, keyed.cpu / plain.cpu, GOALS.keyCost, ratio)] : [];
  });
  const peaks = [...results.values()].map(({ peakMiB }) => peakMiB);
  return peaks.length > 0 ? [...rows, against('memory under load, MiB', Math.max(...peaks), GOALS.loadedMiB)] : rows;
}

/** @param {string} name */
function benchSdk(name) {
  progress(`SDK ${name}`);
  const cwd = fileURLToPath(new URL(`../../../sdk/${name}`, import.meta.url));
  execFileSync('npm', ['run', '--silent', '--if-present', 'build'], { cwd, stdio: ['ignore', 2, 2] });
  const printed = execFileSync(process.execPath, ['bench.js'], { cwd, encoding: 'utf8' });
  console.log(`\n### @auth-platform/${name}\n\n\`\`\`text\n${printed.trim()}\n\`\`\``);
}

/** @param {import('../main.js').Options} options */
export async function run(options) {
  const database = options.postgres ? await startPostgres() : undefined;
  const server = await createServer({ settings: database?.settings });
  const tenant = new Tenant(server, server.workspace, PEOPLE);

  /** @type {Results} */
  const results = new Map();
  const chosen = new Map(Object.entries(OPERATIONS).filter(([name]) => options.wants(name)));
  for (const [name, prepare] of chosen) {
    if (results.has(name)) continue;
    const [step, prepareKeyed] = [await prepare(tenant), chosen.get(name + KEYED)];
    if (prepareKeyed) {
      const pair = [
        { server, name, step },
        { server, name: name + KEYED, step: await prepareKeyed(tenant) },
      ];
      const [plain, keyed] = await measureInTurns(pair, { ...options, database }, KEY_ROUNDS);
      results.set(name, plain).set(name + KEYED, keyed);
    } else {
      results.set(name, await measure(server, name, step, { ...options, database }));
    }
  }
  printOperations(results, database);

  const rows = derivedFigures(results);
  if (options.wants('idle memory') || options.wants('restart')) {
    const { idleMiB, restartMs } = await server.measureRestart();
    rows.push(against('idle memory, MiB', idleMiB, GOALS.idleMiB));
    rows.push(against('restart to first answer, ms', restartMs, GOALS.restartMs));
  }
  printTable('Keys, memory and restart', rows);
  await server.close();
  await database?.close();

  if (!database) SDKS.filter((name) => options.wants(`SDK ${name}`)).forEach(benchSdk);
}
