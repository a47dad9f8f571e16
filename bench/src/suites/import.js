import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { drive, makeMany } from '../load/drive.js';
import { OPERATIONS } from '../operations/index.js';
import { directApi } from '../operations/sign-in.js';
import { Tenant } from '../operations/tenant.js';
import { figure, printTable, progress, verdict } from '../report.js';
import { createServer } from '../system/server.js';
import { countRows } from '../system/sqlite.js';

const SMALL = 10_000;
const PEOPLE = 256;
const SIGN_INS_PER_SECOND = 50;
const GOAL = { seconds: 60, peakMiB: 100 };
const SAMPLE_MEMORY_EVERY_MS = 10;

/**
 * Addresses and subjects come in no order, as in a real export, which is the hard case for the indexes.
 * @param {number} index
 */
function importedUser(index) {
  const noise = hash('sha256', `${index}`);
  return { email: `${noise.slice(0, 6)}.${index}@example.com`, subject: `legacy|${noise.slice(6, 30)}` };
}

/** @param {number} count */
function* csv(count) {
  let text = 'email,email_verified,name,subject,roles,metadata\n';
  for (let index = 0; index < count; index++) {
    const { email, subject } = importedUser(index);
    text += `${email},true,User ${index},${subject},member,"{""plan"":""team"",""seat"":${index}}"\n`;
    if (text.length < 65_536 && index < count - 1) continue;
    yield text;
    text = '';
  }
}

/** @param {string} file */
async function countAddresses(file) {
  let count = 0;
  for await (const line of createInterface(createReadStream(file))) if (line.includes('@example.com')) count++;
  return count;
}

/**
 * Runs a `users` command beside the server, on its core, while people sign in.
 * @param {Tenant} tenant
 * @param {string} verb
 * @param {string[]} args
 */
async function timeCommand(tenant, verb, ...args) {
  const signIn = await OPERATIONS['email-code sign-in, API'](tenant);
  const command = await tenant.server.command('users', verb, '--environment', tenant.workspace.environment_id, ...args);
  const startedAt = performance.now();

  let peakMiB = 0;
  // A process that has just ended reports no memory.
  const sample = () => command.isRunning() && (peakMiB = command.peakMiB() || peakMiB);
  const sampler = setInterval(sample, SAMPLE_MEMORY_EVERY_MS);
  const finished = command.output().then(() => (performance.now() - startedAt) / 1000);
  const signIns = await drive(tenant.port, signIn, finished, { perSecond: SIGN_INS_PER_SECOND }).finally(() =>
    clearInterval(sampler),
  );
  return { seconds: await finished, peakMiB, signIns };
}

/**
 * @param {string} name
 * @param {number} count
 * @param {Awaited<ReturnType<typeof timeCommand>>} run
 */
const row = (name, count, { seconds, peakMiB, signIns }) => ({
  command: `${name}, ${figure(count)} users`,
  seconds: figure(seconds, 2),
  'users/s': figure(count / seconds),
  'peak MiB': figure(peakMiB, 1),
  [`under ${GOAL.seconds} s and ${GOAL.peakMiB} MiB`]: verdict(seconds < GOAL.seconds && peakMiB < GOAL.peakMiB),
  'sign-ins': figure(signIns.operations),
  'their p99 ms': figure(signIns.p99Ms, 1),
  'slowest ms': figure(signIns.maxMs, 1),
});

/** @param {number} count */
async function importAndExport(count) {
  const server = await createServer();
  const tenant = new Tenant(server, server.workspace, PEOPLE);
  const [input, output] = [join(server.folder, 'in.csv'), join(server.folder, 'out.csv')];
  await pipeline(csv(count), createWriteStream(input));

  progress(`importing ${figure(count)} users`);
  const imported = await timeCommand(tenant, 'import', input);
  assert.equal(await countRows(server, "users WHERE subject LIKE 'legacy|%'"), count, 'users imported');
  const { signInByCode } = await directApi(tenant);
  const { email, subject } = importedUser(count - 1);
  const [grant] = await makeMany(server.port, 1, (connection) => signInByCode(connection, email));
  assert.equal(grant.subject, subject, "an imported user's sub");

  progress(`exporting ${figure(count)} users`);
  const exported = await timeCommand(tenant, 'export', '--output', output);
  assert.equal(await countAddresses(output), count + PEOPLE, 'users exported');

  await server.close();
  return [row('import', count, imported), row('export', count, exported)];
}

/** @param {import('../main.js').Options} options */
export async function run({ users, wants }) {
  const rows = [];
  for (const count of new Set([Math.min(SMALL, users), users])) {
    if (wants(`import and export, ${figure(count)} users`)) rows.push(...(await importAndExport(count)));
  }
  printTable(`Import and export, beside ${SIGN_INS_PER_SECOND} sign-ins a second`, rows);
}
