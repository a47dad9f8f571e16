import { onAbort } from './abort.js';
import { readReply, type Expected, type Outcome } from './reply.js';
import type { PreparedRequest } from './request.js';

export interface AttemptOptions {
  fetch: typeof fetch;
  expected: Expected;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

/** Sends a request once. It throws only the reason of the caller's signal. */
export async function attempt(request: PreparedRequest, options: AttemptOptions): Promise<Outcome> {
  const { signal, timeoutMs } = options;
  signal?.throwIfAborted();
  const controller = new AbortController();
  let interrupt: () => void = () => undefined;
  // Raced as well as signalled, because a caller's `fetch` may ignore its signal.
  const interrupted = new Promise<undefined>((resolve) => (interrupt = () => resolve(undefined)));
  const timer = setTimeout(interrupt, timeoutMs);
  const stopListening = onAbort(signal, interrupt);

  const outcome = await Promise.race([exchange(request, options, controller.signal), interrupted]);
  clearTimeout(timer);
  stopListening();
  if (outcome) return outcome;

  controller.abort();
  signal?.throwIfAborted();
  return { ok: false, failure: { code: 'timeout', message: `no complete reply within ${timeoutMs} ms` } };
}

async function exchange(request: PreparedRequest, options: AttemptOptions, signal: AbortSignal): Promise<Outcome> {
  const { url, method, headers, body } = request;
  try {
    // A followed redirect could turn a write into a GET that succeeds.
    const response = await options.fetch(url, { method, headers: { ...headers }, body, signal, redirect: 'manual' });
    return await readReply(response, options.expected);
  } catch (cause) {
    return { ok: false, failure: { code: 'connection_failed', message: describe(cause), cause } };
  }
}

/** Node's `fetch` says only "fetch failed", and keeps the reason in its cause. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && error.cause.message) || error.message;
}
