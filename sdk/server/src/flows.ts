import type { Config } from './config.js';
import type { Proofs } from './issuer/client.js';
import { randomId, Sealer } from './sealer.js';
import type { GuardedStore } from './store.js';

export const FLOW_SECONDS = 3600;

/** One trip to the issuer and back. */
export interface Flow extends Proofs {
  /** Only the browser that holds this value may finish the flow. */
  binding: string;
  returnTo: string;
  /** How many flows before this one lost their code exchange. */
  restarts: number;
  expiresAt: number;
}

/** A flow travels encrypted as the `state` parameter, so one that never comes back costs nothing to keep. */
export class Flows {
  private readonly sealer: Sealer<Flow>;

  constructor(
    config: Config,
    private readonly store: GuardedStore,
  ) {
    this.sealer = new Sealer(config.secrets, `flow ${config.appIdentity}`);
  }

  begin(fields: Pick<Flow, 'binding' | 'returnTo' | 'restarts'>): { flow: Flow; state: string } {
    const flow = {
      ...fields,
      nonce: randomId(),
      codeVerifier: randomId(),
      expiresAt: Date.now() + FLOW_SECONDS * 1000,
    };
    return { flow, state: this.sealer.seal(flow) };
  }

  open(state: string | null): Flow | undefined {
    return this.sealer.open(state);
  }

  /** True only the first time, so that a reloaded callback never sends its code again. */
  async claim(flow: Flow): Promise<boolean> {
    const key = `auth:used:${flow.nonce}`;
    const [used] = await this.store.getAll(key);
    if (used) return false;
    await this.store.set(key, 'used', flow.expiresAt);
    return true;
  }
}
