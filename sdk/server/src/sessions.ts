import type { Config } from './config.js';
import type { Grant } from './issuer/client.js';
import { digest, randomId, Sealer } from './sealer.js';
import type { GuardedStore } from './store.js';

export interface SessionRecord extends Grant {
  endsAt: number;
  /** The browser's bindings at sign-in, so that its other tabs can finish once those cookies are gone. */
  bindings: string[];
}

/**
 * Keyv has no compare-and-set, so a session is two entries. Refreshes rewrite the record. The marker is
 * written once, and without it the record counts for nothing: no late write can bring a session back.
 */
export class Sessions {
  private readonly sealer: Sealer<SessionRecord>;

  constructor(
    private readonly config: Config,
    private readonly store: GuardedStore,
  ) {
    this.sealer = new Sealer(config.secrets, `session ${config.appIdentity}`);
  }

  /** Returns the new session's id. */
  async create(grant: Grant, bindings: string[]): Promise<string> {
    const id = randomId();
    const record = { ...grant, bindings, endsAt: Date.now() + this.config.sessionSeconds * 1000 };
    await Promise.all([this.store.set(keysOf(id).marker, 'live', record.endsAt), this.write(id, record)]);
    return id;
  }

  async read(id: string): Promise<SessionRecord | null> {
    const keys = keysOf(id);
    const [marker, sealed] = await this.store.getAll(keys.marker, keys.record);
    const record = marker ? this.sealer.open(sealed, keys.record) : undefined;
    return record && record.endsAt > Date.now() ? record : null;
  }

  /** Returns null if the session has ended in the meantime. */
  async update(id: string, record: SessionRecord): Promise<SessionRecord | null> {
    await this.write(id, record);
    // A record without its marker is left to expire, because some stores report a failed read as a missing entry.
    const [marker] = await this.store.getAll(keysOf(id).marker);
    return marker ? record : null;
  }

  destroy(id: string): Promise<void> {
    const { marker, record } = keysOf(id);
    return this.store.delete(marker, record);
  }

  private write(id: string, record: SessionRecord): Promise<void> {
    const key = keysOf(id).record;
    return this.store.set(key, this.sealer.seal(record, key), record.endsAt);
  }
}

/** Hashed, so that a copy of the store yields no cookie. */
function keysOf(id: string): { marker: string; record: string } {
  const hashed = digest(id);
  return { marker: `auth:live:${hashed}`, record: `auth:session:${hashed}` };
}
