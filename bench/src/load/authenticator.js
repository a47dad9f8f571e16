import { generateKeyPairSync, hash, randomBytes, sign } from 'node:crypto';

const PRESENT_AND_VERIFIED = 0x05;
const HAS_CREDENTIAL = 0x40;

// The CBOR around the variable parts never changes, so it is written out.
/** {1 (kty): EC2, 3 (alg): ES256, -1 (crv): P-256, -2 (x): 32 bytes */
const COSE_KEY_UP_TO_X = Buffer.from('a5010203262001215820', 'hex');
/** -3 (y): 32 bytes} */
const COSE_KEY_BEFORE_Y = Buffer.from('225820', 'hex');
/** {fmt: "none", attStmt: {}, authData: bytes, with a one-byte length} */
const ATTESTATION_HEAD = Buffer.from('\xa3\x63fmt\x64none\x67attStmt\xa0\x68authData\x58', 'latin1');

/** @param {Buffer} bytes */
const text = (bytes) => bytes.toString('base64url');

/** @param {string | Buffer} data */
const sha256 = (data) => hash('sha256', data, 'buffer');

/** One discoverable ES256 passkey. Like a synced one, it keeps no signature counter. */
export class Authenticator {
  #id = randomBytes(16);
  #keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  #userHandle = '';
  #origin;

  /** @param {string} origin */
  constructor(origin) {
    this.#origin = origin;
  }

  /**
   * @param {string} type
   * @param {string} challenge
   */
  #clientData(type, challenge) {
    return Buffer.from(JSON.stringify({ type, challenge, origin: this.#origin, crossOrigin: false }));
  }

  /** @param {Record<string, unknown>} response */
  #credential(response) {
    return { id: text(this.#id), rawId: text(this.#id), type: 'public-key', response, clientExtensionResults: {} };
  }

  /** @param {{ challenge: string, rp: { id: string }, user: { id: string } }} options */
  create({ challenge, rp, user }) {
    this.#userHandle = user.id;
    const point = this.#keys.publicKey.export({ type: 'spki', format: 'der' }).subarray(-64);
    const data = Buffer.concat([
      sha256(rp.id),
      Buffer.of(PRESENT_AND_VERIFIED | HAS_CREDENTIAL, 0, 0, 0, 0),
      Buffer.alloc(16),
      Buffer.of(0, this.#id.length),
      this.#id,
      COSE_KEY_UP_TO_X,
      point.subarray(0, 32),
      COSE_KEY_BEFORE_Y,
      point.subarray(32),
    ]);
    return this.#credential({
      clientDataJSON: text(this.#clientData('webauthn.create', challenge)),
      attestationObject: text(Buffer.concat([ATTESTATION_HEAD, Buffer.of(data.length), data])),
      transports: ['internal'],
    });
  }

  /** @param {{ challenge: string, rpId: string }} options */
  get({ challenge, rpId }) {
    const clientData = this.#clientData('webauthn.get', challenge);
    const data = Buffer.concat([sha256(rpId), Buffer.of(PRESENT_AND_VERIFIED, 0, 0, 0, 0)]);
    return this.#credential({
      clientDataJSON: text(clientData),
      authenticatorData: text(data),
      signature: text(sign('sha256', Buffer.concat([data, sha256(clientData)]), this.#keys.privateKey)),
      userHandle: this.#userHandle,
    });
  }
}
