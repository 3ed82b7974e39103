import { textOf } from './byte-reader';

const SETS = 128;
/** Names that share a hash would otherwise push each other out with every message. */
const WAYS = 4;
const SLOTS = SETS * WAYS;
const MAX_NAME_BYTES = 64;

const names: string[] = new Array(SLOTS).fill('');
/** The bytes of each name, which are quicker to compare than its characters. */
const encoded = new Uint8Array(SLOTS * MAX_NAME_BYTES);
const lengths = new Uint8Array(SLOTS);
/** For each set, how many names it has taken in. The oldest makes way for the next. */
const turns = new Uint8Array(SETS);

/**
 * Decodes a key or a content type. The same few are in every message, so a small cache saves making the string, and
 * saves V8 from interning it again each time that it is used as a property name.
 */
export function nameOf(bytes: Buffer, start: number, end: number): string {
  const length = end - start;
  if (length === 0 || length > MAX_NAME_BYTES) return textOf(bytes, start, end);
  const first = bytes[start] as number;
  const middle = bytes[start + (length >> 1)] as number;
  const set = (((length * 29 + first) * 29 + middle) * 29 + (bytes[end - 1] as number)) & (SETS - 1);
  const known = encoded;
  for (let slot = set * WAYS; slot < (set + 1) * WAYS; slot++) {
    if (lengths[slot] !== length) continue;
    const shift = slot * MAX_NAME_BYTES - start;
    let difference = 0;
    for (let at = start; at < end; at++) difference |= (known[at + shift] as number) ^ (bytes[at] as number);
    if (difference === 0) return names[slot] as string;
  }
  return remember(set * WAYS + ((turns[set] as number)++ % WAYS), bytes, start, end);
}

function remember(slot: number, bytes: Buffer, start: number, end: number): string {
  const name = bytes.toString(undefined, start, end);
  names[slot] = name;
  lengths[slot] = bytes.copy(encoded, slot * MAX_NAME_BYTES, start, end);
  return name;
}
