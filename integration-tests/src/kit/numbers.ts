// Most tests send the bodies `{ n: 0 }`, `{ n: 1 }` and so on, and compare lists of those numbers.
import type { Message } from 'rhea-jms';
import { range } from '../../../packages/testing/test/numbers';

export * from '../../../packages/testing/test/numbers';

export function numberOf(message: Message | null): number | undefined {
  return (message?.body as { n: number } | undefined)?.n;
}

export function numbersOf(messages: readonly Message[]) {
  return messages.map(numberOf);
}

/** Each message's number and delivery count. */
export function attemptsOf(messages: readonly Message[]) {
  return messages.map((message) => [numberOf(message), message.deliveryCount]);
}

/** Send options that put message `n` in group `n % count`. */
export const inGroups = (count: number) => (n: number) => ({ groupId: `group-${n % count}` });

/** One list for each of the groups that `inGroups` makes. */
export const byGroup = (numbers: readonly number[], count: number) =>
  range(count).map((group) => numbers.filter((n) => n % count === group));
