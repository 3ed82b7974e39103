import { syntaxError } from './syntax';

export interface Token {
  /** A `symbol` is punctuation, or a keyword in upper case. */
  readonly kind: 'symbol' | 'identifier' | 'string' | 'number' | 'end';
  /** Without its quotes. */
  readonly text: string;
  readonly at: number;
}

const keyword = /^(NOT|AND|OR|BETWEEN|LIKE|ESCAPE|IN|IS|NULL|TRUE|FALSE)$/i;
const space = /[ \t\n\r\f]*/y;
const word = /[\p{L}\p{Nl}\p{Sc}\p{Pc}][\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mn}\p{Mc}]*/uy;
const number = /0x[\da-f]+l?|\d+l|(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[fd]?/iy;
const punctuation = /<>|<=|>=|[=<>()+\-*/%,]/y;

/** Some brokers read these as the start of a comment, and would then run another selector than the one checked here. */
export const commentStart = /--|\/\*/;
export const noComments = 'a selector has no comments; write two minus signs as - -';

const mistakes: readonly (readonly [RegExp, string])[] = [
  [new RegExp(commentStart, 'y'), noComments],
  [/==/y, 'write = to compare'],
  [/!=/y, 'write <> for "not equal"'],
  [/&/y, 'write AND'],
  [/\|/y, 'write OR'],
  [/!/y, 'write NOT'],
  // Curly quotes, escaped because one such character in the bundle doubles the memory that its text takes.
  [/[\u2018\u2019\u201c\u201d`]/y, "put a string in plain single quotes, as in 'text'"],
];

export function tokenize(text: string): Token[] {
  const surrogate = text.search(/\p{Surrogate}/u);
  if (surrogate >= 0) throw syntaxError(text, surrogate, 'this is half of a surrogate pair, which UTF-8 cannot carry');
  const tokens: Token[] = [];
  for (let at = 0; ; ) {
    at += matchAt(space, text, at).length;
    if (at === text.length) return tokens;
    const [token, end] = readToken(text, at);
    tokens.push(token);
    at = end;
  }
}

/** Where the quoted text that runs from `from` is closed, or -1. A doubled quote stands for itself. */
export function closingQuote(text: string, quote: string, from: number): number {
  let index = text.indexOf(quote, from);
  while (index >= 0 && text[index + 1] === quote) index = text.indexOf(quote, index + 2);
  return index;
}

function readToken(text: string, at: number): [token: Token, end: number] {
  const first = text[at];
  if (first === "'" || first === '"') {
    const close = closingQuote(text, first, at + 1);
    if (close < 0) throw syntaxError(text, at, `this quote is never closed; write ${first} inside quotes twice`);
    const content = text.slice(at + 1, close).replaceAll(first + first, first);
    return [{ kind: first === "'" ? 'string' : 'identifier', text: content, at }, close + 1];
  }
  const name = matchAt(word, text, at);
  if (keyword.test(name)) return [{ kind: 'symbol', text: name.toUpperCase(), at }, at + name.length];
  if (name !== '') return [{ kind: 'identifier', text: name, at }, at + name.length];
  const digits = matchAt(number, text, at);
  if (digits !== '') return [{ kind: 'number', text: digits, at }, at + digits.length];
  const advice = mistakes.find(([pattern]) => matchAt(pattern, text, at) !== '')?.[1];
  if (advice !== undefined) throw syntaxError(text, at, advice);
  const symbol = matchAt(punctuation, text, at);
  if (symbol !== '') return [{ kind: 'symbol', text: symbol, at }, at + symbol.length];
  const code = text.codePointAt(at)?.toString(16).toUpperCase().padStart(4, '0');
  throw syntaxError(text, at, `the character U+${code} has no meaning here; a name that holds it needs double quotes`);
}

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}
