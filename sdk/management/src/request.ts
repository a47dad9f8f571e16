import { check, isRecord } from './check.js';
import type { Settings } from './options.js';

/** What a generated method asks for. */
export interface Call {
  method: string;
  /** Below `/management/v1`, with a `{name}` for each of `ids`. */
  path: string;
  ids?: Record<string, string>;
  query?: object | undefined;
  body?: unknown;
}

/** Made once per call, so that each attempt sends the same key and bytes even if the caller's objects change. */
export interface PreparedRequest {
  method: string;
  /** For messages: without the query, which may hold an address. */
  path: string;
  url: string;
  headers: Record<string, string>;
  body: string | undefined;
  /** Every write has one, and no read. */
  idempotencyKey: string | undefined;
}

export function prepareRequest(settings: Settings, call: Call, ownKey: string | undefined): PreparedRequest {
  const { method, ids = {} } = call;
  const path = call.path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(checkId(name, ids[name])));
  const headers: Record<string, string> = {
    accept: 'application/json, application/problem+json',
    authorization: settings.authorization,
  };
  const idempotencyKey = method === 'GET' ? undefined : (ownKey ?? crypto.randomUUID());
  if (idempotencyKey) headers['idempotency-key'] = idempotencyKey;
  let body;
  if ('body' in call) {
    check(typeof call.body === 'object' && call.body !== null, 'body', 'must be an object');
    body = JSON.stringify(call.body);
    headers['content-type'] = 'application/json';
  }
  return { method, path, url: settings.apiUrl + path + queryString(call.query), headers, body, idempotencyKey };
}

/** URLs resolve `..` even when it is escaped, so deleting the session `..` would aim at its user. */
export function checkId(name: string, id: unknown): string {
  check(typeof id === 'string' && !/^\.{0,2}$/.test(id), name, 'must be an id');
  return id;
}

function queryString(query: unknown): string {
  if (query === undefined) return '';
  check(isRecord(query), 'query', 'must be an object');
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) continue;
    for (const item of [value].flat()) parameters.append(name, queryValue(name, item));
  }
  const text = parameters.toString();
  return text && `?${text}`;
}

function queryValue(name: string, value: unknown): string {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  check(
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean',
    `query.${name}`,
    'must be a string, a number, a boolean or a valid Date',
  );
  return String(value);
}
