import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from './connection.js';
import { within } from './deadline.js';
import { asTemporary, expectAuthError, TemporaryAuthError, type AuthError } from './errors.js';
import type { IssuerClient } from './issuer/client.js';
import { isRateLimited, MAX_WAIT_MS } from './issuer/retry.js';
import type { SessionRecord, Sessions } from './sessions.js';

/** How long after its start a refresh may hold up callers that can do without it. */
const PATIENCE_MS = 2_000;
/** After a failure, those callers start no new refresh for this long. */
const COOLDOWN_MS = 5_000;
const MAX_RATE_LIMIT_MS = 3600_000;

type Outcome = SessionRecord | null;

const remainingMs = ({ tokens }: SessionRecord) => tokens.expiresAt - Date.now();
const isDue = ({ tokens }: SessionRecord) => Date.now() >= tokens.refreshAt;
const differ = (a: SessionRecord, b: SessionRecord) => a.tokens.accessToken !== b.tokens.accessToken;

/** Reads sessions and keeps their tokens fresh. Only `invalid_grant` ends one. */
export class Refresher {
  private readonly flights = new Map<string, { outcome: Promise<Outcome>; startedAt: number }>();
  /** Sessions whose last refresh failed. `notBefore` is a 429's `Retry-After`, which binds every caller. */
  private readonly setbacks = new Map<
    string,
    { error: TemporaryAuthError; notBefore: number; timer: NodeJS.Timeout }
  >();

  constructor(
    private readonly sessions: Sessions,
    private readonly issuer: IssuerClient,
    private readonly report: Connection['report'],
  ) {}

  /** Refreshes too, so that a revoked grant also ends the sessions of an app that never asks for a token. */
  async session(id: string): Promise<Outcome> {
    const seen = await this.sessions.read(id);
    return seen && isDue(seen) ? this.refreshIfQuick(id, seen, PATIENCE_MS) : seen;
  }

  async sessionWithLiveToken(id: string): Promise<Outcome> {
    const seen = await this.sessions.read(id);
    if (!seen || !isDue(seen)) return seen;
    if (remainingMs(seen) > 0) {
      const outcome = await this.refreshIfQuick(id, seen, remainingMs(seen) / 2);
      if (!outcome || remainingMs(outcome) > 0) return outcome;
    }
    return this.joinFlight(id, seen).outcome;
  }

  /** Falls back on `seen` when the refresh fails or is slow. */
  private async refreshIfQuick(id: string, seen: SessionRecord, maxWaitMs: number): Promise<Outcome> {
    if (this.setbacks.has(id)) return seen;
    const { outcome, startedAt } = this.joinFlight(id, seen);
    const settled = outcome.catch((error: unknown) => {
      expectAuthError(error);
      return seen;
    });
    return within(Math.min(maxWaitMs, startedAt + PATIENCE_MS - Date.now()), settled, () => seen);
  }

  /** One refresh serves all of this process's concurrent requests for a session. */
  private joinFlight(id: string, seen: SessionRecord): { outcome: Promise<Outcome>; startedAt: number } {
    let flight = this.flights.get(id);
    if (!flight) {
      flight = { outcome: this.refresh(id, seen).finally(() => this.flights.delete(id)), startedAt: Date.now() };
      this.flights.set(id, flight);
    }
    return flight;
  }

  private async refresh(id: string, seen: SessionRecord): Promise<Outcome> {
    await this.honourRetryAfter(id);
    // A slow store may have answered the caller from before a refresh that has finished since.
    const before = await this.sessions.read(id);
    if (!before || (differ(before, seen) && remainingMs(before) > 0)) return before;
    const { refreshToken } = before.tokens;
    if (refreshToken === undefined) return this.end(id);

    let refreshed: SessionRecord;
    try {
      refreshed = { ...before, ...(await this.issuer.refresh(refreshToken, before)) };
    } catch (error) {
      return this.afterFailure(id, before, expectAuthError(error));
    }
    this.clearSetback(id);
    return this.save(id, refreshed);
  }

  private async save(id: string, refreshed: SessionRecord): Promise<Outcome> {
    const stored = await this.sessions.read(id);
    if (!stored || stored.tokens.expiresAt > refreshed.tokens.expiresAt) return stored;
    try {
      return await this.sessions.update(id, refreshed);
    } catch (error) {
      // The token is good all the same, and the stored refresh token will get another.
      this.report(expectAuthError(error));
      return refreshed;
    }
  }

  private async afterFailure(id: string, before: SessionRecord, error: AuthError): Promise<Outcome> {
    // Another process may have refreshed the session, or signed it out, while this attempt was failing.
    const stored = await this.sessions.read(id);
    if (!stored || (differ(stored, before) && remainingMs(stored) > 0)) return stored;
    if (error.code === 'invalid_grant' && error.issuerStatus === 400) return this.end(id);

    const temporary = asTemporary(error);
    this.recordSetback(id, temporary);
    this.report(temporary);
    throw temporary;
  }

  private async end(id: string): Promise<null> {
    // The grant is dead whether or not the store can forget it, and the next refresh would say so again.
    await this.sessions.destroy(id).catch((error: unknown) => this.report(expectAuthError(error)));
    return null;
  }

  private async honourRetryAfter(id: string): Promise<void> {
    const setback = this.setbacks.get(id);
    const waitMs = setback ? setback.notBefore - Date.now() : 0;
    if (!setback || waitMs <= 0) return;
    if (waitMs <= MAX_WAIT_MS) return sleep(waitMs);
    const { code, message, issuerStatus, requestId } = setback.error;
    throw new TemporaryAuthError(code, message, {
      issuerStatus,
      requestId,
      retryAfterSeconds: Math.ceil(waitMs / 1000),
    });
  }

  private recordSetback(id: string, error: TemporaryAuthError): void {
    this.clearSetback(id);
    const limitedMs = isRateLimited(error) ? Math.min((error.retryAfterSeconds ?? 0) * 1000, MAX_RATE_LIMIT_MS) : 0;
    const timer = setTimeout(() => this.setbacks.delete(id), Math.max(limitedMs, COOLDOWN_MS)).unref();
    this.setbacks.set(id, { error, notBefore: Date.now() + limitedMs, timer });
  }

  private clearSetback(id: string): void {
    clearTimeout(this.setbacks.get(id)?.timer);
    this.setbacks.delete(id);
  }
}
