import type { AuthError } from '../errors.js';

/** The callback's URL holds a code, which no later page should learn as its referrer. */
const PRIVATE = { 'cache-control': 'no-store', 'referrer-policy': 'no-referrer', 'x-content-type-options': 'nosniff' };

export function privateHeaders(extra: Record<string, string>, cookies: string[] = []): Headers {
  const headers = new Headers({ ...PRIVATE, ...extra });
  for (const cookie of cookies) headers.append('set-cookie', cookie);
  return headers;
}

export function redirect(location: string, cookies?: string[]): Response {
  return new Response(null, { status: 303, headers: privateHeaders({ location }, cookies) });
}

export function json(status: number, body: unknown, cookies?: string[]): Response {
  return Response.json(body, { status, headers: privateHeaders({}, cookies) });
}

export function retryAfter({ retryAfterSeconds }: AuthError): Record<string, string> {
  return retryAfterSeconds === undefined ? {} : { 'retry-after': String(retryAfterSeconds) };
}

export function unavailable(error: AuthError): Response {
  return Response.json(
    { error: 'temporarily_unavailable' },
    { status: 503, headers: privateHeaders(retryAfter(error)) },
  );
}
