import { isMap, isSet } from 'node:util/types';

/**
 * Converts a value so that `JSON.stringify` shows all of it. Otherwise a Map would be `{}`, NaN `null`, and a bigint an
 * error.
 */
export function asJsonValue(value: unknown, parents: unknown[] = []): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return value;
  // Only a schema can make a body that contains itself.
  if (parents.includes(value)) return '[Circular]';
  parents.push(value);
  const converted = withItems(value, (item) => asJsonValue(item, parents));
  parents.pop();
  return converted;
}

function withItems(value: object, convert: (item: unknown) => unknown): unknown {
  if (Array.isArray(value) || isSet(value)) return [...value].map((item) => convert(item));
  const entries = isMap(value) ? [...value] : Object.entries(value);
  // Use a list of entries, because as object keys 1 and '1' would collide.
  if (entries.some(([key]) => typeof key !== 'string')) return convert(entries);
  return Object.fromEntries(entries.map(([key, item]) => [key, convert(item)]));
}
