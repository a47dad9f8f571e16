import { createHash } from 'node:crypto';

/** Numbers that depend on the seed alone. */
export class Random {
  #drawn = 0;

  /** @param {string} seed */
  constructor(seed) {
    this.seed = seed;
  }

  /** @param {number} bound a whole number from 0 to just under this is drawn */
  below(bound) {
    return createHash('sha256').update(`${this.seed}/${this.#drawn++}`).digest().readUInt32BE() % bound;
  }

  /** @param {readonly number[]} range the least and the greatest */
  within([least, greatest]) {
    return least + this.below(greatest - least + 1);
  }

  /** @param {number} count */
  oneIn(count) {
    return this.below(count) === 0;
  }

  /**
   * Removes one item and returns it.
   * @template T
   * @param {T[]} items
   * @returns {T | undefined}
   */
  take(items) {
    return items.length > 0 ? items.splice(this.below(items.length), 1)[0] : undefined;
  }
}
