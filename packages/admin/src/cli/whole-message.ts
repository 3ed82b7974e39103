/** Prints one message in full. The body is written in pieces, so that a large one is never copied whole. */
import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import type { PeekedMessage } from 'rhea-jms/admin';
import { attemptsOf, errorOf, HIDDEN_BODY, sourceOf, timeOf } from './tables';
import { escaped, jsonOf, onOneLine, printable, table } from './text';

/** A multiple of 3, so that pieces of Base64 can be joined. */
const PIECE = 48 * 1024;

export function* asJson(message: PeekedMessage): Generator<string> {
  const { kind, body, properties, deadLetter, lastError, bodyHidden } = message;
  if (bodyHidden) yield '{"bodyHidden":true';
  else yield `{"kind":"${kind}","body":`;
  if (kind === 'json') for (const piece of stringPieces(message.text())) yield escaped(onOneLine(piece));
  else if (Buffer.isBuffer(body)) yield* quoted(base64Pieces(body));
  else if (typeof body === 'string') yield* quoted(stringPieces(body));
  else if (!bodyHidden) yield jsonOf(body ?? null);
  const { redelivered, deliveryCount } = message;
  yield `,${jsonOf({ properties, ...headersOf(message), redelivered, deliveryCount, deadLetter, lastError }).slice(1)}`;
}

export function* asText(message: PeekedMessage): Generator<string> {
  const { destination, replyTo, timestamp, expiration, deliveryTime, ...others } = headersOf(message);
  const { kind, body, deadLetter, properties, annotations } = message;
  const timeIfAny = (time: number | undefined) => (time ? timeOf(time) : undefined);
  yield section('Headers', {
    ...others,
    destination: destination.name,
    replyTo: replyTo?.name,
    timestamp: timeIfAny(timestamp),
    expiration: timeIfAny(expiration),
    deliveryTime: deliveryTime > timestamp ? timeOf(deliveryTime) : undefined,
  });
  const own = Object.entries(properties).filter(([name]) => !(deadLetter && name.startsWith('deadLetter')));
  yield section('Properties', Object.fromEntries(own));
  yield section('Annotations', annotations);
  const error = errorOf(message);
  if (error !== undefined) {
    const death = deadLetter && {
      source: sourceOf(message),
      reason: deadLetter.reason,
      time: timeIfAny(deadLetter.time),
    };
    yield section('Failure', { ...death, attempts: attemptsOf(message), error });
  }
  if (message.bodyHidden) return yield `Body ${HIDDEN_BODY}\n`;
  const isBinary = Buffer.isBuffer(body) && !isUtf8(body);
  yield `Body (${kind}${isBinary ? ', in Base64' : ''})\n`;
  if (isBinary) yield* base64Pieces(body);
  else if (kind !== 'json' && kind !== 'bytes' && kind !== 'text') yield jsonOf(body ?? null);
  else {
    const pieces = kind === 'bytes' ? textPieces(message.bytes()) : stringPieces(message.text());
    for (const piece of pieces) yield piece.replace(/[^\n\t]+/g, escaped);
  }
  yield '\n';
}

function headersOf(message: PeekedMessage) {
  const { messageId, correlationId, destination, replyTo, type, groupId, groupSequence, userId } = message;
  const { contentType, contentEncoding, persistent, priority, timestamp, expiration, deliveryTime } = message;
  return {
    ...{ messageId, correlationId, destination, replyTo, type, groupId, groupSequence, userId },
    ...{ contentType, contentEncoding, persistent, priority, timestamp, expiration, deliveryTime },
  };
}

function section(title: string, items: Readonly<Record<string, unknown>>): string {
  const rows = Object.entries(items)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [printable(name), printable(typeof value === 'object' ? jsonOf(value) : String(value))]);
  return rows.length === 0 ? '' : `${[title, ...table(rows)].join('\n  ')}\n`;
}

function* quoted(pieces: Iterable<string>): Generator<string> {
  yield '"';
  for (const piece of pieces) yield escaped(JSON.stringify(piece).slice(1, -1));
  yield '"';
}

function* stringPieces(text: string): Generator<string> {
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = from + PIECE + Number((text.codePointAt(from + PIECE - 1) ?? 0) > 0xffff);
    yield text.slice(from, to);
  }
}

function* textPieces(bytes: Buffer): Generator<string> {
  const decoder = new StringDecoder();
  for (let at = 0; at < bytes.length; at += PIECE) yield decoder.write(bytes.subarray(at, at + PIECE));
}

function* base64Pieces(bytes: Buffer): Generator<string> {
  for (let at = 0; at < bytes.length; at += PIECE) yield bytes.toString('base64', at, at + PIECE);
}
