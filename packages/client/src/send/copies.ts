/** Retries and dead letters: copies of a received message, which are confirmed before the original is accepted. */

import { errorText } from '@rhea-jms/flow';
import { onlyWaited } from '../brokers/broker-marks';
import type { Route, SourcePlan, SourceRequest } from '../brokers/dialect';
import { decodeMessage, peekDelivery } from '../codec/decode-message';
import { DELIVERY_TIME } from '../codec/jms-annotations';
import { Field, HeaderField, type MessageParts } from '../codec/message-parts';
import type { Runtime } from '../connection/runtime';
import type { MessageContent } from '../message/content';
import type { DeadLetterReason } from '../message/dead-letter';
import { type Destination, describeDestination } from '../message/destination';
import {
  InvalidDestinationError,
  MessageFormatError,
  StaleDeliveryError,
  UnsupportedFeatureError,
} from '../message/errors';
import { long } from '../message/typed';
import { checkDelay, DEFAULT_PRIORITY } from './compose';
import { attemptCount, EARLIER_ATTEMPTS, eraseDeadLetter, LAST_ERROR, writeDeadLetter } from './dead-letters';
import { delayedTarget, destinationTarget } from './link-targets';
import { isObserved, observed } from './observed';
import { ProducerCore, type SendingSession } from './producer-core';
import { expirationOf, keepLifetime, partsToResend, setExpiration } from './resending';
import { type LinkTarget, senderSpec } from './send-queue';

/** Where a consumer reads. Its members are read whenever they are needed, so they must follow reconnects. */
export interface CopySource {
  /** With `retries` set before the first attach, if there are to be any. */
  readonly request: Pick<SourceRequest, 'destination' | 'subscription' | 'partitions' | 'partition'>;
  /** That of the latest attachment. */
  readonly plan: Pick<SourcePlan, 'retryRoute'>;
  /** Whether that attachment still stands. */
  readonly attached: boolean;
}

/** A received message that is to be copied. */
export interface Original {
  /** As it was delivered. It need not be readable. */
  readonly bytes: Buffer;
  readonly source: CopySource;
  /** So far, with the one that has just failed and those before earlier retries. */
  readonly attempts: number;
  /** When it arrived here. Default: now. */
  readonly arrivedAt?: number;
}

/** Why a message is given up. */
export interface Death {
  readonly reason: DeadLetterReason;
  readonly error?: unknown;
}

export interface CopySettings {
  readonly delaysMs?: readonly number[] | undefined;
  readonly deadLetter?: Destination | undefined;
}

/** The way of a copy. It has a link of its own, since its `to` stays what the sender wrote. */
interface Way {
  readonly destination: Destination;
  readonly route: Route;
  readonly target: LinkTarget;
}

const producers = new WeakMap<SendingSession, ProducerCore>();

/** Sends the message back to its source alone, to be delivered after `delayMs`. Resolves when that is confirmed. */
export async function sendRetry(
  session: SendingSession,
  original: Original,
  delayMs: number,
  error?: unknown,
): Promise<void> {
  const { runtime } = session;
  const way = wayBack(runtime, original.source);
  if (delayMs > 0) checkDelay(runtime.failover.dialect, delayMs, false);
  const edit = (parts: MessageParts) => {
    // Its copy would be readable, and reach the application as something that it never was.
    if (parts.wrapped) throw new MessageFormatError('A message whose headers cannot be read cannot be retried.');
    if (onlyWaited(peekDelivery(original.bytes), way.destination)) eraseDeadLetter(parts);
    parts.annotations.write(EARLIER_ATTEMPTS, attemptCount(original.attempts));
    parts.annotations.write(LAST_ERROR, errorText(error));
    keepLifetime(parts, original.arrivedAt ?? Date.now());
  };
  await copy(session, original.bytes, way, edit, Math.ceil(delayMs));
}

