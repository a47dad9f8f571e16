import { readFile } from 'node:fs/promises';
import { format } from 'prettier';
import { renderMethods } from './methods.js';
import { readOperations } from './operations.js';
import { renderDeclaration } from './types.js';

/** @import { Document } from './operations.js' */

export const GENERATED_DIR = new URL('../src/generated/', import.meta.url);

const BANNER = '// Generated from openapi/management.json by `npm run generate`. Do not edit.';

/** @returns {Promise<Document>} */
export async function readDocument() {
  return JSON.parse(await readFile(new URL('../../../openapi/management.json', import.meta.url), 'utf8'));
}

/** @param {string} source */
const finish = (source) =>
  format(`${BANNER}\n\n${source}`, { parser: 'typescript', singleQuote: true, printWidth: 120 });

/**
 * The text of each generated file, by name.
 * @param {Document} document
 */
export async function generate(document) {
  const operations = readOperations(document);
  const schemas = [
    ...Object.entries(document.components.schemas),
    ...operations.flatMap(({ query }) => (query ? [/** @type {const} */ ([query.name, query.schema])] : [])),
  ];
  return {
    'schemas.ts': await finish(schemas.map(([name, schema]) => renderDeclaration(name, schema)).join('\n\n')),
    'methods.ts': await finish(renderMethods(operations)),
  };
}
