/** The message never holds the value, which may be a secret. */
export function check(condition: boolean, name: string, requirement: string): asserts condition {
  if (!condition) throw new TypeError(`@auth-platform/management: \`${name}\` ${requirement}`);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