/** Sends the message to `destination` with the story of its failure. Resolves when that is confirmed. */
export async function sendDeadLetter(
  session: SendingSession,
  original: Original,
  destination: Destination,
  { reason, error }: Death,
): Promise<void> {
  const { runtime } = session;
  const { destination: source, subscription } = original.source.request;
  const death = { reason, error: errorText(error), source, attempts: original.attempts, time: Date.now() };
  await copy(session, original.bytes, wayToDeadLetters(runtime, destination), (parts) => {
    writeDeadLetter(parts, death, { name: subscription?.name, queue: subscriptionQueueOf(runtime, original.source) });
    setExpiration(parts, 0);
  });
}

/** Sends a received message to `destination` as `change` leaves it. Resolves when that is confirmed. */
export async function sendAgain(
  session: SendingSession,
  bytes: Buffer,
  destination: Destination,
  change: (parts: MessageParts) => void,
): Promise<void> {
  await copy(session, bytes, wayToDeadLetters(session.runtime, destination), (parts) => {
    setExpiration(parts, expirationOf(parts, Date.now()));
    change(parts);
  });
}

/** Sends a message that has come to the entrance of a source to its group's partition. Resolves when that is confirmed. */
export async function sendToPartition(
  session: SendingSession,
  { request: { destination, partitions = 1 }, plan }: CopySource,
  bytes: Buffer,
  { group, arrivedAt }: { readonly group: string | undefined; readonly arrivedAt: number },
): Promise<void> {
  const route = session.runtime.failover.dialect.routeToPartition?.(plan.retryRoute(), partitions, group) as Route;
  const target: LinkTarget = async () => ({
    label: `a partition of ${describeDestination(destination)}`,
    node: { address: route.address },
  });
  await copy(session, bytes, { destination, route, target }, (parts) => keepLifetime(parts, arrivedAt));
}

/**
 * For a consumer that has just attached: declares what its copies need, and throws now what would refuse them later,
 * such as a missing queue or permission. During a memory alarm it does not wait, since only consumers can end one.
 */
export async function prepareCopies(
  { runtime }: Pick<SendingSession, 'runtime'>,
  source: CopySource,
  { delaysMs = [], deadLetter }: CopySettings,
  signal?: AbortSignal,
): Promise<void> {
  const { failover } = runtime;
  const longest = delaysMs.reduce((one, other) => Math.max(one, other), 0);
  if (longest > 0) checkDelay(failover.dialect, longest, false);
  const back = delaysMs.length > 0 ? wayBack(runtime, source) : undefined;
  const dead = deadLetter && wayToDeadLetters(runtime, deadLetter);
  if (dead && dead.route.address === failover.dialect.routeTo(source.request.destination).address) {
    throw new InvalidDestinationError(
      `Dead letters of the ${describeDestination(dead.destination)} cannot go to that same queue.`,
    );
  }
  if (!back && !dead) return;

  await failover.run((epoch) => {
    const { amqp, dialect } = epoch;
    // A refused link can end its session, which must not be the consumer's.
    const tryLink = async (target: LinkTarget) => {
      const spec = await senderSpec(failover, epoch, target);
      return amqp.trials.inTurn((session) => session.attachSender(spec));
    };
    const prepare = async () => {
      if (dead) await tryLink(dead.target);
      if (!back) return;
      const { route, target } = back;
      const ladder = longest > 0 ? dialect.delayLadder : undefined;
      await ladder?.prepare({ route, delayMs: longest, priority: DEFAULT_PRIORITY });
      if (ladder) await tryLink(delayedTarget(target, ladder, route));
      if (ladder && !delaysMs.includes(0)) return;
      const { reply } = await tryLink(target);
      if (longest > 0) await dialect.checkTimes?.(true);
      const refusal = longest > 0 && dialect.delayRefusalIn?.(reply);
      if (refusal) throw refusal;
    };
    return dialect.unlessBlocked(prepare());
  }, signal);
}

