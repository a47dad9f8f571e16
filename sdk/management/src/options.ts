import { check, isRecord } from './check.js';
import type { ManagementError } from './errors.js';

export interface RetryOptions {
  /** How long one attempt may take, with its body. The default is 15,000. */
  timeoutMs?: number | undefined;
  /** How many attempts may follow the first. The default is 10. */
  maxRetries?: number | undefined;
  /** The longest pause before the first retry. It doubles with each, up to 40 times as long. The default is 50. */
  retryDelayMs?: number | undefined;
  /** No retry starts later than this after the call: a longer `Retry-After` is thrown. The default is 180,000. */
  retryBudgetMs?: number | undefined;
  /** Hears of each failure that is about to be retried. What it throws ends the call. */
  onRetry?: ((event: RetryEvent) => void) | undefined;
}

export interface RetryEvent {
  error: ManagementError;
  /** The pause before the next attempt. */
  delayMs: number;
}

export interface ManagementOptions extends RetryOptions {
  /** The server's public URL: https, or http on loopback. */
  baseUrl: string;
  apiKey: string;
  /** Makes the requests. The default is the global `fetch`. */
  fetch?: typeof fetch | undefined;
}

export interface RequestOptions extends RetryOptions {
  /** Ends the call, also between attempts, with the signal's reason. A write may have happened by then. */
  signal?: AbortSignal | undefined;
}

export interface WriteOptions extends RequestOptions {
  /** Makes the write happen once even across calls and processes, for 24 hours. The default is a new random key. */
  idempotencyKey?: string | undefined;
}

export interface RetryPolicy {
  timeoutMs: number;
  maxRetries: number;
  retryDelayMs: number;
  retryBudgetMs: number;
  onRetry: RetryOptions['onRetry'];
}

export interface Settings {
  apiUrl: string;
  authorization: string;
  fetch: typeof fetch;
  policy: RetryPolicy;
}

const DEFAULT_POLICY: RetryPolicy = {
  timeoutMs: 15_000,
  maxRetries: 10,
  retryDelayMs: 50,
  retryBudgetMs: 180_000,
  onRetry: undefined,
};

/** Well inside the 24 hours for which the server keeps a key: a later retry would write again. */
const MAX_DURATION_MS = 6 * 3_600_000;

const CLIENT_OPTIONS = [...Object.keys(DEFAULT_POLICY), 'baseUrl', 'apiKey', 'fetch'];
const CALL_OPTIONS = [...Object.keys(DEFAULT_POLICY), 'signal', 'idempotencyKey'];

export function resolveOptions(options: ManagementOptions): Settings {
  checkNames(options, CLIENT_OPTIONS);
  const apiUrl = resolveApiUrl(options.baseUrl);
  const { apiKey, fetch: ownFetch } = options;
  check(typeof apiKey === 'string' && /^[!-~]+$/.test(apiKey), 'apiKey', 'must be an API key, with no white space');
  check(ownFetch === undefined || typeof ownFetch === 'function', 'fetch', 'must be a function');
  return {
    apiUrl,
    authorization: `Bearer ${apiKey}`,
    // The global is looked up at each call, so that tracing and mocks installed later still apply.
    fetch: (url, init) => (ownFetch ?? fetch)(url, init),
    policy: resolvePolicy(options, DEFAULT_POLICY),
  };
}

/** Checks one call's options, and lays them over the client's. */
export function resolveCallOptions(options: WriteOptions, clientPolicy: RetryPolicy): RetryPolicy {
  checkNames(options, CALL_OPTIONS);
  const { signal, idempotencyKey } = options;
  check(signal === undefined || signal instanceof AbortSignal, 'signal', 'must be an AbortSignal');
  check(
    idempotencyKey === undefined || isHeaderSafeKey(idempotencyKey),
    'idempotencyKey',
    'must be 1 to 255 printable ASCII characters, with no space at either end',
  );
  return resolvePolicy(options, clientPolicy);
}

/** HTTP trims a header's ends, which would make two keys one. */
function isHeaderSafeKey(key: unknown): boolean {
  return typeof key === 'string' && /^[ -~]{1,255}$/.test(key) && key === key.trim();
}

function checkNames(options: unknown, known: string[]): void {
  check(isRecord(options), 'options', 'must be an object');
  check(!(options instanceof AbortSignal), 'options', 'must hold the signal, as in { signal }');
  for (const name of Object.keys(options)) check(known.includes(name), name, 'is not an option');
}

function resolvePolicy(options: RetryOptions, defaults: RetryPolicy): RetryPolicy {
  function integer(name: Exclude<keyof RetryPolicy, 'onRetry'>, min: number, max: number): number {
    const value = options[name] ?? defaults[name];
    check(Number.isInteger(value) && value >= min && value <= max, name, `must be an integer from ${min} to ${max}`);
    return value;
  }
  const onRetry = options.onRetry ?? defaults.onRetry;
  check(onRetry === undefined || typeof onRetry === 'function', 'onRetry', 'must be a function');
  return {
    timeoutMs: integer('timeoutMs', 1, MAX_DURATION_MS),
    maxRetries: integer('maxRetries', 0, 1000),
    retryDelayMs: integer('retryDelayMs', 1, MAX_DURATION_MS),
    retryBudgetMs: integer('retryBudgetMs', 0, MAX_DURATION_MS),
    onRetry,
  };
}

function resolveApiUrl(baseUrl: unknown): string {
  check(typeof baseUrl === 'string' && URL.canParse(baseUrl), 'baseUrl', 'must be a URL, as https://auth.example.com');
  const { protocol, hostname, username, password, search, hash, origin, pathname } = new URL(baseUrl);
  const isLoopback = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  check(protocol === 'https:' || (protocol === 'http:' && isLoopback), 'baseUrl', 'must be https, or http on loopback');
  check(!(username || password || search || hash), 'baseUrl', 'must have no credentials, query or fragment');
  return `${origin}${pathname.replace(/(\/management\/v1)?\/*$/, '')}/management/v1`;
}
