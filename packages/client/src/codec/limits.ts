import { getHeapStatistics } from 'node:v8';

/** How deep lists, maps, arrays and described values may nest. */
export const MAX_DEPTH = 100;

/** How many items, keys included, the lists, maps and arrays of one message may hold between them. */
export const MAX_ITEMS = 2 ** 20;

/** How many lists, maps, arrays and described values one message may hold. Each costs far more memory than bytes. */
export const MAX_CONTAINERS = 2 ** 18;

/** How many array items that take no bytes a message may hold; a longer message may hold one for each of its bytes. */
export const MAX_ZERO_WIDTH_ITEMS = 1024;

/**
 * The longest map key, JSON key or property name. V8 hashes very long strings by their length alone, so they collide.
 */
export const MAX_KEY_LENGTH = 8192;

/** How many map keys that are numbers one message may hold. Numbers can be picked so that all their hashes collide. */
export const MAX_NUMERIC_KEYS = 2 ** 14;

/** How many bytes the ids, addresses, subject, group and content type of a message may take between them. */
export const MAX_FIELD_BYTES = 2 ** 20;

/** How deep a JSON body may nest. */
export const MAX_JSON_DEPTH = 1000;

/** How many keys and values a JSON body may hold. */
export const MAX_JSON_ITEMS = 2 ** 22;

/** How many arrays and objects a JSON body may hold. */
export const MAX_JSON_CONTAINERS = 2 ** 20;

/** How long an integer in a JSON body may be. The time to read one grows faster than its length. */
export const MAX_JSON_DIGITS = 1000;

export const LONG_JSON_KEY = `a key is longer than ${MAX_KEY_LENGTH} characters`;
export const LONG_JSON_NUMBER = `an integer is longer than ${MAX_JSON_DIGITS} characters`;

/** Says which limit a JSON body is past. Reading and writing share it, so that what is sent can be read. */
export function jsonPastLimit(depth: number, items: number, containers: number): string | undefined {
  if (depth > MAX_JSON_DEPTH) return `it is nested more than ${MAX_JSON_DEPTH} deep`;
  if (items > MAX_JSON_ITEMS) return `it has more than ${MAX_JSON_ITEMS} keys and values`;
  return containers > MAX_JSON_CONTAINERS ? `it has more than ${MAX_JSON_CONTAINERS} arrays and objects` : undefined;
}

/**
 * How much heap one decoded message may take. With less than about 2 GiB of heap, this is reached before the limits
 * above.
 */
export const MAX_DECODED_BYTES = Math.min(Math.floor(getHeapStatistics().heap_size_limit / 2), 2 ** 31 - 1);

/** If one character of a string is outside Latin-1, V8 uses two bytes for every character. */
export const CHARACTER_HEAP_BYTES = 2;

export const TOO_COSTLY = `it could take more than half of the heap (${Math.round(MAX_DECODED_BYTES / 2 ** 20)} MiB)`;

/** A JavaScript Map cannot hold both the int 1 and the long 1 as keys. */
export const SAME_NUMBER_TWICE = 'two keys of a map are the same number';

/** Enforces the limits on one message. Reading and writing share it, so that what is sent can be read. */
export abstract class Limited {
  private depth = 0;
  private itemCount = 0;
  private containerCount = 0;
  private numericKeyCount = 0;

  /** Throws the error that says why the message cannot be read or written. */
  abstract fail(reason: string): never;

  /** Accounts for a container, before any memory is spent on it. */
  protected enter(count: number): void {
    this.countItems(count);
    if (++this.depth > MAX_DEPTH) this.fail(`values are nested more than ${MAX_DEPTH} deep, or one contains itself`);
    if (++this.containerCount > MAX_CONTAINERS) this.fail(`there are more than ${MAX_CONTAINERS} lists and maps`);
  }

  protected countItems(count: number): void {
    this.itemCount += count;
    if (this.itemCount > MAX_ITEMS) this.fail(`there are more than ${MAX_ITEMS} items`);
  }

  /** Accounts for a map key or a property name, before it is hashed. */
  checkKey(key: unknown): void {
    if (typeof key === 'string') {
      if (key.length > MAX_KEY_LENGTH) this.fail(`a key is longer than ${MAX_KEY_LENGTH} characters`);
    } else if ((typeof key === 'number' || typeof key === 'bigint') && ++this.numericKeyCount > MAX_NUMERIC_KEYS) {
      this.fail(`more than ${MAX_NUMERIC_KEYS} keys are numbers`);
    }
  }

  protected leave(): void {
    this.depth--;
  }
}
