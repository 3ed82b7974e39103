import { createHash, createHmac, pbkdf2, randomBytes, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { SecurityError } from '../message/errors';
import { protocolError } from './performatives';

/** The broker chooses the iteration count, and hashing cannot be interrupted, so the count needs a limit. */
const MAX_ITERATIONS = 1_000_000;
/** Says that the client does no channel binding, and acts for nobody else. */
const GS2_HEADER = 'n,,';

/** The client's side of one SCRAM login (RFC 5802 and 7677), in which the password never goes over the wire. */
export class Scram {
  readonly initialResponse: Buffer;
  readonly #hash: string;
  readonly #password: string;
  readonly #nonce: string;
  readonly #clientFirst: string;
  #serverSignature: Buffer | undefined;
  #verified = false;

  constructor(hash: string, username: string, password: string, nonce = randomBytes(24).toString('base64')) {
    this.#hash = hash;
    this.#password = saslPrep(password);
    this.#nonce = nonce;
    this.#clientFirst = `n=${saslPrep(username).replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${nonce}`;
    this.initialResponse = Buffer.from(GS2_HEADER + this.#clientFirst);
  }

  async respond(challenge: Buffer): Promise<Buffer> {
    if (this.#serverSignature === undefined) return this.#prove(challenge.toString());
    // Some brokers send their last message as a challenge, and others with the outcome.
    if (this.#verified) throw protocolError('a SASL challenge came after the last one');
    if (!challenge.toString().startsWith('e=')) this.confirm(challenge);
    return Buffer.alloc(0);
  }

  /** A success counts only if the broker has shown that it knows the password too. */
  confirm(serverFinal: Buffer): void {
    if (this.#verified) return;
    const given = Buffer.from(/^v=([^,]*)/.exec(serverFinal.toString())?.[1] ?? '', 'base64');
    const expected = this.#serverSignature;
    this.#verified = given.length === expected?.length && timingSafeEqual(given, expected);
    if (this.#verified) return;
    throw new SecurityError(
      'The broker did not prove that it knows the password, as SCRAM requires. It may be an impostor.',
    );
  }

  async #prove(serverFirst: string): Promise<Buffer> {
    const [, nonce = '', salt = '', count] = /^r=([^,]+),s=([A-Za-z0-9+/=]+),i=(\d+)(?:,|$)/.exec(serverFirst) ?? [];
    if (count === undefined) throw protocolError('its SCRAM challenge cannot be read');
    if (!nonce.startsWith(this.#nonce) || nonce === this.#nonce)
      throw protocolError('its SCRAM challenge does not answer this login');
    const iterations = Number(count);
    if (iterations < 1 || iterations > MAX_ITERATIONS)
      throw new SecurityError(
        `The broker asks for ${iterations} SCRAM iterations. The limits are 1 and ${MAX_ITERATIONS}.`,
      );

    const hash = this.#hash;
    const hmac = (key: Buffer, text: string) => createHmac(hash, key).update(text).digest();
    const keyBytes = createHash(hash).digest().length;
    const salted = await promisify(pbkdf2)(this.#password, Buffer.from(salt, 'base64'), iterations, keyBytes, hash);
    const clientFinal = `c=${btoa(GS2_HEADER)},r=${nonce}`;
    const transcript = `${this.#clientFirst},${serverFirst},${clientFinal}`;
    const clientKey = hmac(salted, 'Client Key');
    const signature = hmac(createHash(hash).update(clientKey).digest(), transcript);
    const proof = Buffer.from(clientKey.map((byte, at) => byte ^ (signature[at] as number)));
    this.#serverSignature = hmac(hmac(salted, 'Server Key'), transcript);
    return Buffer.from(`${clientFinal},p=${proof.toString('base64')}`);
  }
}

/** Applies the mapping of RFC 4013, so that both sides hash the same bytes however the text was typed. */
function saslPrep(text: string): string {
  return text
    .replace(/\u034f|[\u180b-\u180d]|[\ufe00-\ufe0f]|\u200d|[\u00ad\u1806\u200b\u200c\u2060\ufeff]/g, '')
    .replace(/\p{Zs}/gu, ' ')
    .normalize('NFKC');
}
