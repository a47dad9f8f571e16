import type { Config } from '../config.js';
import type { Cookies } from '../cookies.js';
import type { Flows } from '../flows.js';
import type { IssuerClient } from '../issuer/client.js';
import type { Sessions } from '../sessions.js';

export interface Context {
  config: Config;
  cookies: Cookies;
  flows: Flows;
  issuer: IssuerClient;
  sessions: Sessions;
}

export type Route = (request: Request, query: URLSearchParams) => Promise<Response>;
