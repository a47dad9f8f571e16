import { within } from '../deadline.js';
import { AuthError, expectAuthError, TemporaryAuthError } from '../errors.js';
import type { Flow } from '../flows.js';
import type { Grant } from '../issuer/client.js';
import { isRateLimited } from '../issuer/retry.js';
import type { SessionRecord } from '../sessions.js';
import type { Context, Route } from './context.js';
import { signInFailed } from './error-page.js';
import { MAX_BINDINGS, redirectToIssuer } from './login.js';
import { REVOCATION_PATIENCE_MS } from './logout.js';
import { redirect } from './responses.js';

const MAX_RESTARTS = 2;

type Redemption =
  | { kind: 'signed-in'; sessionId: string }
  /** The issuer may or may not have used the code up. */
  | { kind: 'unknown'; error: AuthError }
  | { kind: 'repeated' };

/** What the browser brings to the callback. */
interface Visitor {
  session: { id: string; record: SessionRecord } | undefined;
  bindings: string[];
}

const expired = (why: string) => new AuthError('login_expired', `the callback's sign-in ${why}`);

export function callbackRoute(context: Context): Route {
  const { config, cookies, flows, issuer } = context;
  /** A callback that arrives twice at once shares one exchange. */
  const underWay = new Map<string, Promise<Redemption>>();

  function redeemOnce(flow: Flow, callback: URLSearchParams, visitor: Visitor): Promise<Redemption> {
    let redemption = underWay.get(flow.nonce);
    if (!redemption) {
      redemption = redeem(context, flow, callback, visitor).finally(() => underWay.delete(flow.nonce));
      underWay.set(flow.nonce, redemption);
    }
    return redemption;
  }

  async function finish(request: Request, query: URLSearchParams, flow: Flow): Promise<Response> {
    const visitor = await identify(context, request);
    // Otherwise a link could sign its victim in to the account of whoever made it.
    if (!visitor.bindings.includes(flow.binding)) throw expired('began in another browser, or its cookie is gone');
    const destination = config.origin + flow.returnTo;
    if (flow.expiresAt <= Date.now()) {
      if (visitor.session) return redirect(destination);
      throw expired('took too long');
    }

    const redemption = await redeemOnce(flow, await issuer.checkCallback(query), visitor);
    if (redemption.kind === 'signed-in') {
      const spent = cookies.clearBindings(cookies.bindings(request));
      return redirect(destination, [cookies.setSession(redemption.sessionId), ...spent]);
    }
    // The Back button, after a sign-in that worked.
    if (redemption.kind === 'repeated' && visitor.session) return redirect(destination);

    const error = redemption.kind === 'unknown' ? redemption.error : expired('was already tried');
    if (flow.restarts >= MAX_RESTARTS) throw error;
    if (redemption.kind === 'unknown') config.report(error);
    return redirectToIssuer(context, request, { returnTo: flow.returnTo, restarts: flow.restarts + 1 });
  }

  return async (request, query) => {
    const flow = flows.open(query.get('state'));
    try {
      if (!flow) throw new AuthError('invalid_callback', "the callback's state is missing or is not this app's");
      return await finish(request, query, flow);
    } catch (error) {
      return signInFailed(config, expectAuthError(error), flow?.returnTo);
    }
  };
}

async function identify({ cookies, sessions }: Context, request: Request): Promise<Visitor> {
  const id = cookies.sessionId(request);
  const record = id === undefined ? null : await sessions.read(id);
  return {
    session: id !== undefined && record ? { id, record } : undefined,
    bindings: [...cookies.bindings(request), ...(record?.bindings ?? [])],
  };
}

async function redeem(context: Context, flow: Flow, callback: URLSearchParams, visitor: Visitor): Promise<Redemption> {
  const { config, flows, issuer, sessions } = context;
  if (!(await flows.claim(flow))) return { kind: 'repeated' };
  let grant: Grant;
  try {
    grant = await issuer.exchangeCode(callback, flow);
  } catch (error) {
    if (error instanceof TemporaryAuthError && !isRateLimited(error)) return { kind: 'unknown', error };
    throw error;
  }

  // Always a new id, so that a cookie planted before the sign-in is worth nothing after it.
  const bindings = [...new Set([flow.binding, ...visitor.bindings])].slice(0, MAX_BINDINGS);
  const sessionId = await sessions.create(grant, bindings);
  if (visitor.session) {
    await within(REVOCATION_PATIENCE_MS, issuer.revoke(visitor.session.record.tokens), () => false);
    // Last, since other tabs use the old cookie until the response replaces it.
    await sessions.destroy(visitor.session.id).catch((error: unknown) => config.report(expectAuthError(error)));
  }
  return { kind: 'signed-in', sessionId };
}
