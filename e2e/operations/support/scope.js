import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Undoes what was set up, last first. */
export class Scope {
  /** @type {(() => unknown)[]} */
  #undo = [];

  /**
   * A scope that closes when its test or file ends.
   * @param {{ after(hook: () => unknown): void }} test
   */
  static of(test) {
    const scope = new Scope();
    test.after(() => scope.close());
    return scope;
  }

  /** @param {() => unknown} undo */
  defer(undo) {
    this.#undo.push(undo);
  }

  async folder() {
    const path = await mkdtemp(join(tmpdir(), 'auth-operations-'));
    this.defer(() => rm(path, { recursive: true, force: true, maxRetries: 5 }));
    return path;
  }

  async close() {
    while (this.#undo.length > 0) await this.#undo.pop()?.();
  }
}
