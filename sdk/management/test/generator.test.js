import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generate } from '../generator/generate.js';

const KEY = { name: 'Idempotency-Key', in: 'header', schema: { type: 'string' } };
const CURSOR = { name: 'cursor', in: 'query', schema: { type: 'string' } };
const WIDGET = { $ref: '#/components/schemas/Widget' };
const json = (schema) => ({ content: { 'application/json': { schema } } });
const write = (operationId, more) => ({ operationId, parameters: [KEY], responses: { 204: {} }, ...more });

/** Both generated files on one line, without comments. */
async function generated(paths, schemas = {}) {
  const prefixed = Object.entries(paths).map(([path, entries]) => [`/management/v1${path}`, entries]);
  const files = await generate({ paths: Object.fromEntries(prefixed), components: { schemas } });
  return Object.values(files)
    .join('')
    .replace(/\/\*\*.*?\*\//gs, '')
    .replace(/\s+/g, ' ');
}

function assertHas(source, ...fragments) {
  for (const fragment of fragments) assert.ok(source.includes(fragment), `no "${fragment}" in ${source}`);
}

test('new routes become methods named after their paths and operations', async () => {
  const widgets = '/environments/{environment_id}/widgets';
  const page = { type: 'object', properties: { data: { type: 'array', items: WIDGET }, next_cursor: {} } };
  const source = await generated({
    '/team-mates': { post: write('inviteTeamMate', { requestBody: json(WIDGET) }) },
    [`${widgets}/import`]: { post: write('importWidgets', { requestBody: json({ type: 'array', items: WIDGET }) }) },
    [`${widgets}/{widget_id}/rotate-secret`]: { post: write('rotateWidgetSecret') },
    [`${widgets}/{widget_id}/parts`]: {
      get: { operationId: 'listParts', parameters: [CURSOR], responses: { 200: json(page) } },
      delete: write('deleteAllParts'),
    },
    [`${widgets}/{widget_id}/parts/{part_id}`]: { delete: write('deletePart') },
  });
  assertHas(
    source,
    'teamMates: { invite: (body: schemas.Widget, options?: WriteOptions)',
    'widgets: { import: (body: schemas.Widget[], options?: WriteOptions)',
    'rotateSecret: (widgetId: string, options?: WriteOptions)',
    'parts: { list: (widgetId: string, query?: schemas.ListPartsQuery, options?: RequestOptions)',
    'caller.list<schemas.Widget>',
    'deleteAllParts: (widgetId: string, options?: WriteOptions)',
    'delete: (widgetId: string, partId: string, options?: WriteOptions)',
  );
});

test('unions, nulls, maps and optional fields keep their meaning', async () => {
  const properties = {
    kind: { oneOf: [{ const: 'a' }, { enum: ['b', null] }] },
    parent: { anyOf: [WIDGET, { type: 'null' }] },
    sizes: { type: ['array', 'null'], items: { type: ['integer', 'string'] } },
    labels: { type: 'object', additionalProperties: { type: 'string' } },
    'x-anything': true,
  };
  assertHas(
    await generated({}, { Widget: { type: 'object', properties, required: ['kind'] } }),
    "kind: 'a' | ('b' | null);",
    'parent?: Widget | null;',
    'sizes?: (number | string)[] | null;',
    'labels?: Record<string, string>;',
    "'x-anything'?: unknown;",
  );
});

test('a route that the client could not call safely stops the generator', async () => {
  const withoutKey = write('createWidget', { parameters: [] });
  await assert.rejects(generated({ '/widgets': { post: withoutKey } }), /POST .*widgets.*Idempotency-Key/);
  const csv = write('createWidget', { requestBody: { content: { 'text/csv': {} } } });
  await assert.rejects(generated({ '/widgets': { post: csv } }), /text\/csv/);
});
