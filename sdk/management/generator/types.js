// JSON Schema to TypeScript.
import { docComment, pascalCase } from './text.js';

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [format]
 * @property {string} [description]
 * @property {unknown} [const]
 * @property {unknown[]} [enum]
 * @property {Schema[]} [oneOf]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [allOf]
 * @property {Schema | boolean} [items]
 * @property {Schema[]} [prefixItems]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema | boolean} [additionalProperties]
 * @property {boolean} [acceptsDate] our own mark, for a time that the client formats
 */

/** @param {string} reference */
export const referencedName = (reference) => reference.slice(reference.lastIndexOf('/') + 1);

/** @param {string} name */
const typeName = (name) => (/^[A-Z]\w*$/.test(name) ? name : pascalCase(name));

/** @param {string[]} types */
const union = (types) => `(${[...new Set(types)].join(' | ')})`;

/**
 * @param {Schema | boolean} schema
 * @param {string} [namespace] goes before the names of other schemas
 * @returns {string}
 */
export function renderType(schema, namespace = '') {
  if (typeof schema === 'boolean') return schema ? 'unknown' : 'never';
  if ('const' in schema) return JSON.stringify(schema.const);
  if (schema.enum) return union(schema.enum.map((value) => JSON.stringify(value)));

  /** @param {Schema} member */
  const render = (member) => renderType(member, namespace);
  const types = [schema.type ?? (schema.properties ? 'object' : [])].flat();
  const alternatives = schema.oneOf ?? schema.anyOf;
  const constraints = [
    ...(schema.$ref ? [namespace + typeName(referencedName(schema.$ref))] : []),
    ...(types.length > 0 ? [union(types.map((type) => renderJsonType(type, schema, namespace)))] : []),
    ...(alternatives ? [union(alternatives.map(render))] : []),
    ...(schema.allOf ?? []).map(render),
  ];
  return constraints.join(' & ') || 'unknown';
}

/**
 * @param {string} type
 * @param {Schema} schema
 * @param {string} namespace
 */
function renderJsonType(type, schema, namespace) {
  switch (type) {
    case 'string':
      return schema.acceptsDate ? 'string | Date' : 'string';
    case 'integer':
      return 'number';
    case 'number':
    case 'boolean':
    case 'null':
      return type;
    case 'array':
      if (schema.prefixItems) return `[${schema.prefixItems.map((item) => renderType(item, namespace)).join(', ')}]`;
      return `(${renderType(schema.items ?? true, namespace)})[]`;
    case 'object':
      return renderObject(schema, namespace);
    default:
      throw new Error(`unknown JSON Schema type "${type}"`);
  }
}

/**
 * @param {Schema} schema
 * @param {string} namespace
 */
function renderObject({ properties = {}, required = [], additionalProperties }, namespace) {
  const members = Object.entries(properties).map(([name, property]) => {
    const type = renderType(property, namespace);
    const member = `${JSON.stringify(name)}${required.includes(name) ? '' : '?'}: ${type};`;
    return docComment(property.description) + member;
  });
  if (members.length === 0) return `Record<string, ${renderType(additionalProperties ?? true, namespace)}>`;
  if (additionalProperties) members.push('[name: string]: unknown;');
  return `{\n${members.join('\n')}\n}`;
}

/**
 * @param {string} name
 * @param {Schema} schema
 */
export function renderDeclaration(name, schema) {
  const isPlainObject =
    schema.type === 'object' &&
    Object.keys(schema.properties ?? {}).length > 0 &&
    !(schema.$ref ?? schema.oneOf ?? schema.anyOf ?? schema.allOf);
  const declaration = isPlainObject
    ? `interface ${typeName(name)} ${renderObject(schema, '')}`
    : `type ${typeName(name)} = ${renderType(schema)};`;
  return `${docComment(schema.description)}export ${declaration}`;
}
