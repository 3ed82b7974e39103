import { maxLong, minLong, type Numeric } from './values';

/**
 * Reads a Java number literal, or returns what is wrong with it. The sign is included, since the smallest long has no
 * positive counterpart.
 */
export function readNumber(literal: string, negative: boolean): Numeric | string {
  const [, digits, suffix] = /^(0x[\da-f]+|\d+)(l?)$/i.exec(literal) ?? [];
  if (digits === undefined) return readFraction(literal, negative);
  if (/^0\d*[89]/.test(digits)) return 'a number that begins with 0 is octal, and cannot hold 8 or 9';
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  const value = negative ? -magnitude : magnitude;
  if (value < minLong || value > maxLong) return 'this number does not fit a long; add .0 to make it a double';
  return { type: suffix === '' && magnitude < 2n ** 31n ? 'int' : 'long', value };
}

function readFraction(literal: string, negative: boolean): Numeric | string {
  const type = /f$/i.test(literal) ? 'float' : 'double';
  const exact = Number.parseFloat(literal);
  const magnitude = type === 'float' ? Math.fround(exact) : exact;
  if (!Number.isFinite(magnitude)) return `this number does not fit a ${type}`;
  return { type, value: negative ? -magnitude : magnitude };
}
