/** Whoever can send a message chooses its text, and must not be able to steer the operator's terminal with it. */
import { randomUUID } from 'node:crypto';

/** Control characters, and those that break a line or turn its direction. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const MAX_CELL_CHARS = 60;

export function escaped(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? JSON.stringify(character).slice(1, -1) : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** One line that is safe to show, with no password of a URL in it. */
export function printable(text: string): string {
  return escaped(
    text.replace(/(:\/\/[^\s:/]{0,256}:)\S{0,1024}@/g, '$1***@').replace(/(password=)[^&\s"]+/gi, '$1***'),
  );
}

/** The printable start of a text, at most `length` characters long. */
export function excerpt(text: string, length = MAX_CELL_CHARS): string {
  // Remove passwords before cutting, because a cut URL might no longer be recognised as one.
  const characters = [...printable(text.slice(0, length + 2048))];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** Valid JSON that is shown as it was written, since parsing would round its large numbers. */
export class JsonText {
  readonly line: string;

  constructor(text: string) {
    this.line = onOneLine(text).trim();
  }
}

/** Valid JSON has these characters only between its tokens. */
export function onOneLine(json: string): string {
  return json.replace(/[\n\r\t] */g, '');
}

/** One line of JSON. Bytes are in Base64, a long is a string, and a map is an object. */
export function jsonOf(value: unknown): string {
  // Node 20 has no `JSON.rawJSON`, so each JSON text is first written as a random placeholder, and then put in.
  const mark = randomUUID();
  const texts: string[] = [];
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    const original = this[key];
    if (original instanceof Uint8Array) return Buffer.from(original).toString('base64');
    if (item instanceof Map) return Object.fromEntries([...item].map(([name, each]) => [keyOf(name), each]));
    if (!(item instanceof JsonText)) return typeof item === 'bigint' ? String(item) : item;
    texts.push(item.line);
    return mark;
  });
  return escaped(json.split(`"${mark}"`).reduce((line, rest, at) => line + texts[at - 1] + rest));
}

function keyOf(key: unknown): string {
  return typeof key === 'object' ? jsonOf(key) : String(key);
}

/** Lines with their columns aligned. The cells must be printable. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
