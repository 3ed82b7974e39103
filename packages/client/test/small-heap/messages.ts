import fc from 'fast-check';
import { randomFrom } from '../../../testing/test/numbers';
import { decodeMessage, peekDelivery, peekGroupId } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { MessageFormatError } from '../../src/message/errors';
import { body, headers, seeded } from '../codec/arbitraries';
import { mutate } from '../codec/mutate';

const lazyFields = ['messageId', 'correlationId', 'userId', 'to', 'subject', 'replyTo', 'groupId', 'replyToGroupId'];

function unlessRefused(action) {
  try {
    return action();
  } catch (error) {
    // A cause would be an error of the runtime that the codec failed to foresee.
    if (error instanceof MessageFormatError && error.cause === undefined) return undefined;
    throw error;
  }
}

/** Uses a message in every way that a consumer can, and says whether it could be decoded. */
function consume(bytes) {
  const peek = peekDelivery(bytes);
  peek.annotation('x-opt-jms-dest');
  if (peek.bareOffset > bytes.length) throw new Error('The bare message begins past the end');
  const groupId = peekGroupId(bytes);
  const read = unlessRefused(() => decodeMessage(bytes, 'auto'));
  if (read === undefined) return false;
  if (groupId !== read.groupId) throw new Error(`A look found the group ${groupId}, and decoding ${read.groupId}`);
  for (const field of lazyFields) {
    if (read[field] !== undefined && typeof read[field] !== 'string') throw new Error(`${field} is not a string`);
  }
  read.annotation('x-opt-jms-dest');
  read.propertyType('a');
  unlessRefused(() => read.text());
  unlessRefused(() => read.bytes());
  const forwarded = decodeMessage(encodeMessage(read, { correlationId: read.messageId }), 'auto');
  if (forwarded.kind !== read.kind) throw new Error(`A ${read.kind} message was forwarded as ${forwarded.kind}`);
  return true;
}

/** A mutated message is refused with a typed error, or else can be read and forwarded. */
export default function mutateMessages(count) {
  const valid = fc.sample(fc.tuple(body, headers), seeded(300)).map(([sent, given]) => encodeMessage(sent, given));
  const below = randomFrom(0x5eed);
  const pick = () => valid[below(valid.length)];
  let decoded = 0;
  for (let round = 0; round < count; round++) {
    let bytes = pick();
    for (let edits = 1 + below(2); edits > 0; edits--) bytes = mutate(bytes, pick(), below);
    try {
      if (consume(bytes)) decoded++;
    } catch (cause) {
      throw new Error(`Mutation ${round} failed: ${bytes.toString('hex')}`, { cause });
    }
  }
  return { accepted: decoded, refused: count - decoded };
}