function wayBack(runtime: Runtime, source: CopySource): Way {
  const { destination } = source.request;
  const route = source.plan.retryRoute();
  if (destination.kind !== 'topic')
    return { destination, route, target: destinationTarget(runtime, destination, route) };
  const label = `a subscription to ${describeDestination(destination)}`;
  // Artemis makes a queue for a link that names one, and that queue would collect the topic's messages for ever.
  const checkStillThere = () => {
    // A partition is an ordinary queue, which a stopped pool leaves at once.
    const isThere = source.attached || source.request.partition !== undefined;
    if (isThere && source.plan.retryRoute().address === route.address) return;
    throw new StaleDeliveryError(`No retry can be sent to ${label} while its consumer has no link.`);
  };
  checkStillThere();
  const target: LinkTarget = async () => {
    checkStillThere();
    return { label, node: { address: route.address, capabilities: route.capabilities } };
  };
  return { destination, route, target };
}

/** Nothing where the subscription has no queue that can be named. */
function subscriptionQueueOf(
  { failover }: Runtime,
  { request: { destination }, plan }: CopySource,
): string | undefined {
  if (destination.kind !== 'topic') return undefined;
  try {
    const { address, kind } = plan.retryRoute();
    return failover.dialect.destinationAt(address, kind, destination).name;
  } catch (error) {
    if (error instanceof UnsupportedFeatureError) return undefined;
    throw error;
  }
}

function wayToDeadLetters(runtime: Runtime, destination: Destination): Way {
  if (destination.kind === 'topic') {
    throw new InvalidDestinationError(
      `The ${describeDestination(destination)} would drop dead letters while it has no subscriber. Use a queue.`,
    );
  }
  const route = runtime.failover.dialect.routeTo(destination);
  return { destination, route, target: destinationTarget(runtime, destination) };
}

/** Sends the received bytes with single items changed, so they keep wire types and bodies that cannot be decoded. */
function copy(
  session: SendingSession,
  bytes: Buffer,
  { destination, route, target }: Way,
  edit: (parts: MessageParts) => void,
  delayMs = 0,
): Promise<unknown> {
  const { runtime } = session;
  const parts = partsToResend(bytes, runtime.failover.dialect);
  edit(parts);
  const producer = producerOf(session);
  const calledAt = Date.now();
  if (delayMs > 0) parts.annotations.write(DELIVERY_TIME, long(calledAt + delayMs));
  const { duplicateIdProperty } = runtime.failover.dialect;
  // A new one for each copy. It still lets the broker recognise this copy when it is sent again after a reconnect.
  if (duplicateIdProperty !== undefined && runtime.settings.duplicateDetection)
    parts.properties.write(duplicateIdProperty, producer.nextMessageId());
  const content = isObserved() ? readable(bytes) : undefined;
  const result = {
    messageId: content?.messageId ?? '',
    destination,
    timestamp: parts.fields.readNumber(Field.CreationTime) ?? 0,
    expiration: expirationOf(parts, calledAt),
    deliveryTime: calledAt + delayMs,
  };
  const priority = parts.header.readNumber(HeaderField.Priority) ?? DEFAULT_PRIORITY;
  const send = () => producer.dispatch({ bytes: parts.encode(), result, route, target, delayMs, calledAt, priority });
  if (!isObserved()) return send();

  // Observers see the trace context that the message has, and so leave it in place.
  const shown = Object.fromEntries(Object.entries(content?.properties ?? {}).filter(isText));
  return observed(runtime, result, content?.correlationId, shown, (properties) => {
    for (const [name, value] of Object.entries(properties))
      if (value !== shown[name]) parts.properties.write(name, value);
    return send();
  });
}

export function producerOf(session: SendingSession): ProducerCore {
  session.checkOpen();
  const producer = producers.get(session) ?? new ProducerCore(session, undefined, {});
  producers.set(session, producer);
  session.children.add(producer);
  return producer;
}

function readable(bytes: Buffer): MessageContent | undefined {
  try {
    return decodeMessage(bytes);
  } catch {
    return undefined;
  }
}

function isText(entry: [string, unknown]): entry is [string, string] {
  return typeof entry[1] === 'string';
}
