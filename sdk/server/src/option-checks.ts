const LOOPBACK_HOST = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
/** Past this, `setTimeout` fires at once. */
const MAX_INTEGER = 2 ** 31 - 1;

/** The value is left out of the message, since it may be a secret. */
export function invalidOption(name: string, requirement: string): TypeError {
  return new TypeError(`@auth-platform/server: the option "${name}" ${requirement}`);
}

/** A misspelt option would silently leave its default in force. */
export function checkNames(options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) {
    throw new TypeError('@auth-platform/server: expected an object of options, with "issuer" among them');
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw invalidOption(unknown, `is not one of: ${known.join(', ')}`);
}

export function text(name: string, value: unknown): string {
  if (typeof value !== 'string' || value.trim() === '') throw invalidOption(name, 'must be a non-empty string');
  return value;
}

export function absoluteUri(name: string, value: unknown): string {
  const uri = text(name, value);
  if (!URL.canParse(uri) || uri.includes('#')) throw invalidOption(name, 'must be an absolute URL without a fragment');
  return uri;
}

/** An origin with an optional path, returned without a trailing slash. */
export function siteUrl(name: string, value: unknown): string {
  const url = new URL(absoluteUri(name, value));
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && LOOPBACK_HOST.test(url.hostname))) {
    throw invalidOption(name, 'must be an https URL, or an http one on localhost');
  }
  if (url.search || url.username || url.password) throw invalidOption(name, 'must have no query or credentials');
  return url.origin + url.pathname.replace(/\/+$/, '');
}

export function wholeNumber(name: string, value: unknown, min = 1): number {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < min || value > MAX_INTEGER) {
    throw invalidOption(name, `must be a whole number from ${min} to ${MAX_INTEGER}`);
  }
  return value;
}

export function flag(name: string, value: unknown): boolean {
  if (typeof value !== 'boolean') throw invalidOption(name, 'must be true or false');
  return value;
}

export function optionalFunction<F>(name: string, value: F | undefined): F | undefined {
  if (value !== undefined && typeof value !== 'function') throw invalidOption(name, 'must be a function');
  return value;
}
