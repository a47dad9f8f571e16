export interface AuthErrorDetails {
  issuerStatus?: number | undefined;
  requestId?: string | undefined;
  retryAfterSeconds?: number | undefined;
  cause?: unknown;
}

/** A failed step of signing in or refreshing. It never holds a token or a secret, so it is safe to log. */
export class AuthError extends Error {
  override readonly name: string = 'AuthError';
  /** What to branch on: the issuer's OAuth `error`, or one of this package's own codes. */
  readonly code: string;
  /** The HTTP status, when the issuer answered. */
  readonly issuerStatus: number | undefined;
  /** The issuer's `X-Request-Id`, under which its Management API tells the precise cause. */
  readonly requestId: string | undefined;
  readonly retryAfterSeconds: number | undefined;

  constructor(code: string, message: string, details: AuthErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.issuerStatus = details.issuerStatus;
    this.requestId = details.requestId;
    this.retryAfterSeconds = details.retryAfterSeconds;
  }
}

/** There is no answer for now. The session is intact: answer 503, and do not sign the person out. */
export class TemporaryAuthError extends AuthError {
  override readonly name: string = 'TemporaryAuthError';
  /** Express answers with an uncaught error's `status`. */
  readonly status = 503;
}

/** The caller of an API sent no acceptable access token (RFC 6750, section 3). */
export class InvalidTokenError extends Error {
  override readonly name = 'InvalidTokenError';
  readonly code: 'missing_token' | 'invalid_token' | 'insufficient_scope';
  readonly status: 401 | 403;
  /** The value of the `WWW-Authenticate` header to answer with. */
  readonly challenge: string;

  constructor(code: InvalidTokenError['code'], message: string) {
    super(message);
    this.code = code;
    this.status = code === 'insufficient_scope' ? 403 : 401;
    this.challenge = code === 'missing_token' ? 'Bearer' : `Bearer error="${code}"`;
  }

  toResponse(): Response {
    return Response.json(
      { error: this.code },
      { status: this.status, headers: { 'www-authenticate': this.challenge } },
    );
  }
}

/** Narrows a caught value; anything else is a bug and keeps travelling. */
export function expectAuthError(error: unknown): AuthError {
  if (error instanceof AuthError) return error;
  throw error;
}

export function asTemporary(error: AuthError): TemporaryAuthError {
  return error instanceof TemporaryAuthError ? error : new TemporaryAuthError(error.code, error.message, error);
}

/** Keeps only the message, because the libraries' errors carry the tokens that they rejected. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
