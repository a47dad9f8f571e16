import { decodeJwt } from 'jose';
import type { TokenEndpointResponse } from 'oauth4webapi';

const MAX_REFRESH_LEAD_MS = 60_000;
const ASSUMED_LIFETIME_SECONDS = 60;

/** Times are in milliseconds on this machine's clock. */
export interface Tokens {
  accessToken: string;
  expiresAt: number;
  refreshAt: number;
  refreshToken?: string;
  idToken?: string;
}

export function tokensFromReply(reply: TokenEndpointResponse, sentAt: number): Tokens {
  const lifetimeMs = (reply.expires_in ?? ASSUMED_LIFETIME_SECONDS) * 1000;
  // `exp` is rounded down to a second, so a token can end up to that much sooner than `expires_in` says.
  // Beyond that second `exp` is not believed, because the two clocks may differ.
  const latest = sentAt + lifetimeMs;
  const expiresAt = Math.min(Math.max(statedExpiry(reply.access_token), latest - 1000), latest);
  const leadMs = reply.refresh_token ? Math.min(lifetimeMs / 4, MAX_REFRESH_LEAD_MS) : 0;
  return {
    accessToken: reply.access_token,
    expiresAt,
    refreshAt: expiresAt - leadMs,
    refreshToken: reply.refresh_token,
    idToken: reply.id_token,
  };
}

function statedExpiry(accessToken: string): number {
  try {
    const { exp } = decodeJwt(accessToken);
    return typeof exp === 'number' ? exp * 1000 : 0;
  } catch {
    return 0;
  }
}
