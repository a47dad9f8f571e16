import { setTimeout as sleep } from 'node:timers/promises';
import { TemporaryAuthError } from '../errors.js';

const MAX_ATTEMPTS = 3;
const FIRST_BACKOFF_MS = 100;
/** No attempt starts later than this after the first, since a person is waiting for a page. */
const BUDGET_MS = 6_000;
/** A longer `Retry-After` is not waited out within a call. */
export const MAX_WAIT_MS = 3_000;

export const isRateLimited = (error: TemporaryAuthError): boolean => error.code === 'rate_limited';

/** Repeats `attempt` through brief failures, of the kinds that `mayRepeat` allows. */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  mayRepeat: (error: TemporaryAuthError) => boolean = () => true,
): Promise<T> {
  const deadline = Date.now() + BUDGET_MS;
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TemporaryAuthError) || !mayRepeat(error) || attempts === MAX_ATTEMPTS) throw error;
      const requestedMs = (error.retryAfterSeconds ?? 0) * 1000;
      const waitMs = requestedMs + FIRST_BACKOFF_MS * 2 ** (attempts - 1) * (1 + Math.random());
      if (requestedMs > MAX_WAIT_MS || Date.now() + waitMs > deadline) throw error;
      await sleep(waitMs);
    }
  }
}
