import { isAnyArrayBuffer, isDate, isMap, isPromise, isUint8Array } from 'node:util/types';
import { StreamBody } from '../message/body';
import { contentOf, type MessageContent } from '../message/content';
import type { BodyFormat } from '../message/destination';
import { Described, Typed } from '../message/typed';
import { compress, compressionIn } from './compression';
import { BYTES_TYPE, charsetOf, formatOf, JSON_TYPE, TEXT_TYPE } from './content-type';
import { Code } from './format-codes';
import { type Forwarded, forwardedOf } from './forwarded';
import { JmsType } from './jms-annotations';
import { isRecord, stringifyJson } from './json-writer';
import { CHARACTER_HEAP_BYTES, MAX_DECODED_BYTES } from './limits';
import type { SectionWriter } from './section-writer';
import { Section } from './sections';
import { checkWellFormed, sortOf, Unencodable } from './unencodable';

/** A body, and what the sections before it must say of it. */
export type OutgoingBody = {
  readonly jmsType: JmsType | undefined;
  readonly contentType: string | undefined;
  /** The received message that it comes from. */
  readonly forwarded?: Forwarded;
} & (
  | { readonly form: 'text' | 'json' | 'utf-8'; readonly value: string }
  | { readonly form: 'bytes'; readonly value: Uint8Array }
  | { readonly form: 'map' | 'stream' | 'value'; readonly value: unknown }
  | { readonly form: 'forwarded'; readonly value: Forwarded }
);

/** Decides how a body is sent. Failures are thrown as `Unencodable`, or as whatever the body's getters throw. */
export function outgoingBody(value: unknown, maxBytes: number): OutgoingBody {
  if (typeof value === 'string') return { form: 'text', value, jmsType: JmsType.Text, contentType: undefined };
  if (value === undefined) throw new Unencodable('it is undefined; send null for a message with no body');
  if (value === null) return { form: 'value', value, jmsType: JmsType.Message, contentType: undefined };
  if (value instanceof Uint8Array) return bytesBody(value);
  if (typeof value !== 'object') return amqpValue(value);
  if (contentOf in value) return forwardedBody(value[contentOf]);
  if (value instanceof StreamBody)
    return { form: 'stream', value: value.items, jmsType: JmsType.Stream, contentType: undefined };
  if (Array.isArray(value) || isRecord(value))
    return { form: 'json', value: stringifyJson(value, maxBytes), jmsType: JmsType.Text, contentType: JSON_TYPE };
  // Not `instanceof`, which is false for an array from another realm, such as a Jest test.
  if (isUint8Array(value)) return bytesBody(value);
  if (isMap(value)) return mapBody(value);
  if (value instanceof Typed || value instanceof Described || isDate(value)) return amqpValue(value);
  throw new Unencodable(`${sortOf(value)} cannot be sent; ${wayOut(value)}`);
}

const labelsOfFormat = {
  json: { jmsType: JmsType.Text, contentType: JSON_TYPE },
  text: { jmsType: JmsType.Text, contentType: TEXT_TYPE },
  bytes: { jmsType: JmsType.Bytes, contentType: BYTES_TYPE },
} as const;

