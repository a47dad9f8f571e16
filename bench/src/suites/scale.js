import { findProgram, startProcess } from '@auth-platform/testkit';
import { measureInTurns } from '../load/measure.js';
import { OPERATIONS } from '../operations/index.js';
import { ENVIRONMENTS, seed } from '../operations/seed.js';
import { Tenant } from '../operations/tenant.js';
import { figure, printTable, progress, ratio, verdict } from '../report.js';
import { createServer } from '../system/server.js';
import { measureConsole, OWNER } from './console.js';
import { measureNeighbour } from './neighbours.js';

const GOAL = 1.3;
const SMALL = 1000;

/** Scattered over a large table, this many people's rows no longer fit in SQLite's cache. */
const LARGE_PEOPLE = 4096;

/**
 * One operation for each way of using the database.
 * @type {(keyof typeof OPERATIONS)[]}
 */
const COMPARED = [
  'client_credentials, ES256',
  'rotating refresh, ES256',
  'UserInfo',
  'list 50 users',
  'find a user by email',
  'update a user, Idempotency-Key',
  'single sign-on and exchange',
  'email-code sign-in, API',
  'passkey sign-in, API',
  'create a user',
];

/**
 * A server whose people have signed in, with the steps of the named operations.
 * @param {number} people
 * @param {typeof COMPARED} names
 * @param {string[]} [workspaceArguments]
 */
async function prepare(people, names, workspaceArguments) {
  const server = await createServer({ workspaceArguments });
  const tenant = new Tenant(server, server.workspace, people);
  await tenant.browsers();
  const steps = [];
  for (const name of names) steps.push(await OPERATIONS[name](tenant));
  return { server, tenant, steps };
}

/**
 * Some virtual machines hand their page cache back within seconds, and would have the disk measured.
 * @param {string} file
 */
const pinInPageCache = (file) =>
  startProcess(findProgram('stdbuf'), ['-oL', findProgram('vmtouch'), '-l', file], {
    ready: (output) => output.includes('LOCKED'),
    timeoutMs: 120_000,
  });

/** @param {import('../main.js').Options} options */
export async function run(options) {
  const { wants } = options;
  const users = Math.max(options.users, SMALL);
  const names = COMPARED.filter(wants);
  const small = await prepare(SMALL, names);
  const large = await prepare(Math.min(LARGE_PEOPLE, users), names, wants('console') ? ['--owner', OWNER] : []);

  progress(`seeding ${figure(users)} users`);
  await large.server.stop();
  await seed(large.tenant, users);
  await large.server.start();
  const pin = options.pin ? await pinInPageCache(large.server.databaseFile) : undefined;
  progress(`seeded; the large server's pid is now ${large.server.program().pid}`);

  /** @type {(name: string, atSmall: number, atLarge: number, diskBytes?: number) => Record<string, string>} */
  const row = (name, atSmall, atLarge, diskBytes) => ({
    figure: name,
    small: figure(atSmall, 1),
    large: figure(atLarge, 1),
    ratio: ratio(atLarge / atSmall),
    [`at most ${GOAL}x`]: verdict(atLarge / atSmall <= GOAL),
    'bytes from disk': diskBytes === undefined ? '' : figure(diskBytes),
  });
  const rows = [];
  for (const [index, name] of names.entries()) {
    const pair = [
      { server: small.server, name: `${name} (small)`, step: small.steps[index] },
      { server: large.server, name: `${name} (large)`, step: large.steps[index] },
    ];
    const [atSmall, atLarge] = await measureInTurns(pair, options);
    rows.push(row(`${name}, CPU µs`, atSmall.cpu, atLarge.cpu, atLarge.diskBytes));
  }
  if (wants('idle memory') || wants('restart')) {
    const [atSmall, atLarge] = [await small.server.measureRestart(), await large.server.measureRestart()];
    rows.push(row('restart to first answer, ms', atSmall.restartMs, atLarge.restartMs));
    rows.push(row('idle memory, MiB', atSmall.idleMiB, atLarge.idleMiB));
  }
  printTable(`${figure(SMALL)} users against ${figure(users)} and ${figure(ENVIRONMENTS)} Environments`, rows);
  await small.server.close();

  if (wants('console')) await measureConsole(large.tenant);
  await measureNeighbour(large.tenant, options);
  await pin?.stop();
  await large.server.close();
}
