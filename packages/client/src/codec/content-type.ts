import type { BodyFormat } from '../message/destination';

export const JSON_TYPE = 'application/json';
export const TEXT_TYPE = 'text/plain';
export const BYTES_TYPE = 'application/octet-stream';

/** What a content type says that a data section holds. */
export function formatOf(contentType: string | undefined): BodyFormat {
  if (contentType === JSON_TYPE) return 'json';
  if (contentType === undefined || contentType === BYTES_TYPE) return 'bytes';
  const essence = (contentType.split(';', 1)[0] as string).trim().toLowerCase();
  if (/^application\/(.*\+)?json$/.test(essence)) return 'json';
  return /^text\/|^application\/((.*\+)?xml|xml-dtd|javascript|ecmascript)$/.test(essence) ? 'text' : 'bytes';
}

/**
 * The character encoding of a data section, or `undefined` if it is unknown or the data is compressed.
 * Spring AMQP and Celery put the charset in content-encoding, so that is read as one too.
 */
export function charsetOf(contentType: string | undefined, contentEncoding: string | undefined): string | undefined {
  const isEncoded = contentEncoding && contentEncoding.toLowerCase() !== 'identity';
  const fallback = isEncoded ? charsetNamed(contentEncoding) : 'utf-8';
  if (fallback === undefined || !contentType?.includes(';')) return fallback;
  const label = /;\s*charset\s*=\s*"?([^";\s]*)/i.exec(contentType)?.[1];
  return label === undefined ? fallback : charsetNamed(label);
}

function charsetNamed(label: string): string | undefined {
  const name = label.toLowerCase();
  if (name === 'utf-8') return name;
  // TextDecoder would decode these as windows-1252 and little-endian, which is not what a Java sender means.
  if (name === 'iso-8859-1' || name === 'utf-16') return name;
  try {
    return new TextDecoder(name).encoding;
  } catch {
    return undefined;
  }
}
