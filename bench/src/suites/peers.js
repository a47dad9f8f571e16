import { measureInTurns } from '../load/measure.js';
import { OPERATIONS, PEOPLE } from '../operations/index.js';
import { startBetterAuth, startOidcProvider } from '../operations/peers.js';
import { Tenant } from '../operations/tenant.js';
import { figure, printTable, ratio, verdict } from '../report.js';
import { createServer } from '../system/server.js';

/**
 * How many times less CPU than the peer each operation is meant to take.
 * @type {{ start: typeof startBetterAuth, goals: [keyof typeof OPERATIONS, number][] }[]}
 */
const CONTESTS = [
  {
    start: startOidcProvider,
    goals: [
      ['client_credentials, ES256', 4],
      ['client_credentials, RS256', 1.4],
      ['rotating refresh, ES256', 3.5],
      ['rotating refresh, RS256', 1.4],
      ['UserInfo', 3],
      ['introspection', 3],
    ],
  },
  { start: startBetterAuth, goals: [['email-code sign-in, API', 5]] },
];

/** @param {import('../main.js').Options} options */
export async function run(options) {
  const server = await createServer();
  const tenant = new Tenant(server, server.workspace, PEOPLE);

  for (const contest of CONTESTS) {
    const goals = contest.goals.filter(([name]) => options.wants(name));
    if (goals.length === 0) continue;
    const { peer, prepare } = await contest.start();
    const rows = [];
    for (const [name, goal] of goals) {
      const pair = [
        { server, name, step: await OPERATIONS[name](tenant) },
        { server: peer, name: `${name} (peer)`, step: await prepare(name), warmUp: options.peerWarmUp },
      ];
      const [ours, theirs] = await measureInTurns(pair, options);
      /** @type {(field: keyof typeof ours, decimals?: number) => string} */
      const both = (field, decimals) => `${figure(ours[field], decimals)} / ${figure(theirs[field], decimals)}`;
      rows.push({
        operation: name,
        'operations/s': both('perSecond'),
        'p99 ms': both('p99Ms', 1),
        'peak MiB': both('peakMiB'),
        'CPU µs': both('cpu', 1),
        'CPU ratio': ratio(theirs.cpu / ours.cpu),
        goal: `${goal}x, ${verdict(theirs.cpu / ours.cpu >= goal)}`,
      });
    }
    printTable(`auth-platform / ${peer.title}`, rows);
    await peer.close();
  }
  await server.close();
}
