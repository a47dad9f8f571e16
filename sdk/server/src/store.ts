import { within } from './deadline.js';
import { messageOf, TemporaryAuthError } from './errors.js';

/** The part of Keyv's interface that sessions need. A method may return a promise, and throws when it fails. */
export interface Store {
  get(key: string): unknown;
  /** Returning `false` is a failure too, as in Keyv. */
  set(key: string, value: string, ttlMs: number): unknown;
  delete(key: string): unknown;
}

/** Turns a failing or silent store into `TemporaryAuthError`, so that its outage never reads as a sign-out. */
export class GuardedStore {
  constructor(
    private readonly store: Store,
    private readonly timeoutMs: number,
  ) {}

  /** Reads all keys at once; Redis clients send them in one round trip. */
  getAll(...keys: string[]): Promise<unknown[]> {
    return this.guard(() => Promise.all(keys.map((key) => this.store.get(key))));
  }

  set(key: string, value: string, expiresAt: number): Promise<void> {
    return this.guard(async () => {
      // To Keyv, a lifetime of 0 means forever.
      const written = await this.store.set(key, value, Math.max(Math.ceil(expiresAt - Date.now()), 1));
      if (written === false) throw new Error('the write was refused');
    });
  }

  async delete(...keys: string[]): Promise<void> {
    await this.guard(() => Promise.all(keys.map((key) => this.store.delete(key))));
  }

  private async guard<T>(operation: () => Promise<T>): Promise<T> {
    try {
      return await within(this.timeoutMs, operation(), () => {
        throw new Error(`no answer within ${this.timeoutMs} ms`);
      });
    } catch (cause) {
      throw new TemporaryAuthError('store_unavailable', `the session store failed: ${messageOf(cause)}`, { cause });
    }
  }
}
