import rhea from 'rhea';
import { decodeMessage } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { encodeValue } from '../../src/codec/value';
import { MessageFormatError } from '../../src/message/errors';
import { byte, described, symbol } from '../../src/message/typed';

export const hex = (text) => Buffer.from(text.replaceAll(/\s/g, ''), 'hex');

export const roundTrip = (body, headers = {}, longs = 'auto') => decodeMessage(encodeMessage(body, headers), longs);

/** Decodes a message put together from the sections below, as another client might send it. */
export const received = (...sections) => decodeMessage(Buffer.concat(sections), 'auto');

export const section = (descriptor, value) => encodeValue(described(descriptor, value));
const bySymbol = (record) => new Map(Object.entries(record).map(([key, value]) => [symbol(key), value]));

export const header = (...items) => section(0x70, items);
export const deliveryAnnotations = (record) => section(0x71, bySymbol(record));
export const annotations = (record) => section(0x72, bySymbol(record));
export const jmsType = (type) => annotations({ 'x-opt-jms-msg-type': byte(type) });
export const fields = (...items) => section(0x73, items);
export const labelled = (type, encoding) =>
  fields(null, null, null, null, null, null, symbol(type), encoding ? symbol(encoding) : null);
export const properties = (...entries) => section(0x74, new Map(entries));
export const data = (content) => section(0x75, Buffer.from(content));
export const sequence = (...items) => section(0x76, items);
export const value = (content) => section(0x77, content);

/** A list that the encoder would refuse to write. */
export function list(count, items) {
  const start = hex('d0 00000000 00000000');
  start.writeUInt32BE(items.length + 4, 1);
  start.writeUInt32BE(count, 5);
  return Buffer.concat([start, items]);
}

/** Annotations that the encoder would refuse to write: a key of 9,000 characters, and then this entry. */
export function sectionWithLongKey(descriptor, key, content) {
  const items = [symbol(`x-${'k'.repeat(8998)}`), null, symbol(key), content].map((item) => encodeValue(item));
  const map = list(items.length, Buffer.concat(items)).fill(0xd1, 0, 1);
  return Buffer.concat([Buffer.from([0x00, 0x53, descriptor]), map]);
}

/** The sections of a message by descriptor, as rhea's reader sees them, with their wire types. */
export function sectionsByRhea(bytes) {
  const reader = new rhea.types.Reader(bytes);
  const sections = new Map();
  while (reader.remaining()) {
    const read = reader.read();
    sections.set(read.descriptor.value, read);
  }
  return sections;
}

/** A map that rhea has read, as `{ key: [format code, value] }`. */
export function codesAndValues({ value: items }) {
  const keys = items.filter((_, index) => index % 2 === 0);
  const values = items.filter((_, index) => index % 2 === 1);
  return Object.fromEntries(keys.map((key, index) => [key.value, [values[index].type.typecode, values[index].value]]));
}

/** The text of the `MessageFormatError` that `action` throws. Any other result fails the test. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof MessageFormatError) return error.message;
    throw error;
  }
  throw new Error('Nothing was refused');
}
