import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { startServer } from '@auth-platform/testkit';
import { useChromium } from '../support/browser.js';
import { temporaryFolder } from '../support/folder.js';
import { run, testPython } from '../support/run.js';
import { prepareFixtures } from './fixtures.js';

const { SCHEMATHESIS_SEED = '1', SCHEMATHESIS_EXAMPLES = '15' } = process.env;
const CHECKS = [
  'not_a_server_error',
  'status_code_conformance',
  'content_type_conformance',
  'response_headers_conformance',
  'response_schema_conformance',
];

const python = testPython();
const { openPage } = await useChromium();

function operationsOf(document) {
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })),
  );
}

const labelOf = ({ method, path }) => `${method.toUpperCase()} ${path}`;

/** Whether a generated body could give the server an address to call: by the route's name, or by a field's. */
function maySendOutbound(document, { method, path, requestBody }) {
  const schema = requestBody?.content['application/json']?.schema ?? {};
  const { properties = {} } = schema.$ref ? document.components.schemas[schema.$ref.split('/').at(-1)] : schema;
  const namesAddress = Object.keys(properties).some((name) => /(^|_)(url|uri|issuer|endpoint)$/.test(name));
  return method !== 'get' && (namesAddress || /webhook|provider|upstream/.test(path));
}

async function runSchemathesis(server, documentUrl, fixtures) {
  const folder = await temporaryFolder();
  await writeFile(join(folder, 'fixtures.json'), JSON.stringify(fixtures));
  const options = {
    url: server.directUrl,
    'max-redirects': 0,
    checks: CHECKS.join(),
    phases: 'examples,coverage,fuzzing',
    seed: SCHEMATHESIS_SEED,
    'max-examples': SCHEMATHESIS_EXAMPLES,
    'generation-database': 'none',
    'generation-with-security-parameters': false,
    'suppress-health-check': 'all',
    'request-timeout': 60,
    warnings: 'off',
  };
  const args = [
    ...['-m', 'schemathesis.cli', 'run', documentUrl, '--no-color', '--no-shrink'],
    ...Object.entries(options).map(([name, value]) => `--${name}=${value}`),
    ...Object.keys(fixtures).map((label) => `--include-name=${label}`),
  ];
  const hooks = fileURLToPath(new URL('schemathesis_hooks.py', import.meta.url));
  await run(python, args, { cwd: folder, env: { SCHEMATHESIS_HOOKS: hooks, PYTHONDONTWRITEBYTECODE: '1' } });
  return JSON.parse(await readFile(join(folder, 'statuses.json'), 'utf8'));
}

for (const api of ['management', 'auth']) {
  test(`generated requests to /${api}/v1 get only the documented answers`, async (t) => {
    const server = await startServer({ host: 'localhost' });
    t.after(server.close);
    const documentUrl = `${server.directUrl}/${api}/v1/openapi.json`;
    const document = await (await fetch(documentUrl)).json();

    const page = await openPage(t);
    const fixtureFor = await prepareFixtures(server, page);
    const fixtures = {};
    const withRealIds = [];
    for (const operation of operationsOf(document)) {
      const label = labelOf(operation);
      if (maySendOutbound(document, operation)) {
        t.diagnostic(`left out, since it could make the server call out: ${label}`);
        continue;
      }
      const fixture = await fixtureFor(operation);
      fixtures[label] = fixture ?? { authorization: `Bearer ${server.apiKey}`, path: {}, body: {} };
      if (fixture) withRealIds.push(label);
      else t.diagnostic(`generated ids only, since fixtures.js has no such object: ${label}`);
    }

    const statuses = await runSchemathesis(server, documentUrl, fixtures);
    const requests = Object.values(statuses).flatMap(Object.values);
    t.diagnostic(
      `${requests.reduce((sum, count) => sum + count)} requests, ${Object.keys(statuses).length} operations`,
    );

    const neverSucceeded = withRealIds
      .map((label) => [label, statuses[label] ?? {}])
      .filter(([, counts]) => !Object.keys(counts).some((status) => status < 300));
    assert.equal(neverSucceeded.length, 0, `fixtures.js has to get these to a 2xx: ${JSON.stringify(neverSucceeded)}`);
  });
}
