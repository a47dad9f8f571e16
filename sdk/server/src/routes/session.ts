import type { Config } from '../config.js';
import { expectAuthError } from '../errors.js';
import type { Session } from '../user.js';
import type { Route } from './context.js';
import { json, unavailable } from './responses.js';

export function sessionRoute(config: Config, getSession: (request: Request) => Promise<Session | null>): Route {
  return async (request) => {
    try {
      return json(200, (await getSession(request)) ?? { user: null });
    } catch (caught) {
      const error = expectAuthError(caught);
      config.report(error);
      return unavailable(error);
    }
  };
}
