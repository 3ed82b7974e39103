import { isUtf8 } from 'node:buffer';
import { textOf } from './byte-reader';

/** Decodes a data section in a charset from `charsetOf`. Gives `undefined` if the bytes are not text in that charset. */
export function decodeText(bytes: Buffer, start: number, end: number, charset: string): string | undefined {
  if (charset === 'utf-8') {
    const text = textOf(bytes, start, end);
    return hadInvalidUtf8(text, bytes, start, end) ? undefined : text;
  }
  if (charset === 'iso-8859-1') return bytes.toString('latin1', start, end);
  const label = charset === 'utf-16' && bytes[start] !== 0xff ? 'utf-16be' : charset;
  try {
    return new TextDecoder(label, { fatal: true }).decode(bytes.subarray(start, end));
  } catch {
    return undefined;
  }
}

/** Whether decoding put U+FFFD in place of bytes that are not UTF-8. */
export function hadInvalidUtf8(text: string, bytes: Buffer, start: number, end: number): boolean {
  return text.includes('\ufffd') && !isUtf8(bytes.subarray(start, end));
}
