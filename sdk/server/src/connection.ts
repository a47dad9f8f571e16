import type { AuthError } from './errors.js';
import { optionalFunction, siteUrl, wholeNumber } from './option-checks.js';
import type { ConnectionOptions } from './options.js';

const DEFAULT_TIMEOUT_MS = 5_000;
const WARNING_INTERVAL_MS = 10_000;

export const CONNECTION_OPTIONS = ['issuer', 'fetch', 'timeoutMs', 'onError'] satisfies (keyof ConnectionOptions)[];

/** How to reach the issuer, for the sign-in routes and the token verifier alike. */
export interface Connection {
  issuer: string;
  fetch: typeof fetch;
  timeoutMs: number;
  report: (error: AuthError) => void;
}

export function resolveConnection(options: ConnectionOptions): Connection {
  const onError = optionalFunction('onError', options.onError) ?? throttledWarning();
  return {
    issuer: siteUrl('issuer', options.issuer),
    // Looked up per call, because tracing libraries replace the global after start-up.
    fetch: optionalFunction('fetch', options.fetch) ?? ((input, init) => fetch(input, init)),
    timeoutMs: wholeNumber('timeoutMs', options.timeoutMs ?? DEFAULT_TIMEOUT_MS),
    report(error) {
      try {
        onError(error);
      } catch (fault) {
        console.error('@auth-platform/server: onError threw', fault);
      }
    },
  };
}

/** An outage fails every session in the same way, and one line says it all. */
function throttledWarning(): (error: AuthError) => void {
  const quietCodes = new Set<string>();
  return ({ code, message, requestId }) => {
    if (quietCodes.has(code)) return;
    quietCodes.add(code);
    setTimeout(() => quietCodes.delete(code), WARNING_INTERVAL_MS).unref();
    console.warn(`@auth-platform/server: ${message}${requestId ? ` (${requestId})` : ''}`);
  };
}
