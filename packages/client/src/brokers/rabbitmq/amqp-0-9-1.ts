/** What AMQP 0-9-1 cannot carry. RabbitMQ stores such a message, and closes the connection of each 0-9-1 reader that gets it. */
import { isMap } from 'node:util/types';
import type { SentFields } from '../../codec/conventions';

const MAX_SHORT_STRING_BYTES = 255;
const consequence = 'RabbitMQ would close the connection of an AMQP 0-9-1 reader over it.';

export function isShortString(value: unknown): boolean {
  return typeof value === 'string' && Buffer.byteLength(value) <= MAX_SHORT_STRING_BYTES;
}

/** The fields must have been encoded, which refuses values that hold themselves or nest too deep. */
export function faultForAmqp091({ contentType, contentEncoding, properties, annotations }: SentFields) {
  return (
    faultInLabel('contentType', contentType) ??
    faultInLabel('contentEncoding', contentEncoding) ??
    faultInHeaders('property', properties) ??
    faultInHeaders('annotation', annotations)
  );
}

function faultInLabel(option: string, value: string | undefined): string | undefined {
  if (value === undefined || isShortString(value)) return undefined;
  return `The option "${option}" is longer than ${MAX_SHORT_STRING_BYTES} bytes. ${consequence}`;
}

function faultInHeaders(noun: string, headers: object | undefined): string | undefined {
  for (const name in headers) {
    if (fitsTable(headers[name as keyof object])) continue;
    return `The ${noun} ${JSON.stringify(name)} holds a Map with a key that is not a string of at most ${MAX_SHORT_STRING_BYTES} bytes. ${consequence}`;
  }
  return undefined;
}

function fitsTable(value: unknown): boolean {
  if (typeof value !== 'object') return true;
  if (Array.isArray(value)) return value.every(fitsTable);
  return !isMap(value) || [...value].every(([key, item]) => isShortString(key) && fitsTable(item));
}
