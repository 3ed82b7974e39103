import type { QueueOptions } from 'rhea-jms';
import type { Admin } from '../../src/launchers';
import { cleanFaults, everyFault, type FaultShares } from './loss-faults';
import type { Setup } from './setup';

export interface LossTarget {
  readonly family: Setup['family'];
  readonly queueType?: 'classic' | 'quorum' | undefined;
  readonly port: number;
  readonly admin: Pick<Admin, 'depth' | 'consumerCount' | 'deleteQueue'>;
}

/** The settings of an application and its queue, and the faults that strike it. Its readers and verbs come from the seed. */
export interface Scenario {
  readonly faults: FaultShares;
  readonly replicas: number;
  /** One message in so many has a flaw. */
  readonly flawedOneIn: number;
  readonly redelivery?: Setup['redelivery'];
  readonly namesDeadLetter?: boolean;
  readonly transacted?: boolean;
  /** So many groups, whose order is judged. */
  readonly groups?: number;
  /** On a quorum queue. Artemis has one address with a limit, of 3. */
  readonly deliveryLimit?: number;
  readonly duplicateDetection?: boolean;
}

/** The default attempts and breaker, with waits that let a message spend its attempts in a second. */
const quickly = { initialDelayMs: 5, maxDelayMs: 50 };

const inPlace = { faults: everyFault, replicas: 2, flawedOneIn: 1000, redelivery: quickly };
const onBroker = { ...inPlace, flawedOneIn: 20, redelivery: { delaysMs: [20, 100] } };

// A message that nears the broker's limit is replaced by a copy at the tail, and so loses its place. A quorum queue counts
// clean returns too, so its limit leaves room for them. Artemis counts only failures, and 5 stay clear of its 10.
const ordered = {
  faults: cleanFaults,
  replicas: 1,
  flawedOneIn: 100,
  groups: 7,
  deliveryLimit: 10_000,
  redelivery: { ...quickly, maxAttempts: 5 },
};

export const scenarios = {
  'no options': { faults: everyFault, replicas: 2, flawedOneIn: 1000 },
  'waits in place': inPlace,
  delaysMs: { ...onBroker, namesDeadLetter: true },
  // Losses in quick succession would spend so low a limit before any client could make its copy.
  'low limit': { ...inPlace, faults: cleanFaults, replicas: 3, flawedOneIn: 100, deliveryLimit: 3 },
  order: ordered,
  'order across replicas': { ...ordered, replicas: 3 },
  'order in transactions': { ...ordered, replicas: 2, transacted: true, namesDeadLetter: true },
  transactions: { ...inPlace, flawedOneIn: 100, transacted: true },
  'transactions with delaysMs': { ...onBroker, transacted: true, namesDeadLetter: true },
  duplicateDetection: { ...onBroker, duplicateDetection: true },
} satisfies Record<string, Scenario>;

export function declarationOf({ queueType }: LossTarget, scenario: Scenario): QueueOptions['declare'] {
  if (!queueType) return true;
  const { deliveryLimit, groups, replicas } = scenario;
  const limit = queueType === 'quorum' && deliveryLimit && { 'x-delivery-limit': deliveryLimit };
  const oneAtATime = groups && replicas > 1 && { 'x-single-active-consumer': true };
  return { type: queueType, arguments: { ...limit, ...oneAtATime } };
}
