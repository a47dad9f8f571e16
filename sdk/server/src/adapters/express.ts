import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Auth } from '../auth.js';
import type { TokenRequirements, TokenVerifier } from '../verifier.js';
import { checkSession, checkToken, type Verdict } from './guards.js';

type NodeRequest = IncomingMessage & { originalUrl?: string };

/** Fits Express 4 and 5, and plain `node:http`. */
export type Middleware = (request: NodeRequest, response: ServerResponse, next: (error?: unknown) => void) => void;

/** Serves the routes under `/auth/`. */
export function authRoutes(auth: Auth): Middleware {
  return (request, response, next) => {
    const { method } = request;
    const target = targetOf(request);
    // Spares all other requests the cost of building a `Request`.
    const isCandidate = (method === 'GET' || method === 'POST') && target.startsWith('/') && target.includes('/auth/');
    if (!isCandidate) {
      next();
      return;
    }
    auth
      .handler(new Request(`http://localhost${target}`, { method, headers: webHeaders(request) }))
      .then((answer) => (answer ? write(response, answer) : next()))
      .catch(next);
  };
}

/** Admits signed-in people, and sets `res.locals.session`. */
export function requireSession(auth: Auth): Middleware {
  return guard('session', (request) => checkSession(auth, request, targetOf(request)));
}

/** Admits callers with a valid access token, and sets `res.locals.token` to its claims. */
export function requireToken(verifier: TokenVerifier, requirements?: TokenRequirements): Middleware {
  return guard('token', (request) => checkToken(verifier, request, requirements));
}

function guard(local: string, check: (request: NodeRequest) => Promise<Verdict<unknown>>): Middleware {
  return (request, response: ServerResponse & { locals?: Record<string, unknown> }, next) => {
    check(request)
      .then(async (verdict) => {
        if ('refusal' in verdict) return write(response, verdict.refusal);
        (response.locals ??= {})[local] = verdict.admitted;
        next();
      })
      .catch(next);
  };
}

/** Inside a mounted router, Express strips the mount path from `url`. */
const targetOf = (request: NodeRequest): string => request.originalUrl ?? request.url ?? '/';

function webHeaders({ headers }: NodeRequest): [string, string][] {
  return Object.entries(headers).flatMap<[string, string]>(([name, value]) =>
    typeof value === 'string' && !name.startsWith(':') ? [[name, value]] : [],
  );
}

async function write(response: ServerResponse, answer: Response): Promise<void> {
  const body = Buffer.from(await answer.arrayBuffer());
  response.statusCode = answer.status;
  for (const [name, value] of answer.headers) {
    // Cookies that earlier middleware set must survive.
    if (name === 'set-cookie') response.appendHeader(name, value);
    else response.setHeader(name, value);
  }
  response.end(body);
}
