import { parseArgs } from 'node:util';
import { LANES } from './load/drive.js';
import { describeMachine, pinLoad } from './system/machine.js';

const USAGE = `Usage: scripts/bench [SUITE...] [OPTIONS]

Suites:
  core            every operation, memory, restart time and the SDKs (the default)
  peers           beside oidc-provider and better-auth
  scale           1,000 users against --users; neighbours; the console
  import          the import and export commands, with sign-ins going on
  soak [MINUTES]  memory, the WAL and short-lived rows over time (10)

Options:
  --only REGEX    only the rows whose names match
  --seconds N     measured time per row (3)
  --callers N     connections that saturate the server, at most ${LANES} (${LANES})
  --warm-up N     a peer's warm-up per row, in seconds (10)
  --users N       the large size in scale and import (1000000)
  --pin           hold scale's large database in the page cache, with vmtouch as root
  --postgres      run core on a throwaway PostgreSQL
  --profile DIR   run \`perf record -g\` on the server during each measured time, into DIR

Tables go to standard output; progress and the server's pid go to standard error.`;

const SUITES = ['core', 'peers', 'scale', 'import', 'soak'];

/** @typedef {ReturnType<typeof readArguments>['options']} Options */

/**
 * @param {string} name
 * @param {string} text
 */
function positive(name, text) {
  if (!(Number(text) > 0)) throw new Error(`${name} must be a number above zero, not "${text}"`);
  return Number(text);
}

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: 'string', default: '' },
      seconds: { type: 'string', default: '3' },
      callers: { type: 'string', default: `${LANES}` },
      'warm-up': { type: 'string', default: '10' },
      users: { type: 'string', default: '1000000' },
      pin: { type: 'boolean', default: false },
      postgres: { type: 'boolean', default: false },
      profile: { type: 'string' },
      help: { type: 'boolean', default: false },
    },
  });
  const afterSoak = positionals.indexOf('soak') + 1;
  const hasMinutes = afterSoak > 0 && /^[\d.]+$/.test(positionals[afterSoak] ?? '');
  const minutes = hasMinutes ? positionals.splice(afterSoak, 1)[0] : '10';
  const suites = positionals.length > 0 ? positionals : ['core'];
  for (const suite of suites) {
    if (!SUITES.includes(suite)) throw new Error(`"${suite}" is not a suite`);
    if (values.postgres && suite !== 'core') throw new Error('--postgres goes with the core suite only');
  }
  const lanes = Math.ceil(positive('--callers', values.callers));
  if (lanes > LANES) throw new Error(`--callers must be at most ${LANES}`);
  const only = new RegExp(values.only, 'i');
  const options = {
    wants: (/** @type {string} */ name) => only.test(name),
    seconds: positive('--seconds', values.seconds),
    lanes,
    peerWarmUp: positive('--warm-up', values['warm-up']),
    users: Math.ceil(positive('--users', values.users)),
    minutes: positive('MINUTES', minutes),
    pin: values.pin,
    postgres: values.postgres,
    profile: values.profile,
  };
  return { suites, options, help: values.help };
}

let request;
try {
  request = readArguments();
} catch (error) {
  console.error(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  process.exit(2);
}

if (request.help) {
  console.log(USAGE);
} else {
  pinLoad();
  console.log(`\`${['scripts/bench', ...process.argv.slice(2)].join(' ')}\`: ${describeMachine()}`);
  for (const suite of request.suites) await (await import(`./suites/${suite}.js`)).run(request.options);
}
