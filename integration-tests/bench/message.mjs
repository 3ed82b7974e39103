export const GROUPS = 100;
/** The concurrency of every pool, as in the README. */
export const LANES = 8;
export const LISTENER_TIMEOUT_MS = 30_000;
/** One message in so many has the `region` that the selector asks for. */
export const MATCHING = 10;

/** The four properties of every message. Consumers read `n`. */
export function propertiesOf(n) {
  return { n, region: n % MATCHING === MATCHING - 1 ? 'EU' : 'US', kind: 'order', urgent: false };
}

export function groupOf(n) {
  return `customer-${n % GROUPS}`;
}

/** An order of so many `lines`, which is sent as JSON, or else so many `bytes`. */
export function bodyOf({ lines, bytes }) {
  if (lines === undefined) return Buffer.alloc(bytes, 'x');
  return {
    id: 'order-2041-77',
    customer: { id: 88_213, name: 'A customer', country: 'SE' },
    lines: Array.from({ length: lines }, (_, n) => ({
      sku: `sku-${1000 + n}`,
      title: `Article number ${n}`,
      count: n,
      price: 19.95,
    })),
  };
}

export function isWhole(body, { lines, bytes }) {
  return lines === undefined ? body.length === bytes : body.lines.length === lines;
}

/** What the user of a client of bytes does with a body. */
export function codecOf({ lines }) {
  if (lines === undefined) return { encode: (bytes) => bytes, decode: (bytes) => bytes };
  const decoder = new TextDecoder();
  return {
    contentType: 'application/json',
    encode: (value) => Buffer.from(JSON.stringify(value)),
    decode: (bytes) => JSON.parse(Buffer.isBuffer(bytes) ? bytes.toString() : decoder.decode(bytes)),
  };
}
