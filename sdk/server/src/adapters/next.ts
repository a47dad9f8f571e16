import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { createAuth, type Auth } from '../auth.js';
import type { AuthOptions } from '../options.js';
import type { Session } from '../user.js';

type RouteHandler = (request: Request) => Promise<Response>;

/** The functions read the current request, in Server Components, Server Actions and Route Handlers. */
export interface NextAuth {
  /** To be exported from `app/auth/[action]/route.ts`. */
  handlers: { GET: RouteHandler; POST: RouteHandler };
  getSession: () => Promise<Session | null>;
  getAccessToken: () => Promise<string | null>;
  /** The session; without one it redirects to the sign-in, and from there to `returnTo`. */
  requireSession: (returnTo?: string) => Promise<Session>;
}

/**
 * Options given as a function are read at the first request. `next build` imports every route,
 * often where the secrets are not set.
 */
export function createNextAuth(options: AuthOptions | (() => AuthOptions)): NextAuth {
  let instance = typeof options === 'function' ? undefined : createAuth(options);
  const auth = (): Auth => (instance ??= createAuth(typeof options === 'function' ? options() : options));

  const handle: RouteHandler = async (request) =>
    (await auth().handler(request)) ?? new Response(null, { status: 404 });

  async function getSession(): Promise<Session | null> {
    // `headers()` comes first: it tells the build that the page is dynamic, before any option is read.
    const request = { headers: await headers() };
    return auth().getSession(request);
  }

  async function getAccessToken(): Promise<string | null> {
    const request = { headers: await headers() };
    return auth().getAccessToken(request);
  }

  return {
    handlers: { GET: handle, POST: handle },
    getSession,
    getAccessToken,
    requireSession: async (returnTo) => (await getSession()) ?? redirect(auth().loginUrl(returnTo)),
  };
}
