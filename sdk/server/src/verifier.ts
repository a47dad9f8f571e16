import { errors, jwtVerify, type JWTPayload, type JWTVerifyOptions } from 'jose';
import { CONNECTION_OPTIONS, resolveConnection } from './connection.js';
import { InvalidTokenError } from './errors.js';
import { readHeader, type HasHeaders } from './headers.js';
import { KeySet } from './issuer/key-set.js';
import { checkNames, text, wholeNumber } from './option-checks.js';
import type { ConnectionOptions } from './options.js';

const DEFAULT_CLOCK_TOLERANCE_SECONDS = 5;

export interface TokenVerifierOptions extends ConnectionOptions {
  /** This API's identifier, which callers ask for as `resource`. */
  audience: string;
  /** How far this machine's clock may be from the issuer's. The default is 5. */
  clockToleranceSeconds?: number;
}

export interface TokenRequirements {
  /** The token must have all of these. */
  scopes?: readonly string[];
}

/** RFC 9068. For `client_credentials`, `sub` is the Client's id. */
export interface AccessTokenClaims {
  iss: string;
  sub: string;
  aud: string | string[];
  client_id: string;
  exp: number;
  iat: number;
  jti: string;
  scope?: string;
  [claim: string]: unknown;
}

export interface TokenVerifier {
  /**
   * Verifies a token, or a request's `Authorization: Bearer` header, against the issuer's cached keys.
   * @throws {InvalidTokenError} when it is missing, not valid or short of a scope
   * @throws {TemporaryAuthError} when its key is unknown and the issuer cannot be asked
   */
  verify: (source: string | HasHeaders, requirements?: TokenRequirements) => Promise<AccessTokenClaims>;
}

export function createTokenVerifier(options: TokenVerifierOptions): TokenVerifier {
  checkNames(options, [...CONNECTION_OPTIONS, 'audience', 'clockToleranceSeconds']);
  const connection = resolveConnection(options);
  const keys = new KeySet(connection);
  const tolerance = options.clockToleranceSeconds ?? DEFAULT_CLOCK_TOLERANCE_SECONDS;
  const checks: JWTVerifyOptions = {
    issuer: connection.issuer,
    audience: text('audience', options.audience),
    clockTolerance: wholeNumber('clockToleranceSeconds', tolerance, 0),
    // The same keys sign ID tokens, which must not pass for access tokens.
    typ: 'at+jwt',
    algorithms: ['RS256', 'ES256', 'EdDSA'],
    requiredClaims: ['sub', 'client_id', 'exp', 'iat', 'jti'],
  };

  async function verifiedClaims(token: string): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, (header) => keys.keyFor(header), checks)).payload;
    } catch (error) {
      throw error instanceof errors.JOSEError ? new InvalidTokenError('invalid_token', error.message) : error;
    }
  }

  return {
    async verify(source, { scopes = [] } = {}) {
      const token =
        typeof source === 'string' ? source : /^Bearer +(.+)$/i.exec(readHeader(source, 'authorization'))?.[1];
      if (!token) throw new InvalidTokenError('missing_token', 'the request has no bearer token');
      const claims = (await verifiedClaims(token)) as AccessTokenClaims;
      const granted = claims.scope?.split(' ') ?? [];
      const lacking = scopes.find((scope) => !granted.includes(scope));
      if (lacking !== undefined)
        throw new InvalidTokenError('insufficient_scope', `the token lacks the scope ${lacking}`);
      return claims;
    },
  };
}
