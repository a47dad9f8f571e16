import type { FieldError, Problem } from './generated/schemas.js';

/**
 * The server's codes, and three for when it gave none: `connection_failed`, `timeout`, and
 * `unexpected_response` for a reply that is not the API's, such as a proxy's error page.
 */
export type ErrorCode = Problem['code'] | 'connection_failed' | 'timeout' | 'unexpected_response';

/** Why one attempt failed. */
export interface Failure {
  code: ErrorCode;
  message: string;
  status?: number | undefined;
  requestId?: string | undefined;
  errors?: FieldError[] | undefined;
  retryAfterSeconds?: number | undefined;
  replayed?: boolean | undefined;
  cause?: unknown;
}

export interface CallHistory {
  attempts: number;
  idempotencyKey: string | undefined;
  outcomeUnknown: boolean;
}

/** A call that failed. It holds neither the API key nor the request's body. */
export class ManagementError extends Error {
  override readonly name = 'ManagementError';
  /** What to branch on. A newer server may send codes that this type lacks. */
  readonly code: ErrorCode;
  /** The HTTP status, if anything answered. */
  readonly status: number | undefined;
  /** The id under which `requests.get` and the server's log tell the cause; on a replay, the first request's. */
  readonly requestId: string | undefined;
  /** The invalid fields of an `invalid_request`. */
  readonly errors: FieldError[];
  readonly retryAfterSeconds: number | undefined;
  /** Whether this is the stored answer to an earlier request with the same key. */
  readonly replayed: boolean;
  readonly attempts: number;
  /** The key that a write was sent with. */
  readonly idempotencyKey: string | undefined;
  /** Whether the write may have happened. To settle it, repeat the call with `idempotencyKey`. */
  readonly outcomeUnknown: boolean;

  constructor(failure: Failure, history: Partial<CallHistory> = {}) {
    super(failure.message, failure.cause === undefined ? undefined : { cause: failure.cause });
    this.code = failure.code;
    this.status = failure.status;
    this.requestId = failure.requestId;
    this.errors = failure.errors ?? [];
    this.retryAfterSeconds = failure.retryAfterSeconds;
    this.replayed = failure.replayed ?? false;
    this.attempts = history.attempts ?? 1;
    this.idempotencyKey = history.idempotencyKey;
    this.outcomeUnknown = history.outcomeUnknown ?? false;
  }
}

/** Whether a caught value is a `ManagementError`, with one of `codes` if any are given. */
export function isManagementError<Code extends ErrorCode = ErrorCode>(
  error: unknown,
  ...codes: Code[]
): error is ManagementError & { code: Code } {
  return error instanceof ManagementError && (codes.length === 0 || codes.some((code) => code === error.code));
}
