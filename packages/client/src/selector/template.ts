import { InvalidSelectorError } from '../message/errors';
import { closingQuote, commentStart, noComments } from './tokens';
import { maxLong, minLong } from './values';

/** What the {@link selector} tag can quote. An array is the list of an `IN`. */
export type SelectorValue = string | number | bigint | boolean | readonly string[];

/** A string literal or a quoted name. Its texts are the template's own, and a value stands between each two. */
interface Quoted {
  readonly quote: string;
  readonly texts: string[];
  readonly values: string[];
}

/** Text outside quotes, a quoted text, or a value outside quotes. */
type Piece = string | Quoted | { readonly value: unknown; readonly label: string };

/**
 * Builds a message selector in which each value is data, whatever it holds. A value may also stand inside the
 * template's own quotes; inside a quoted LIKE pattern its `%` and `_` match only themselves.
 *
 * @example
 * selector`region IN ${regions} AND total > ${minimum} AND customer LIKE '${prefix}%'`
 */
export function selector(template: TemplateStringsArray, ...values: readonly SelectorValue[]): string {
  if (!Array.isArray(template) || template.length !== values.length + 1) {
    throw new InvalidSelectorError('selector is a template tag: write selector`…`, with no parentheses.');
  }
  const pieces = split(template, values);
  let result = '';
  for (const [index, piece] of pieces.entries()) {
    const text = typeof piece === 'string' ? piece : render(piece, pieces, index);
    // Insert a space, or two adjacent strings would read as one, and two minus signs as a comment.
    const joins = /[^\s(=<>,]/.test(result.slice(-1)) && /^[^\s)=<>,]/.test(text);
    result += joins ? ` ${text}` : text;
  }
  return result;
}

function split(template: readonly (string | undefined)[], values: readonly unknown[]): Piece[] {
  const pieces: Piece[] = [];
  let open: Quoted | undefined;
  for (const [index, text] of template.entries()) {
    if (text === undefined) throw invalid('has a backslash that begins no JavaScript escape. Write it twice');
    for (let at = 0; at <= text.length; ) {
      const found = open ? closingQuote(text, open.quote, at) : openingQuote(text, at);
      const end = found < 0 ? text.length : found;
      const run = text.slice(at, end);
      if (open) open.texts.push(run.replaceAll(open.quote + open.quote, open.quote));
      else if (commentStart.test(run)) throw invalid(`is invalid: ${noComments}`);
      else pieces.push(run);
      if (found >= 0) {
        open = open ? undefined : { quote: text.charAt(found), texts: [], values: [] };
        if (open) pieces.push(open);
      }
      at = end + 1;
    }
    if (index === values.length) break;
    const label = `Value ${index + 1} of the selector`;
    if (open) open.values.push(asText(values[index], label));
    else pieces.push({ value: values[index], label });
  }
  if (open) throw invalid(`has a ${open.quote} that is never closed`);
  return pieces;
}

function openingQuote(text: string, from: number): number {
  const offset = text.slice(from).search(/['"]/);
  return offset < 0 ? -1 : from + offset;
}

/** Every such piece has plain text on both sides, though that text may be empty. */
function render(piece: Exclude<Piece, string>, pieces: readonly Piece[], index: number): string {
  const before = String(pieces[index - 1]).trimEnd();
  if ('label' in piece) {
    if (!Array.isArray(piece.value)) return literal(piece.value, piece.label);
    const members = list(piece.value, piece.label);
    return /[(,]$/.test(before) ? members : `(${members})`;
  }
  if (piece.quote === "'" && piece.values.length > 0 && /\bLIKE$/i.test(before)) {
    const hasEscape = /^\s*ESCAPE\s*$/i.test(String(pieces[index + 1]));
    return likePattern(piece, hasEscape ? textOf(pieces[index + 2]) : undefined);
  }
  return quoted(interleave(piece), piece.quote);
}

function likePattern({ quote, texts, values }: Quoted, ownEscape: string | undefined): string {
  if (ownEscape === undefined && !values.some((value) => /[%_]/.test(value))) {
    return quoted(interleave({ quote, texts, values }));
  }
  const mark = ownEscape ?? '\\';
  const marking = (special: string[]) => (text: string) =>
    [...text].map((character) => (special.includes(character) ? mark + character : character)).join('');
  if (ownEscape !== undefined && texts.slice(0, -1).some((text) => endsInEscape(text, mark))) {
    throw invalid('has its ESCAPE character just before a value, which would undo the quoting of that value');
  }
  const pattern = interleave({
    quote,
    texts: ownEscape === undefined ? texts.map(marking([mark])) : texts,
    values: values.map(marking(['%', '_', mark])),
  });
  return ownEscape === undefined ? `${quoted(pattern)} ESCAPE ${quoted(mark)}` : quoted(pattern);
}

function endsInEscape(text: string, mark: string): boolean {
  let count = 0;
  while (text[text.length - 1 - count] === mark) count++;
  return count % 2 === 1;
}

function textOf(piece: Piece | undefined): string {
  if (typeof piece !== 'object') throw invalid('has no string after ESCAPE');
  return 'label' in piece ? asText(piece.value, piece.label) : interleave(piece);
}

function interleave({ texts, values }: Quoted): string {
  return texts.map((text, index) => text + (values[index] ?? '')).join('');
}

function quoted(text: string, quote = "'"): string {
  return quote + text.replaceAll(quote, quote + quote) + quote;
}

function list(members: readonly unknown[], label: string): string {
  if (members.length === 0) throw new InvalidSelectorError(`${label} is an empty array, and IN needs a member.`);
  return Array.from(members, (member) => {
    if (typeof member === 'string') return quoted(member);
    throw new InvalidSelectorError(`${label} holds ${describe(member)}, but IN takes only strings. Use = and OR.`);
  }).join(', ');
}

function literal(value: unknown, label: string): string {
  const text = asText(value, label);
  if (typeof value === 'string') return quoted(text);
  if (typeof value === 'boolean') return text.toUpperCase();
  if (typeof value === 'bigint' && (value < minLong || value > maxLong)) {
    throw new InvalidSelectorError(`${label} does not fit a long.`);
  }
  // Past the safe range its digits would read as a long with another value.
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : text;
}

function asText(value: unknown, label: string): string {
  if (['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value)) return String(value);
  const wanted = 'a string, a finite number, a bigint, a boolean or, outside quotes, an array of strings';
  throw new InvalidSelectorError(`${label} is ${describe(value)}. It must be ${wanted}.`);
}

function describe(value: unknown): string {
  if (value === null || value === undefined || (typeof value === 'number' && !Number.isFinite(value)))
    return `${value}`;
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

function invalid(problem: string): InvalidSelectorError {
  return new InvalidSelectorError(`The selector's template ${problem}.`);
}
