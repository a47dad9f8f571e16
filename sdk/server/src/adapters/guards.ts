import type { Auth } from '../auth.js';
import { InvalidTokenError, TemporaryAuthError } from '../errors.js';
import { readHeader, type HasHeaders } from '../headers.js';
import { json, redirect, unavailable } from '../routes/responses.js';
import type { Session } from '../user.js';
import type { AccessTokenClaims, TokenRequirements, TokenVerifier } from '../verifier.js';

/** Not a bare union with `Response`: some servers replace that global, which defeats `instanceof`. */
export type Verdict<T> = { admitted: T } | { refusal: Response };

/** Without a session, a page is sent to sign in and anything else gets 401. */
export async function checkSession(
  auth: Auth,
  request: HasHeaders & { method?: string | undefined },
  returnTo: string,
): Promise<Verdict<Session>> {
  try {
    const session = await auth.getSession(request);
    if (session) return { admitted: session };
  } catch (error) {
    return { refusal: responseFor(error) };
  }
  const wantsPage = request.method === 'GET' && readHeader(request, 'accept').includes('text/html');
  return { refusal: wantsPage ? redirect(auth.loginUrl(returnTo)) : json(401, { error: 'unauthorized' }) };
}

export async function checkToken(
  verifier: TokenVerifier,
  request: HasHeaders,
  requirements: TokenRequirements | undefined,
): Promise<Verdict<AccessTokenClaims>> {
  try {
    return { admitted: await verifier.verify(request, requirements) };
  } catch (error) {
    return { refusal: responseFor(error) };
  }
}

function responseFor(error: unknown): Response {
  if (error instanceof InvalidTokenError) return error.toResponse();
  if (error instanceof TemporaryAuthError) return unavailable(error);
  throw error;
}
