import { LARGE_COMPRESSED, LARGE_SIZE } from '@rhea-jms/client/brokers/artemis/conventions';
import { charsetOf, formatOf } from '@rhea-jms/client/codec/content-type';
import { encodeMessage } from '@rhea-jms/client/codec/encode-message';
import { JmsType, MESSAGE_TYPE } from '@rhea-jms/client/codec/jms-annotations';
import { Field, MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { symbol } from '@rhea-jms/client/message/typed';
import { MessageFormatError } from 'rhea-jms';

export type BodyReplacer = (parts: MessageParts, old: MessageContent) => void;

/** Throws at once if `body` cannot be encoded. */
export function bodyReplacer(body: unknown): BodyReplacer {
  const asSent = partsWith(body);
  const written = typeof body === 'string' || body instanceof Uint8Array ? Buffer.from(body) : undefined;
  return (parts, { kind, contentType }) => {
    // The new body is not compressed.
    parts.fields.delete(Field.ContentEncoding);
    for (const name of [LARGE_COMPRESSED, LARGE_SIZE]) parts.properties.delete(name);
    if (!(body instanceof Uint8Array) && charsetOf(contentType, undefined) !== 'utf-8')
      parts.fields.write(Field.ContentType, symbol(`${contentType?.split(';')[0]}; charset=utf-8`));
    const isJson = kind === 'json' || formatOf(contentType) === 'json';
    if (written && isJson) checkJson(written);
    if (written && (isJson || kind === 'bytes' || (kind === 'text' && contentType !== undefined))) {
      parts.takeBodyFrom(partsWith(written));
      if (parts.annotation(MESSAGE_TYPE) === JmsType.Text) parts.annotations.delete(MESSAGE_TYPE);
      return;
    }
    if (written && kind !== 'text' && kind !== 'empty')
      throw new MessageFormatError(
        `A ${kind} body cannot be mended with text or bytes. Give admin.replay() the value.`,
      );
    parts.takeBodyFrom(asSent);
    if (isJson && asSent.fields.has(Field.ContentType)) return;
    parts.annotations.takeFrom(asSent.annotations, MESSAGE_TYPE);
    parts.fields.takeFrom(asSent.fields, Field.ContentType);
  };
}

function partsWith(body: unknown): MessageParts {
  return new MessageParts(encodeMessage(body, {}));
}

function checkJson(bytes: Buffer): void {
  try {
    JSON.parse(bytes.toString());
  } catch {
    throw new MessageFormatError('The message is JSON, and its new body is not.');
  }
}
