// The client's methods, as two nested object literals: the Workspace's and an Environment's.
import { camelCase, docComment } from './text.js';
import { renderType } from './types.js';

/** @import { Operation } from './operations.js' */

/** @param {Operation[]} operations */
export function renderMethods(operations) {
  const ofEnvironment = operations.filter(({ inEnvironment }) => inEnvironment);
  const ofWorkspace = operations.filter(({ inEnvironment }) => !inEnvironment);
  return `
    import type { Caller } from '../caller.js';
    import type { RequestOptions, WriteOptions } from '../options.js';
    import type * as schemas from './schemas.js';

    export const workspaceMethods = (caller: Caller) => (${renderNamespace(ofWorkspace, 0)});

    export const environmentMethods = (caller: Caller, environmentId: string) => (${renderNamespace(ofEnvironment, 0)});
  `;
}

/**
 * @param {Operation[]} operations all that are in this namespace or below it
 * @param {number} depth
 * @returns {string}
 */
function renderNamespace(operations, depth) {
  const children = new Set(operations.flatMap(({ namespaces }) => namespaces[depth] ?? []));
  const own = operations.filter(({ namespaces }) => namespaces.length === depth);

  // Where two want one name, as deleting one and deleting all do, the one with more ids keeps it.
  /** @param {Operation} operation */
  const isTaken = (operation) =>
    children.has(operation.name) ||
    own.some(
      (other) => other !== operation && other.name === operation.name && other.ids.length >= operation.ids.length,
    );

  const members = [
    ...own.map((operation) =>
      renderMethod(isTaken(operation) ? operation.entry.operationId : operation.name, operation),
    ),
    ...[...children].map((child) => {
      const below = operations.filter(({ namespaces }) => namespaces[depth] === child);
      return `${child}: ${renderNamespace(below, depth + 1)}`;
    }),
  ];
  return `{\n${members.join(',\n')}\n}`;
}

/**
 * @param {string} name
 * @param {Operation} operation
 */
function renderMethod(name, operation) {
  const { entry, method, path, inEnvironment, ids, query, body, bodyIsEmpty, reply, listItem } = operation;
  const parameters = ids.map((id) => `${id}: string`);
  const template = path.replace(/\{(.+?)\}/g, (_, id) => `{${camelCase(id)}}`);
  const fields = [`method: '${method}'`, `path: '${template}'`];

  const allIds = inEnvironment ? ['environmentId', ...ids] : ids;
  if (allIds.length > 0) fields.push(`ids: { ${allIds.join(', ')} }`);
  if (body) {
    if (!bodyIsEmpty) parameters.push(`body: ${renderType(body, 'schemas.')}`);
    fields.push(bodyIsEmpty ? 'body: {}' : 'body');
  }
  if (query) {
    parameters.push(`query${query.schema.required.length > 0 ? '' : '?'}: schemas.${query.name}`);
    fields.push('query');
  }
  parameters.push(`options?: ${method === 'GET' ? 'RequestOptions' : 'WriteOptions'}`);

  const result = listItem ?? reply;
  const call = result ? `${listItem ? 'list' : 'json'}<${renderType(result, 'schemas.')}>` : 'noContent';
  const summary = entry.summary && `${entry.summary}.`;
  const comment = docComment(
    summary,
    entry.description,
    `\`${method} ${path}\``,
    entry.deprecated ? '@deprecated' : '',
  );
  return `${comment}${name}: (${parameters.join(', ')}) => caller.${call}({ ${fields.join(', ')} }, options)`;
}
