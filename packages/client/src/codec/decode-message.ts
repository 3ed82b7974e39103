import type { MessageContent } from '../message/content';
import { MessageFormatError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import { plainReading, type Reading } from './conventions';
import { DecodedMessage } from './decoded-message';
import { Envelope } from './envelope';
import { Code } from './format-codes';
import { MAX_FIELD_BYTES } from './limits';
import { Field } from './message-parts';
import { isText, SectionReader } from './section-reader';
import { Section } from './sections';
import type { Longs } from './value-reader';

/**
 * Decodes the payload of a delivery. Throws `MessageFormatError` if any part of it cannot be read.
 * The result keeps `bytes`, and hands out only copies of them, since a retry or a dead letter needs them as they came.
 */
export function decodeMessage(bytes: Buffer, longs: Longs = 'auto', reading: Reading = plainReading): MessageContent {
  try {
    return new DecodedMessage(bytes, longs, reading);
  } catch (error) {
    if (error instanceof MessageFormatError) throw error;
    // The runtime has limits of its own, such as the length of a string.
    throw new MessageFormatError(`Cannot decode the message: ${(error as Error).message}`, { cause: error });
  }
}

/** For a message that `decodeMessage` refuses: as much as can be read of it, with its body as bytes. It never throws. */
export function decodeAsBytes(bytes: Buffer, longs: Longs, reading: Reading): MessageContent {
  return new DecodedMessage(bytes, longs, { ...reading, format: undefined }, true);
}

/** What the broker says of a delivery, apart from what the sender wrote. */
export interface DeliveryPeek {
  /** The header's delivery-count; 0 if there is none. */
  readonly failedDeliveries: number;
  readonly firstAcquirer: boolean | undefined;
  /** Where the bare message begins, which stays the same from one delivery to the next. */
  readonly bareOffset: number;
  /** A message annotation or, failing that, a delivery annotation. A long is a number where that is exact. */
  annotation(key: string): AmqpValue | undefined;
}

/** Reads only the header and annotations. It never throws: what cannot be read counts as the bare message. */
export function peekDelivery(bytes: Buffer): DeliveryPeek {
  return new PeekedDelivery(bytes);
}

/** The `groupId` that decoding would give, at a cost that does not grow with the body. It never throws. */
export function peekGroupId(bytes: Buffer): string | undefined {
  const reader = new SectionReader(bytes, 0);
  try {
    while (reader.position < reader.end) {
      if (reader.section() === Section.Properties) return readGroupId(reader);
      reader.skipUnchecked(reader.uint8());
    }
  } catch {
    // Decoding the message reports the fault.
  }
  return undefined;
}

/** Whether the bytes are whole sections, at least one, in the order of one message. It does not look inside them. */
export function isOneMessage(bytes: Buffer): boolean {
  const reader = new SectionReader(bytes, 0);
  try {
    for (let previous = 0, section = reader.section(); ; previous = section, section = reader.section()) {
      const mayRepeat = section === Section.Data || section === Section.Sequence;
      if (section < previous || (section === previous && !mayRepeat)) return false;
      reader.skipUnchecked(reader.uint8());
      if (reader.position === reader.end) return true;
    }
  } catch {
    return false;
  }
}

function readGroupId(reader: SectionReader): string | undefined {
  reader.begin(Code.List8);
  if (reader.left <= Field.GroupId || reader.end - reader.position > MAX_FIELD_BYTES) return undefined;
  for (let field = 0; field < Field.GroupId; field++) reader.skipUnchecked(reader.next());
  const code = reader.next();
  return isText(code) ? reader.text(reader.size(code)) : undefined;
}

class PeekedDelivery extends Envelope implements DeliveryPeek {
  declare failedDeliveries: number;
  bareOffset = 0;

  constructor(bytes: Buffer) {
    super(bytes);
    try {
      this.read(new SectionReader(bytes, 0));
    } catch {
      // Decoding the message reports the fault.
    }
    this.failedDeliveries ??= 0;
  }

  private read(reader: SectionReader): void {
    while (reader.position < reader.end) {
      const section = reader.section();
      const at = reader.position;
      if (section > Section.MessageAnnotations) return;
      if (section === Section.Header) {
        reader.header(this);
      } else {
        reader.begin(Code.Map8);
        reader.finish();
        if (section === Section.MessageAnnotations) this.messageAnnotationsAt = at;
        else this.deliveryAnnotationsAt = at;
      }
      this.bareOffset = reader.position;
    }
  }
}
