import { within } from '../deadline.js';
import { expectAuthError } from '../errors.js';
import type { SessionRecord } from '../sessions.js';
import type { Context, Route } from './context.js';
import { json, redirect } from './responses.js';

/** A slower revocation carries on after the response. */
export const REVOCATION_PATIENCE_MS = 2_000;

export function logoutRoute(context: Context): Route {
  const { config, cookies, sessions } = context;
  return async (request) => {
    if (isCrossOrigin(request.headers, config.origin)) return json(403, { error: 'cross_origin_request' });

    const id = cookies.sessionId(request);
    let record: SessionRecord | null = null;
    if (id !== undefined) {
      // A failing store must not keep the browser signed in, so the cookie goes in any case.
      const tolerate = (error: unknown) => {
        config.report(expectAuthError(error));
        return null;
      };
      record = await sessions.read(id).catch(tolerate);
      await sessions.destroy(id).catch(tolerate);
    }

    const atIssuer = record ? await endAtIssuer(context, record) : undefined;
    const destination = atIssuer ?? config.postLogoutRedirectUri ?? `${config.baseUrl}/`;
    const cleared = [cookies.clearSession(), ...cookies.clearBindings(cookies.bindings(request))];
    // A script's fetch cannot follow a redirect to another origin, so it is told where to go.
    const wantsJson = request.headers.get('accept')?.startsWith('application/json');
    return wantsJson ? json(200, { redirectTo: destination }, cleared) : redirect(destination, cleared);
  };
}

/** Revokes the grant and names the issuer's sign-out page, unless the issuer seems to be down. */
async function endAtIssuer({ config, issuer }: Context, { tokens }: SessionRecord): Promise<string | undefined> {
  const revoked = await within(REVOCATION_PATIENCE_MS, issuer.revoke(tokens), () => false);
  return revoked && config.logoutAtIssuer ? issuer.logoutUrl(tokens) : undefined;
}

/** Pages cannot forge these headers, and a browser's POST has at least one. With none, it is no browser. */
function isCrossOrigin(headers: Headers, appOrigin: string): boolean {
  const site = headers.get('sec-fetch-site');
  if (site !== null && site !== 'same-origin' && site !== 'none') return true;
  const source = headers.get('origin') ?? headers.get('referer');
  if (source === null) return false;
  // The app's own forms say "null" under `Referrer-Policy: no-referrer`.
  if (source === 'null') return site !== 'same-origin';
  return !URL.canParse(source) || new URL(source).origin !== appOrigin;
}
