import { isRecord } from './check.js';
import type { ErrorCode, Failure } from './errors.js';
import type { FieldError } from './generated/schemas.js';

export type Expected = 'json' | 'no content';

export type Outcome = { ok: true; data: unknown; response: Response } | { ok: false; failure: Failure };

/** Throws when a successful reply breaks off, which is as good as none. */
export async function readReply(response: Response, expected: Expected): Promise<Outcome> {
  if (!response.ok) {
    // The status decides about a retry, even without the body.
    const text = await response.text().catch(() => '');
    return { ok: false, failure: readFailure(response, parseJson(text)) };
  }
  const text = await response.text();
  if (expected === 'no content') {
    if (text === '') return { ok: true, data: undefined, response };
  } else {
    const data = parseJson(text);
    if (typeof data === 'object' && data !== null) return { ok: true, data, response };
    // A proxy that ends a body by closing the connection hides that it was cut short.
    if (response.headers.get('content-type')?.includes('json')) throw new Error('the reply is incomplete');
  }
  return { ok: false, failure: readFailure(response, undefined) };
}

export const isReplay = (headers: Headers): boolean => headers.get('idempotent-replayed') === 'true';

/** The id of the request that had the effect, which is the one that audit events and the log know. */
export const requestIdOf = (headers: Headers): string | undefined =>
  headers.get('x-original-request-id') ?? headers.get('x-request-id') ?? undefined;

function readFailure({ status, headers }: Response, body: unknown): Failure {
  const common = {
    status,
    requestId: requestIdOf(headers),
    replayed: isReplay(headers),
    retryAfterSeconds: parseRetryAfter(headers),
  };
  // Gateways have JSON errors with a `code` too, but not with our request id.
  if (!isRecord(body) || typeof body.code !== 'string' || typeof body.request_id !== 'string') {
    const hint = status >= 300 && status < 400 ? 'a redirect; check `baseUrl`' : "a reply that is not the API's";
    return { ...common, code: 'unexpected_response', message: `status ${status} with ${hint}` };
  }
  const errors = Array.isArray(body.errors) ? body.errors.filter(isFieldError) : [];
  const explanation = [body.detail ?? body.title, ...errors.map(({ pointer, detail }) => `[${pointer}: ${detail}]`)];
  const retryAfterInBody = typeof body.retry_after_seconds === 'number' ? body.retry_after_seconds : undefined;
  return {
    ...common,
    code: body.code as ErrorCode,
    message: explanation.filter((part) => typeof part === 'string').join(' '),
    requestId: body.request_id,
    retryAfterSeconds: common.retryAfterSeconds ?? retryAfterInBody,
    errors,
  };
}

function isFieldError(value: unknown): value is FieldError {
  return isRecord(value) && typeof value.pointer === 'string' && typeof value.detail === 'string';
}

/** The server sends seconds; a proxy may send a date (RFC 9110, section 10.2.3), counted from its own clock. */
function parseRetryAfter(headers: Headers): number | undefined {
  const value = headers.get('retry-after') ?? '';
  if (/^\d+$/.test(value)) return Number(value);
  const time = value.endsWith('GMT') ? Date.parse(value) : NaN;
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return Number.isNaN(time) ? undefined : Math.max(0, Math.ceil((time - now) / 1000));
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
