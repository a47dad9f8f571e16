import type { Config } from '../config.js';

/** It rides in the authorize URL, which proxies cap at about 8 kB. */
const MAX_LENGTH = 1024;

/** The path, query and fragment of `requested` if that is one of the app's pages, or else the app's home. */
export function safeReturnTo({ origin, baseUrl, routesPath }: Config, requested: string | null | undefined): string {
  const home = new URL(`${baseUrl}/`);
  if (!requested || !URL.canParse(requested, home.href)) return home.pathname;
  // Parsed as the browser will, so backslashes, tabs and dot segments hide nothing.
  const url = new URL(requested, home);
  const target = url.pathname + url.search + url.hash;
  const isOwnPage = url.origin === origin && url.protocol === home.protocol && !target.startsWith('//');
  const wouldLoop = url.pathname === `${routesPath}login` || url.pathname === `${routesPath}callback`;
  return isOwnPage && !wouldLoop && target.length <= MAX_LENGTH ? target : home.pathname;
}

export function loginUrl(config: Config, returnTo?: string): string {
  const query = returnTo === undefined ? '' : `?returnTo=${encodeURIComponent(safeReturnTo(config, returnTo))}`;
  return `${config.baseUrl}/auth/login${query}`;
}
