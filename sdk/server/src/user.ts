/** The person, as the latest ID token describes them. */
export interface User {
  sub: string;
  email?: string;
  email_verified?: boolean;
  name?: string;
  /** When they last proved who they are, in seconds since 1970. */
  auth_time?: number;
  [claim: string]: unknown;
}

export interface Session {
  user: User;
}

const CLAIMS_ABOUT_THE_TOKEN = new Set(['iss', 'aud', 'azp', 'exp', 'iat', 'nbf', 'jti', 'nonce', 'at_hash', 'sid']);

export function userFromClaims(claims: { sub: string }): User {
  const personal = Object.entries(claims).filter(([name]) => !CLAIMS_ABOUT_THE_TOKEN.has(name));
  return { sub: claims.sub, ...Object.fromEntries(personal) };
}
