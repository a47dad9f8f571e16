import { randomInt } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startCluster } from '../support/cluster.js';
import { ok } from '../support/http.js';
import { Scope } from '../support/scope.js';
import { inflict, plan } from './faults.js';
import { History } from './history.js';
import { SABOTAGE, sabotage } from './sabotage.js';
import { judge } from './verdict.js';
import { Workload } from './workload.js';

const LONGEST_SECONDS = 3600;
const EXAMPLES_SHOWN = 5;
const USAGE = `usage: scripts/torture [SECONDS] [--seed TEXT] [--json] [--history FILE] [--break GUARD]...
  SECONDS  1 to ${LONGEST_SECONDS}; 30 by default
  GUARD    ${Object.keys(SABOTAGE).join(', ')}`;

function readOptions() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        seed: { type: 'string', default: String(randomInt(1e9)) },
        json: { type: 'boolean' },
        history: { type: 'string' },
        break: { type: 'string', multiple: true, default: [] },
      },
    });
    const seconds = Number(positionals[0] ?? 30);
    const known = values.break.every((guard) => Object.hasOwn(SABOTAGE, guard));
    if (known && positionals.length < 2 && seconds >= 1 && seconds <= LONGEST_SECONDS) return { ...values, seconds };
  } catch (error) {
    console.error(/** @type {Error} */ (error).message);
  }
  console.error(USAGE);
  return process.exit(2);
}

/**
 * @param {Scope} scope
 * @param {History} history
 * @param {ReturnType<typeof readOptions>} options
 */
async function torture(scope, history, { seconds, seed, break: guards }) {
  const cluster = await startCluster(scope);
  const clients = [await cluster.api.createClient('public'), await cluster.api.createClient('confidential')];
  for (const guard of new Set(guards)) await sabotage(cluster.postgres, guard);

  const workload = new Workload(cluster, clients, history);
  let going = true;
  // Nothing may still be running when the cluster is taken down, so failures wait for the rest.
  const faults = Promise.allSettled([sleep(seconds * 1000), ...inflict(cluster, plan(seed, seconds), history)]);
  const work = Promise.allSettled(workload.run(seed, () => going));
  await faults;
  going = false;
  for (const outcome of [...(await faults), ...(await work)]) if (outcome.status === 'rejected') throw outcome.reason;

  await workload.settle();
  // nginx would hide a node that died by itself or never recovered.
  for (const node of cluster.nodes) await ok(node.send('/readyz'));
  return judge(history, await cluster.nodes[0].listAll(`${cluster.api.environment}/clients`), seconds);
}

/** @param {ReturnType<typeof judge>} verdict */
function inWords({ ok: passed, requests, slowestMs, statuses, faults, work, violations }) {
  const list = (/** @type {object} */ counts) =>
    Object.entries(counts)
      .map((pair) => pair.join(': '))
      .join(', ');
  const checks = Object.entries(violations).flatMap(([check, found]) => [
    `${check.padEnd(20)}${found.length}`,
    ...found.slice(0, EXAMPLES_SHOWN).map((example) => `    ${example}`),
  ]);
  return [
    `faults    ${list(faults)}`,
    `requests  ${requests}, the slowest in ${slowestMs} ms (${list(statuses)})`,
    `work      ${list(work)}`,
    ...checks,
    passed ? 'PASS' : 'FAIL',
  ].join('\n');
}

const options = readOptions();
const [scope, history] = [new Scope(), new History()];
console.error(`Running for ${options.seconds} s with --seed ${options.seed}`);
try {
  const verdict = await torture(scope, history, options);
  console.log(options.json ? JSON.stringify(verdict) : inWords(verdict));
  process.exitCode = verdict.ok ? 0 : 1;
} finally {
  await scope.close();
  if (options.history) await writeFile(options.history, JSON.stringify(history));
}