/** The body for a destination with a `format`, which is always a data section. Bytes go as they are. */
export function formattedBody(
  value: unknown,
  format: BodyFormat,
  {
    contentType,
    contentEncoding,
  }: { readonly contentType?: string | undefined; readonly contentEncoding?: string | undefined },
  maxBytes: number,
): OutgoingBody {
  const labels = labelsOfFormat[format];
  const { method, rest } = compressionIn(contentEncoding);
  // Label compressed text as bytes, or a Java consumer would read the compressed data as text.
  const jmsType = method === undefined ? labels.jmsType : JmsType.Bytes;
  if (isUint8Array(value)) return { ...labels, jmsType, form: 'bytes', value };
  if (typeof value === 'object' && value !== null && contentOf in value) {
    const body = forwardedBody(value[contentOf]);
    if (body.value.isData) return { ...body, contentType: body.contentType ?? labels.contentType };
    const content = value[contentOf] as MessageContent;
    if (content.kind === 'map' || content.kind === 'stream' || content.kind === 'value')
      throw new Unencodable(
        `a ${content.kind} message cannot be forwarded in the format '${format}'; convert its body`,
      );
    return { ...labels, form: 'bytes', value: content.bytes(), forwarded: body.value };
  }
  if (format !== 'json' && typeof value !== 'string')
    throw new Unencodable(`the format '${format}' takes a string or a Uint8Array, not ${sortOf(value)}`);
  if ((charsetOf(contentType, rest) ?? 'utf-8') !== 'utf-8')
    throw new Unencodable('it is sent in UTF-8, which its contentType or contentEncoding denies; send bytes instead');
  // A text may be far longer than the message that it is compressed to.
  const maxChars = method === undefined ? maxBytes : Math.max(maxBytes, MAX_DECODED_BYTES / CHARACTER_HEAP_BYTES);
  const text = format === 'json' ? stringifyJson(value, maxChars) : (value as string);
  if (method === undefined) return { ...labels, form: 'utf-8', value: text };
  checkWellFormed(text);
  return { ...labels, jmsType, form: 'bytes', value: compress(text, method) };
}

function wayOut(value: object): string {
  if (isPromise(value)) return 'await it first';
  if (isAnyArrayBuffer(value) || ArrayBuffer.isView(value)) return 'wrap its bytes in a Uint8Array';
  return 'use a string, Uint8Array, plain object, array, Map or null';
}

function bytesBody(value: Uint8Array): OutgoingBody {
  return { form: 'bytes', value, jmsType: JmsType.Bytes, contentType: BYTES_TYPE };
}

function amqpValue(value: unknown): OutgoingBody {
  return { form: 'value', value, jmsType: JmsType.Object, contentType: undefined };
}

function mapBody(value: ReadonlyMap<unknown, unknown>): OutgoingBody {
  // A Java MapMessage has only string keys.
  let jmsType = JmsType.Map;
  for (const key of value.keys()) if (typeof key !== 'string') jmsType = JmsType.Object;
  return { form: 'map', value, jmsType, contentType: undefined };
}

function forwardedBody(content: unknown): OutgoingBody & { form: 'forwarded' } {
  const value = (content as { [forwardedOf]?: Forwarded } | undefined)?.[forwardedOf];
  if (value === undefined) throw new Unencodable('it is not a message that was received');
  const jmsType = value.jmsType ?? (value.bodyStart === value.bodyEnd ? JmsType.Message : undefined);
  return { form: 'forwarded', value, forwarded: value, jmsType, contentType: value.contentType };
}

/** Refuses a content type or encoding under which a JSON body would not be read as JSON. */
export function checkJsonLabels(contentType: string | undefined, contentEncoding: string | undefined): void {
  if (formatOf(contentType) === 'json' && charsetOf(contentType, contentEncoding) === 'utf-8') return;
  throw new Unencodable(
    'an object or array is sent as JSON in UTF-8, which its contentType or contentEncoding denies; send a string or bytes instead, or give the destination a format',
  );
}

export function writeBody(writer: SectionWriter, body: OutgoingBody): void {
  switch (body.form) {
    case 'bytes':
      writer.section(Section.Data);
      writer.binary(body.value);
      break;
    case 'json':
    case 'utf-8':
      writer.section(Section.Data);
      writer.text(Code.Binary8, body.value);
      break;
    case 'map':
      writer.section(Section.Value);
      writer.widest('map', body.value);
      break;
    case 'stream':
      writer.section(Section.Sequence);
      writer.widest('list', body.value);
      break;
    case 'forwarded':
      writeForwarded(writer, body.value);
      break;
    default:
      writer.section(Section.Value);
      writer.value(body.value);
  }
}

function writeForwarded(writer: SectionWriter, { encoded, bodyStart, bodyEnd }: Forwarded): void {
  if (bodyStart < bodyEnd) {
    writer.range(encoded, bodyStart, bodyEnd);
  } else {
    // RabbitMQ refuses a message with no body section.
    writer.section(Section.Value);
    writer.value(null);
  }
}
