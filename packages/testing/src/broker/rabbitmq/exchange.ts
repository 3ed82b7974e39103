import type { AmqpValue } from '@rhea-jms/client/message/typed';
import { Node } from '../destination';
import type { Arguments } from './declaration';
import type { HostedQueue } from './hosted-queue';
import type { PublishedMessage } from './published-message';

export interface Binding {
  readonly id: string;
  readonly target: HostedQueue | Exchange;
  readonly key: string;
  readonly arguments: Arguments;
}

type Matcher = (binding: Binding, message: PublishedMessage) => boolean;

export const matchers = {
  fanout: () => true,
  direct: ({ key }, { routingKeys }) => routingKeys.includes(key),
  topic: ({ key }, { routingKeys }) => routingKeys.some((routingKey) => wordsMatch(wordsOf(key), wordsOf(routingKey))),
  headers: headersMatch,
} satisfies Record<string, Matcher>;

export type ExchangeType = keyof typeof matchers;
export const matchModes: readonly AmqpValue[] = ['all', 'any', 'all-with-x', 'any-with-x'];

export interface ExchangeDeclaration {
  readonly type: ExchangeType;
  readonly durable: boolean;
  /** Only other exchanges may publish to it. */
  readonly internal: boolean;
  readonly alternate: string | null;
}

export class Exchange extends Node {
  readonly bindings = new Set<Binding>();

  constructor(
    name: string,
    readonly declaration: ExchangeDeclaration,
  ) {
    super(name);
  }

  targetsOf(message: PublishedMessage): Binding['target'][] {
    const matches: Matcher = matchers[this.declaration.type];
    return [...this.bindings].filter((binding) => matches(binding, message)).map(({ target }) => target);
  }
}

function wordsOf(key: string): string[] {
  return key === '' ? [] : key.split('.');
}

/** Tracks every number of words that the pattern so far could match, so that many `#` cost no more than one. */
function wordsMatch(pattern: readonly string[], words: readonly string[]): boolean {
  let taken = [true, ...words.map(() => false)];
  for (const part of pattern) {
    const fewest = taken.indexOf(true);
    if (fewest < 0) return false;
    const before = taken;
    taken = before.map((_, count) =>
      part === '#' ? count >= fewest : before[count - 1] === true && (part === '*' || part === words[count - 1]),
    );
  }
  return taken[words.length] === true;
}

function headersMatch({ arguments: wanted }: Binding, { parts }: PublishedMessage): boolean {
  const mode = String(wanted.get('x-match') ?? 'all');
  const keys = [...wanted.keys()].filter((key) => key !== 'x-match' && (mode.endsWith('-x') || !key.startsWith('x-')));
  const fits = (key: string) => {
    const value = parts.property(key) ?? parts.annotation(key);
    return wanted.get(key) === null ? value !== undefined : value === wanted.get(key);
  };
  return mode.startsWith('all') ? keys.every(fits) : keys.some(fits);
}
