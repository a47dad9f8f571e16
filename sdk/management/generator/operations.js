// Reads the document's operations, and decides where each sits in the client.
import { camelCase, pascalCase, words } from './text.js';
import { referencedName } from './types.js';

/**
 * @import { Schema } from './types.js'
 * @typedef {{ content?: Record<string, { schema: Schema }> }} Payload
 * @typedef {{ name: string, in: string, required?: boolean, description?: string, schema: Schema }} Parameter
 * @typedef {{ operationId: string, summary?: string, description?: string, deprecated?: boolean,
 *   parameters?: Parameter[], requestBody?: Payload, responses: Record<string, Payload> }} Entry
 * @typedef {{ paths: Record<string, Record<string, Entry>>, components: { schemas: Record<string, Schema> } }} Document
 * @typedef {ReturnType<typeof readOperation>} Operation
 */

const BASE = '/management/v1';
const ENVIRONMENT = '/environments/{environment_id}';

/** @param {Document} document */
export function readOperations(document) {
  return Object.entries(document.paths).flatMap(([path, entries]) =>
    Object.entries(entries).map(([method, entry]) => {
      try {
        return readOperation(document, method.toUpperCase(), path, entry);
      } catch (cause) {
        throw new Error(`cannot generate ${method.toUpperCase()} ${path}: ${String(cause)}`, { cause });
      }
    }),
  );
}

/**
 * @param {Document} document
 * @param {string} method
 * @param {string} fullPath
 * @param {Entry} entry
 */
function readOperation(document, method, fullPath, entry) {
  if (!fullPath.startsWith(`${BASE}/`)) throw new Error(`it is not under ${BASE}`);
  // The client retries every request, which is safe for a write only with a key.
  if (method !== 'GET' && !entry.parameters?.some(({ name }) => name === 'Idempotency-Key')) {
    throw new Error('it is a write without an Idempotency-Key');
  }
  /** @param {Schema | undefined} schema */
  const resolve = (schema) => (schema?.$ref ? document.components.schemas[referencedName(schema.$ref)] : schema);

  const path = fullPath.slice(BASE.length);
  const inEnvironment = path.startsWith(`${ENVIRONMENT}/`);
  const ownPath = inEnvironment ? path.slice(ENVIRONMENT.length) : path;
  const query = readQuery(entry);
  const body = jsonSchema(entry.requestBody);
  const reply = jsonSchema(Object.entries(entry.responses).find(([status]) => status.startsWith('2'))?.[1]);
  const page = resolve(reply)?.properties;
  const isList = method === 'GET' && page?.next_cursor && query?.schema.properties.cursor;
  return {
    entry,
    method,
    path,
    inEnvironment,
    ...place(ownPath, entry.operationId),
    ids: [...ownPath.matchAll(/\{(.+?)\}/g)].map(([, name = '']) => camelCase(name)),
    query,
    body,
    bodyIsEmpty: isEmptyObject(resolve(body)),
    reply,
    listItem: isList ? page.data?.items : undefined,
  };
}

/**
 * The path's fixed segments are the namespaces, and the operation id's first word is the method:
 * `listSessions` at `/users/{id}/sessions` is `users.sessions.list`. A last segment that starts with
 * that word is the method itself: `/signing-keys/rotate` is `signingKeys.rotate`.
 * @param {string} path
 * @param {string} operationId
 */
function place(path, operationId) {
  const segments = path.split('/').filter((segment) => segment && !segment.startsWith('{'));
  const namespaces = segments.map(camelCase);
  const [verb = operationId] = words(operationId);
  const last = namespaces.at(-1) ?? '';
  return words(last)[0] === verb ? { namespaces: namespaces.slice(0, -1), name: last } : { namespaces, name: verb };
}

/** @param {Entry} entry */
function readQuery({ operationId, parameters = [] }) {
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  if (inQuery.length === 0) return undefined;
  /** @type {Record<string, Schema>} */
  const properties = {};
  for (const { name, description, schema } of inQuery) {
    properties[name] = { description, ...schema, acceptsDate: schema.format === 'date-time' };
  }
  const required = inQuery.filter((parameter) => parameter.required).map(({ name }) => name);
  return { name: `${pascalCase(operationId)}Query`, schema: { type: 'object', properties, required } };
}

/** @param {Payload | undefined} payload */
function jsonSchema(payload) {
  if (!payload?.content) return undefined;
  const json = payload.content['application/json'];
  if (!json) throw new Error(`the client speaks JSON, not ${Object.keys(payload.content).join(' or ')}`);
  return json.schema;
}

/** @param {Schema | undefined} schema */
const isEmptyObject = (schema) =>
  schema?.additionalProperties === false && Object.keys(schema.properties ?? {}).length === 0;
