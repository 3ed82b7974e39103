/**
 * The stored form of a prepared send. It holds the call and not the message, since addresses and some annotations
 * depend on the broker. Rows in users' outboxes have this form, so every later release must read it.
 *
 * Byte 0 is the version. Two AMQP values follow: a string of JSON with all but the body, and then the body.
 */
import { isDate, isUint8Array } from 'node:util/types';
import { streamBody } from '../message/body';
import type { BodyFormat } from '../message/destination';
import { MessageFormatError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import type { Conventions, Reading } from './conventions';
import { decodeMessage } from './decode-message';
import { isRecord, WrittenJson } from './json-writer';
import { formattedBody, type OutgoingBody, outgoingBody } from './outgoing-body';
import { decodeValue, encodeValue } from './value';

const VERSION = 1;

/** A tag that older releases do not know. They refuse the send, where they would otherwise round its JSON numbers. */
const EXACT_NUMBERS = 'exact numbers';

/** The caller has composed the message, which has checked its size. */
const UNLIMITED = Number.POSITIVE_INFINITY;

/** Keeps every value's AMQP type, so that it encodes again as it did. */
const exactly = { typed: true };

export function encodeStoredSend(call: object, body: unknown, sentAs: BodyFormat | undefined): Buffer {
  const outgoing = bodyToStore(body, sentAs);
  const value = outgoing.form === 'forwarded' ? outgoing.value.encoded : outgoing.value;
  const { conventions, format } = outgoing.forwarded ?? {};
  const tagged = toJson(call) as { needs?: string[] };
  if (outgoing.form === 'json' && isRoundable(outgoing.value)) tagged.needs = [EXACT_NUMBERS];
  const head = JSON.stringify({ form: outgoing.form, call: tagged, from: conventions?.name, format });
  return Buffer.concat([Buffer.of(VERSION), encodeValue(head), encodeValue(value as AmqpValue)]);
}

/** Only a long integer, a negative zero or an exponent can change, and a search for those is far quicker than a parse. */
function isRoundable(json: string): boolean {
  return /\d{16}|-0\b|\de\+/.test(json) && JSON.stringify(JSON.parse(json)) !== json;
}

/** Under the format 'json', a number or a date is JSON too, and not an AMQP value. */
function bodyToStore(body: unknown, sentAs: BodyFormat | undefined): OutgoingBody {
  const formatted = sentAs === 'json' ? formattedBody(body, sentAs, {}, UNLIMITED) : undefined;
  return formatted?.form === 'utf-8' ? { ...formatted, form: 'json' } : outgoingBody(body, UNLIMITED);
}

/** Throws `MessageFormatError` for bytes that `encodeStoredSend` did not make. */
export function decodeStoredSend(
  stored: Uint8Array,
  conventionsNamed: (name: unknown) => Conventions,
): { call: unknown; body: unknown } {
  try {
    if (!isUint8Array(stored)) throw new Error('it must be the `bytes` from prepareSend(), as a Buffer or Uint8Array');
    if (stored[0] !== VERSION) throw new Error(`its version is ${stored[0]}, and this release reads ${VERSION}`);
    const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.byteLength);
    const head = decodeValue(bytes, 1);
    const { form, call, from, format } = JSON.parse(head.value as string);
    // A forward needs only the bytes of a body that was read in a format.
    const reading: Reading = { conventions: conventionsNamed(from), format: format && 'bytes', maxBodyBytes: 0 };
    return {
      call: fromJson(call),
      body: bodyFrom(form, decodeValue(bytes, head.end, bytes.length, exactly).value, reading),
    };
  } catch (cause) {
    throw new MessageFormatError(`Cannot read the prepared send: ${(cause as Error).message}`, { cause });
  }
}

function bodyFrom(form: OutgoingBody['form'], value: AmqpValue, reading: Reading): unknown {
  if (form === 'json') return new WrittenJson(value as string);
  if (form === 'stream') return streamBody(value as AmqpValue[]);
  return form === 'forwarded' ? decodeMessage(value as Buffer, 'auto', reading) : value;
}

/** Replaces the values in place, so that "__proto__" stays an ordinary key. */
function replaceValues(record: object, replace: (value: unknown) => unknown): object {
  const values = record as Record<string, unknown>;
  for (const key of Object.keys(values)) values[key] = replace(values[key]);
  return values;
}

/**
 * A value that JSON cannot express becomes an array that begins with a tag. So that they differ, real arrays get a tag
 * too.
 */
function toJson(value: unknown): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (value === undefined) return ['undefined'];
  if (typeof value === 'bigint') return ['bigint', String(value)];
  if (Object.is(value, -0)) return ['number', '-0'];
  if (typeof value === 'number') return Number.isFinite(value) ? value : ['number', String(value)];
  if (isDate(value)) return ['date', value.getTime()];
  if (Array.isArray(value)) return ['array', value.map(toJson)];
  if (isRecord(value)) return replaceValues({ ...value }, toJson);
  return ['amqp', encodeValue(value as AmqpValue).toString('base64')];
}

function fromJson(json: unknown): unknown {
  // An earlier release could store half of a surrogate pair, which must be sent as U+FFFD.
  if (typeof json === 'string') return json.toWellFormed();
  if (!Array.isArray(json)) return typeof json === 'object' && json !== null ? replaceValues(json, fromJson) : json;
  const [tag, content] = json;
  switch (tag) {
    case 'undefined':
    case EXACT_NUMBERS:
      return undefined;
    case 'bigint':
      return BigInt(content);
    case 'number':
      return Number(content);
    case 'date':
      return new Date(content);
    case 'array':
      return content.map(fromJson);
    case 'amqp':
      return decodeValue(Buffer.from(content, 'base64'), 0, undefined, exactly).value;
    default:
      throw new Error(`it has the unknown tag ${JSON.stringify(tag)}`);
  }
}
