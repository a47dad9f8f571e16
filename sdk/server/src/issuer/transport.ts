import * as oauth from 'oauth4webapi';
import type { Connection } from '../connection.js';
import { AuthError, messageOf, TemporaryAuthError } from '../errors.js';

/**
 * One request to the issuer. Only a complete 200 is returned. A failure that may pass by itself
 * (no answer, 429, 5xx) throws `TemporaryAuthError`, and a refusal throws `AuthError`.
 */
export async function send(connection: Connection, url: string, init?: RequestInit): Promise<Response> {
  const { pathname } = new URL(url);
  let response: Response;
  let body: string;
  try {
    const signal = AbortSignal.timeout(connection.timeoutMs);
    response = await connection.fetch(url, { ...init, redirect: 'manual', signal });
    // Read here, so that a reply that stalls or breaks halfway counts as no reply.
    body = await response.text();
  } catch (cause) {
    const reason = messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause);
    throw new TemporaryAuthError('issuer_unreachable', `no answer from the issuer at ${pathname}: ${reason}`, {
      cause,
    });
  }

  const { status, headers } = response;
  if (status === 200) return new Response(body, { headers });
  const details = {
    issuerStatus: status,
    requestId: headers.get('x-request-id') ?? undefined,
    retryAfterSeconds: parseRetryAfter(headers.get('retry-after')),
  };
  const message = `the issuer answered ${status} at ${pathname}`;
  if (status === 429) throw new TemporaryAuthError('rate_limited', message, details);
  if (status >= 500) throw new TemporaryAuthError('issuer_unavailable', message, details);
  const code = oauthErrorCode(body);
  throw new AuthError(code ?? 'invalid_response', code ? `${message}: ${code}` : message, details);
}

/** Makes oauth4webapi send through `send`. */
export function libraryOptions(connection: Connection) {
  return {
    [oauth.customFetch]: (url: string, init: RequestInit) => send(connection, url, init),
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- an http issuer was checked to be on loopback
    [oauth.allowInsecureRequests]: connection.issuer.startsWith('http:'),
  };
}

/** Runs checks on a reply, and reports their failure without the reply's contents. */
export async function validated<T>(what: string, check: () => T | Promise<T>): Promise<T> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof AuthError) throw error;
    throw new AuthError('invalid_response', `the issuer's ${what} is not valid: ${messageOf(error)}`);
  }
}

/** Error codes end up in logs and pages, so only plain names pass. */
export function isErrorCode(value: unknown): value is string {
  return typeof value === 'string' && /^[a-z_]{1,64}$/.test(value);
}

function oauthErrorCode(body: string): string | undefined {
  try {
    const { error } = JSON.parse(body) as { error?: unknown };
    return isErrorCode(error) ? error : undefined;
  } catch {
    return undefined;
  }
}

/** Seconds or an HTTP date (RFC 9110, section 10.2.3); a proxy in between may send the latter. */
function parseRetryAfter(header: string | null): number | undefined {
  if (header === null) return undefined;
  if (/^\d+$/.test(header)) return Number(header);
  const date = Date.parse(header);
  return Number.isNaN(date) ? undefined : Math.max(Math.ceil((date - Date.now()) / 1000), 0);
}
