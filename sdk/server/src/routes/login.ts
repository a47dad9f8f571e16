import { expectAuthError } from '../errors.js';
import { FLOW_SECONDS, type Flow } from '../flows.js';
import { randomId } from '../sealer.js';
import type { Context, Route } from './context.js';
import { signInFailed } from './error-page.js';
import { redirect } from './responses.js';
import { safeReturnTo } from './return-to.js';

/** Only tabs that start at the same instant add a binding; later ones share the first. */
export const MAX_BINDINGS = 8;
const FORWARDED_HINTS = ['login_hint', 'prompt', 'ui_locales'];

export function loginRoute(context: Context): Route {
  return async (request, query) => {
    const returnTo = safeReturnTo(context.config, query.get('returnTo'));
    const hints = Object.fromEntries([...query].filter(([name, value]) => value && FORWARDED_HINTS.includes(name)));
    try {
      return await redirectToIssuer(context, request, { returnTo, restarts: 0 }, hints);
    } catch (error) {
      return signInFailed(context.config, expectAuthError(error), returnTo);
    }
  };
}

export async function redirectToIssuer(
  { cookies, flows, issuer }: Context,
  request: Request,
  fields: Pick<Flow, 'returnTo' | 'restarts'>,
  hints: Record<string, string> = {},
): Promise<Response> {
  const held = cookies.bindings(request);
  const binding = held[0] ?? randomId();
  const { flow, state } = flows.begin({ ...fields, binding });
  return redirect(await issuer.authorizeUrl(state, flow, hints), [
    cookies.setBinding(binding, FLOW_SECONDS),
    ...cookies.clearBindings(held.slice(MAX_BINDINGS)),
  ]);
}
