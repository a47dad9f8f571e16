import { pause } from './abort.js';
import { ManagementError, type ErrorCode, type Failure } from './errors.js';
import type { RetryPolicy } from './options.js';
import type { Outcome } from './reply.js';
import type { PreparedRequest } from './request.js';

const MAX_BACKOFF_FACTOR = 40;

/** These come after the server has looked the key up, so no earlier attempt can have succeeded. */
const CONCLUSIVE_CODES: ErrorCode[] = ['invalid_request', 'already_exists', 'idempotency_key_conflict'];

/** Repeats `send` while that may help. It is safe for every request: reads have no effect, and writes have a key. */
export async function withRetries(
  request: PreparedRequest,
  policy: RetryPolicy,
  signal: AbortSignal | undefined,
  send: () => Promise<Outcome>,
): Promise<Outcome & { ok: true }> {
  const { idempotencyKey } = request;
  const startedAt = Date.now();
  const fitsBudget = (delayMs: number) => Date.now() + delayMs - startedAt <= policy.retryBudgetMs;
  let mayHaveActed = false;

  for (let attempts = 1; ; attempts++) {
    const outcome = await send();
    if (outcome.ok) return outcome;

    const { failure } = outcome;
    mayHaveActed ||= !isRefusal(failure);
    const isConclusive = isRefusal(failure) && (failure.replayed === true || CONCLUSIVE_CODES.includes(failure.code));
    const outcomeUnknown = idempotencyKey !== undefined && mayHaveActed && !isConclusive;
    const message = describe(request, failure);
    const error = new ManagementError({ ...failure, message }, { attempts, idempotencyKey, outcomeUnknown });

    // Backoff comes on top of Retry-After, so that callers refused together do not return together.
    const delayMs = (failure.retryAfterSeconds ?? 0) * 1000 + backoffMs(attempts, policy);
    if (!isTemporary(failure) || attempts > policy.maxRetries || !fitsBudget(delayMs)) throw error;
    policy.onRetry?.({ error, delayMs });
    await pause(delayMs, signal);
    signal?.throwIfAborted();
    // A suspended process can wake after the server has forgotten the key.
    if (!fitsBudget(0)) throw error;
  }
}

function isRefusal({ status }: Failure): boolean {
  return status !== undefined && status >= 300 && status < 500;
}

function isTemporary({ code, status, retryAfterSeconds }: Failure): boolean {
  // The server's Retry-After of 0 marks a limit that never resets.
  if (status === 429) return !(code === 'rate_limited' && retryAfterSeconds === 0);
  return status === undefined || status >= 500;
}

/** Between half of the doubling step and all of it. */
function backoffMs(attempts: number, { retryDelayMs }: RetryPolicy): number {
  const step = retryDelayMs * Math.min(2 ** (attempts - 1), MAX_BACKOFF_FACTOR);
  return Math.ceil((step * (1 + Math.random())) / 2);
}

function describe({ method, path }: PreparedRequest, { code, message, requestId }: Failure): string {
  return `${method} ${path}: ${code}: ${message}${requestId ? ` (${requestId})` : ''}`;
}
