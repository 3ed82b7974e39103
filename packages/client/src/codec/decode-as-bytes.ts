import type { MessageContent } from '../message/content';
import { byte } from '../message/typed';
import { plainReading, type Reading } from './conventions';
import { decodeMessage } from './decode-message';
import { encodeMessage } from './encode-message';
import { JmsType, MESSAGE_TYPE } from './jms-annotations';
import { MessageParts } from './message-parts';
import type { Longs } from './value-reader';

/** Decodes any message. A body that cannot be read comes as bytes: its own if it has any, or else the whole message's. */
export function decodeOrBytes(bytes: Buffer, longs: Longs, reading: Reading = plainReading): MessageContent {
  const asBytes = {
    ...reading,
    format: undefined,
    conventions: { ...reading.conventions, faultInBody: () => undefined },
  };
  for (const form of [asItCame, withBodyAsBytes, withWholeAsBody]) {
    try {
      return decodeMessage(form(bytes), longs, form === asItCame ? reading : asBytes);
    } catch {
      // Try the next form, which keeps less of the message.
    }
  }
  return decodeMessage(encodeMessage(bytes, {}), longs);
}

const asItCame = (bytes: Buffer) => bytes;

function withBodyAsBytes(bytes: Buffer): Buffer {
  const parts = new MessageParts(bytes);
  parts.annotations.write(MESSAGE_TYPE, byte(JmsType.Bytes));
  return parts.encode();
}

function withWholeAsBody(bytes: Buffer): Buffer {
  const parts = new MessageParts(bytes);
  parts.wrap(bytes);
  return parts.encode();
}
