import { deflateSync, gzipSync, unzipSync } from 'node:zlib';
import { MessageFormatError } from '../message/errors';

/** Spring AMQP writes the charset after the compression method, as in `gzip:UTF-8` or `gzip, UTF-8`. */
const COMPRESSED = /^\s*(?:x-)?(gzip|deflate)\s*(?:$|[:,]\s*(.*))/i;

/** Takes a content encoding apart. */
export function compressionIn(encoding: string | undefined): { method: string | undefined; rest: string | undefined } {
  const [, method, rest] = COMPRESSED.exec(encoding ?? '') ?? [];
  return method === undefined ? { method, rest: encoding } : { method: method.toLowerCase(), rest };
}

export function compress(text: string, method: string): Buffer {
  return method === 'gzip' ? gzipSync(text) : deflateSync(text);
}

export function decompress(bytes: Buffer, method: string, maxBytes: number): Buffer {
  try {
    return unzipSync(bytes, { maxOutputLength: maxBytes });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE')
      throw new MessageFormatError(`Cannot decode the body: its content encoding says ${method}, but it is not`, {
        cause,
      });
    throw new MessageFormatError(
      `Cannot decode the body: uncompressed, it is larger than maxMessageBytes (${maxBytes})`,
      {
        code: 'MESSAGE_TOO_LARGE',
      },
    );
  }
}
