import type { Store } from './store.js';

const MAX_ENTRIES = 300_000;
const SWEEP_INTERVAL_MS = 60_000;
const SHARED = Symbol.for('@auth-platform/server development store');

/** Keeps sessions in this process, until it ends. When full it refuses new ones and evicts none. */
export function memoryStore(): Store {
  const entries = new Map<string, { value: string; expiresAt: number }>();
  let nextSweepAt = 0;

  function sweep(now: number): void {
    nextSweepAt = now + SWEEP_INTERVAL_MS;
    for (const [key, { expiresAt }] of entries) if (expiresAt <= now) entries.delete(key);
  }

  return {
    get(key) {
      const entry = entries.get(key);
      return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
    },
    set(key, value, ttlMs) {
      const now = Date.now();
      if (now >= nextSweepAt) sweep(now);
      if (entries.size >= MAX_ENTRIES && !entries.has(key)) return false;
      entries.set(key, { value, expiresAt: now + ttlMs });
      return true;
    },
    delete: (key) => entries.delete(key),
  };
}

/** One per process, because bundlers load this module several times and hot reloading loads it anew. */
export function developmentStore(): Store {
  return ((globalThis as { [SHARED]?: Store })[SHARED] ??= memoryStore());
}
