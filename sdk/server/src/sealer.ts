import { createCipheriv, createDecipheriv, createHash, createSecretKey, hkdfSync, randomBytes } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import type { Secrets } from './config.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const randomId = (): string => randomBytes(32).toString('base64url');

export const isRandomId = (value: string | undefined): value is string => /^[\w-]{43}$/.test(value ?? '');

export const digest = (value: string): string => createHash('sha256').update(value).digest('base64url');

/** Encrypts and authenticates JSON. Node's synchronous cipher spares each request Web Crypto's thread hop. */
export class Sealer<T> {
  private readonly sealingKey: KeyObject;
  private readonly openingKeys: KeyObject[];

  /** What was sealed for one `purpose` does not open under another. */
  constructor([current, ...older]: Secrets, purpose: string) {
    const derive = (secret: string) =>
      createSecretKey(Buffer.from(hkdfSync('sha256', secret, '@auth-platform/server', digest(purpose), 32)));
    this.sealingKey = derive(current);
    this.openingKeys = [this.sealingKey, ...older.map(derive)];
  }

  /** The result opens only with the same `boundTo`, so it cannot be moved elsewhere. */
  seal(value: T, boundTo = ''): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.sealingKey, nonce).setAAD(Buffer.from(boundTo));
    const parts = [nonce, cipher.update(JSON.stringify(value), 'utf8'), cipher.final(), cipher.getAuthTag()];
    return Buffer.concat(parts).toString('base64url');
  }

  open(sealed: unknown, boundTo = ''): T | undefined {
    if (typeof sealed !== 'string') return undefined;
    const bytes = Buffer.from(sealed, 'base64url');
    if (bytes.length < NONCE_BYTES + TAG_BYTES) return undefined;
    for (const key of this.openingKeys) {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(boundTo)).setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
      try {
        decipher.final();
      } catch {
        continue;
      }
      return JSON.parse(plain.toString()) as T;
    }
    return undefined;
  }
}
