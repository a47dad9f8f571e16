import type { MiddlewareHandler } from 'hono';
import type { Auth } from '../auth.js';
import type { Session } from '../user.js';
import type { AccessTokenClaims, TokenRequirements, TokenVerifier } from '../verifier.js';
import { checkSession, checkToken } from './guards.js';

/** Serves the routes under `/auth/`. */
export function authRoutes(auth: Auth): MiddlewareHandler {
  return async (context, next) => (await auth.handler(context.req.raw)) ?? next();
}

/** Admits signed-in people, and sets `c.var.session`. */
export function requireSession(auth: Auth): MiddlewareHandler<{ Variables: { session: Session } }> {
  return async (context, next) => {
    const { pathname, search } = new URL(context.req.url);
    const verdict = await checkSession(auth, context.req.raw, pathname + search);
    if ('refusal' in verdict) return verdict.refusal;
    context.set('session', verdict.admitted);
    return next();
  };
}

/** Admits callers with a valid access token, and sets `c.var.token` to its claims. */
export function requireToken(
  verifier: TokenVerifier,
  requirements?: TokenRequirements,
): MiddlewareHandler<{ Variables: { token: AccessTokenClaims } }> {
  return async (context, next) => {
    const verdict = await checkToken(verifier, context.req.raw, requirements);
    if ('refusal' in verdict) return verdict.refusal;
    context.set('token', verdict.admitted);
    return next();
  };
}
