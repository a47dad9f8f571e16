/**
 * The lower-case words of a name in camel, snake or kebab case.
 * @param {string} name
 */
export const words = (name) => (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+/g) ?? []).map((word) => word.toLowerCase());

/** @param {string} name */
export const pascalCase = (name) =>
  words(name)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');

/** @param {string} name */
export const camelCase = (name) => pascalCase(name).replace(/^./, (first) => first.toLowerCase());

/** @param {(string | undefined)[]} paragraphs */
export function docComment(...paragraphs) {
  const lines = paragraphs.filter(Boolean).join('\n\n').replaceAll('*/', '*\\/').split('\n');
  if (lines.length === 1) return lines[0] ? `/** ${lines[0]} */\n` : '';
  return `/**\n${lines.map((line) => ` * ${line}`).join('\n')}\n */\n`;
}
