import { createLocalJWKSet, errors, type CryptoKey, type JSONWebKeySet, type JWSHeaderParameters } from 'jose';
import type { Connection } from '../connection.js';
import { asTemporary, expectAuthError, type TemporaryAuthError } from '../errors.js';
import { lazyDiscovery, type Metadata } from './discovery.js';
import { withRetries } from './retry.js';
import { send, validated } from './transport.js';

/** A revoked key is noticed within this time. */
const FRESH_MS = 5 * 60_000;
/** How long the last known keys stay in use while the issuer is down. */
const USABLE_MS = 24 * 3600_000;
/** Made-up key ids must not turn into a flood of requests to the issuer. */
const MIN_RELOAD_INTERVAL_MS = 1_000;

type FindKey = (header: JWSHeaderParameters) => Promise<CryptoKey>;

/** The issuer's public keys. Unlike jose's remote set, it outlives an outage and tells one from a bad token. */
export class KeySet {
  private readonly metadata: () => Promise<Metadata>;
  private known: { find: FindKey; loadedAt: number } | undefined;
  private lastFailure: TemporaryAuthError | undefined;
  private nextReloadAt = 0;
  private reloading: Promise<void> | undefined;

  constructor(private readonly connection: Connection) {
    this.metadata = lazyDiscovery(connection);
  }

  async keyFor(header: JWSHeaderParameters): Promise<CryptoKey> {
    if (this.known && Date.now() - this.known.loadedAt > FRESH_MS) {
      const reloaded = this.reload();
      // Once the issuer is known to be down, requests stop waiting for it.
      if (!this.lastFailure) await reloaded;
    }
    let key = await this.knownKey(header);
    if (!key) {
      await this.reload();
      key = await this.knownKey(header);
    }
    if (!key) throw this.lastFailure ?? new errors.JWKSNoMatchingKey();
    return key;
  }

  private async knownKey(header: JWSHeaderParameters): Promise<CryptoKey | undefined> {
    if (!this.known || Date.now() - this.known.loadedAt > USABLE_MS) return undefined;
    try {
      return await this.known.find(header);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey) return undefined;
      throw error;
    }
  }

  private async reload(): Promise<void> {
    if (Date.now() < this.nextReloadAt) return;
    await (this.reloading ??= this.load().finally(() => {
      this.reloading = undefined;
      const pauseMs = this.lastFailure?.code === 'rate_limited' ? (this.lastFailure.retryAfterSeconds ?? 0) * 1000 : 0;
      this.nextReloadAt = Date.now() + Math.min(Math.max(pauseMs, MIN_RELOAD_INTERVAL_MS), FRESH_MS);
    }));
  }

  private async load(): Promise<void> {
    try {
      const find = await validated('key set', async () => {
        const { jwks_uri } = await this.metadata();
        const response = await withRetries(() => send(this.connection, jwks_uri));
        return createLocalJWKSet((await response.json()) as JSONWebKeySet);
      });
      this.known = { find, loadedAt: Date.now() };
      this.lastFailure = undefined;
    } catch (error) {
      this.lastFailure = asTemporary(expectAuthError(error));
      this.connection.report(this.lastFailure);
    }
  }
}
