import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { startServer } from '@auth-platform/testkit';
import { generate, GENERATED_DIR, readDocument } from '../generator/generate.js';
import { withFetch } from './support.js';

const document = await readDocument();

/** Each operation as `METHOD path`, with `*` for its ids. */
const routesOf = ({ paths }, wanted = () => true) =>
  Object.entries(paths)
    .flatMap(([path, entries]) =>
      Object.entries(entries)
        .filter(([, entry]) => wanted(entry))
        .map(([method]) => `${method.toUpperCase()} ${path.replace(/\{.+?\}/g, '*')}`),
    )
    .sort();

const methodsOf = (namespace) =>
  Object.values(namespace).flatMap((member) => (typeof member === 'function' ? member : methodsOf(member)));

/** Calls every method of the packed client, with as many ids as it takes, to see what it sends. */
async function probeMethods() {
  let route;
  const { environment, ...workspace } = withFetch(async (url, { method }) => {
    route = `${method} ${new URL(url).pathname}`;
    return new Response(null, { status: 404 });
  });
  const probes = [];
  for (const method of methodsOf({ workspace, environment: environment('*') })) {
    for (let ids = 0; ids < method.length; ids++) {
      const result = method(...Array(ids).fill('*'), {});
      const wasSent = await result.catch((error) => error.status === 404);
      if (wasSent) probes.push({ route, iterable: Symbol.asyncIterator in result });
    }
  }
  return probes;
}

test('the generated files match the OpenAPI document', async () => {
  for (const [name, source] of Object.entries(await generate(document))) {
    const committed = await readFile(new URL(name, GENERATED_DIR), 'utf8');
    assert.ok(committed === source, `src/generated/${name} is stale: run \`npm run generate\``);
  }
});

test('each operation of the document has exactly one method, and each that takes a cursor iterates', async () => {
  const probes = await probeMethods();
  const routes = (some) => some.map(({ route }) => route).sort();
  assert.deepEqual(routes(probes), routesOf(document));
  assert.deepEqual(
    routes(probes.filter(({ iterable }) => iterable)),
    routesOf(document, ({ parameters = [] }) => parameters.some(({ name }) => name === 'cursor')),
  );
});

test('the server has the operations of the document, and no others', async (t) => {
  const server = await startServer();
  t.after(server.close);
  assert.deepEqual(routesOf(await server.management.request('GET', '/openapi.json')), routesOf(document));
});
