/** What happens when a named subscription is opened with another topic, selector or noLocal than it has. */
import { IllegalStateError } from '../message/errors';
import { selectorKey } from '../selector';

export interface Definition {
  /** As an error shows it, such as `the topic "news"`. */
  readonly topic: string;
  /** Empty for none. */
  readonly selector: string;
  readonly noLocal: boolean;
}

export function filtersAlike(one: Definition, other: Definition): boolean {
  return one.noLocal === other.noLocal && selectorKey(one.selector) === selectorKey(other.selector);
}

/** Why a subscription may not be replaced. A consumer that merely comes back must not undo its successor's change. */
export type Objection = 'backlog' | 'in use' | 'superseded';

export function replacementAdvice(name: string): string {
  return `To change it with nothing lost, give a pool a subscription with a new name and replaces: ${JSON.stringify(name)}.`;
}

export function redefinitionError(
  name: string,
  objection: Objection,
  has: Definition,
  asked: Definition,
): IllegalStateError {
  const quoted = JSON.stringify(name);
  const [problem, wayOut] = {
    backlog: [
      'has messages waiting, which another topic, selector or noLocal would delete',
      `${replacementAdvice(name)} Or consume them with the old definition first, or delete them with unsubscribe(${quoted}).`,
    ],
    'in use': [
      'is in use with another topic, selector or noLocal',
      `${replacementAdvice(name)} Or close its consumers first.`,
    ],
    superseded: [
      'was given another topic, selector or noLocal while this consumer was away',
      'Open it with the new definition, or use another name.',
    ],
  }[objection];
  const sides = `It has ${describe(has)}, and this consumer asks for ${describe(asked)}.`;
  return new IllegalStateError(`The subscription ${quoted} ${problem}. ${sides} ${wayOut}`);
}

function describe({ topic, selector, noLocal }: Definition): string {
  const selecting = selector === '' ? 'no selector' : `the selector ${JSON.stringify(selector)}`;
  return `${topic} with ${selecting}${noLocal ? ' and noLocal' : ''}`;
}
