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

/** A consumer's source. Its members are read anew for each copy, so they must stay current across reconnects. */
export interface CopySource {
  /** If there will be retries, `retries` must be set before the first attach. */
  readonly request: Pick<SourceRequest, 'destination' | 'subscription' | 'partitions' | 'partition'>;
  /** The plan of the latest attach. */
  readonly plan: Pick<SourcePlan, 'retryRoute'>;
  /** Whether that link is still attached. */
  readonly attached: boolean;
}

/** A received message that is to be copied. */
export interface Original {
  /** As it was delivered. It need not be readable. */
  readonly bytes: Buffer;
  readonly source: CopySource;
  /** All attempts so far, including the one that has just failed and those before earlier retries. */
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

/** Where a copy is sent. It needs a link of its own, since its `to` field stays as the sender wrote it. */
interface CopyRoute {
  readonly destination: Destination;
  readonly route: Route;
  readonly target: LinkTarget;
}

const producers = new WeakMap<SendingSession, ProducerCore>();

/**
 * Sends the message back to its own queue or subscription, to be delivered after `delayMs`. Resolves when that is
 * confirmed.
 */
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
    // The copy would wrap the unreadable message as a bytes body, and the application would get it as a valid message.
    if (parts.wrapped) throw new MessageFormatError('A message whose headers cannot be read cannot be retried.');
    if (onlyWaited(peekDelivery(original.bytes), way.destination)) eraseDeadLetter(parts);
    parts.annotations.write(EARLIER_ATTEMPTS, attemptCount(original.attempts));
    parts.annotations.write(LAST_ERROR, errorText(error));
    keepLifetime(parts, original.arrivedAt ?? Date.now());
  };
  await copy(session, original.bytes, way, edit, Math.ceil(delayMs));
}

/** Sends the message to `destination` with the details of its failure. Resolves when that is confirmed. */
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

/** Applies `change` to a received message and sends it to `destination`. Resolves when that is confirmed. */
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

/**
 * Moves a message that arrived on a partitioned source's plain queue to its group's partition. Resolves when that is
 * confirmed.
 */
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
 * Call this when a consumer has attached. It declares what retries and dead letters need, and throws now if they would
 * be refused later, as for a missing queue or permission. It does not wait during a memory alarm, since only consumers
 * can end one.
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

function wayBack(runtime: Runtime, source: CopySource): CopyRoute {
  const { destination } = source.request;
  const route = source.plan.retryRoute();
  if (destination.kind !== 'topic')
    return { destination, route, target: destinationTarget(runtime, destination, route) };
  const label = `a subscription to ${describeDestination(destination)}`;
  // Check that the subscription still exists. Otherwise Artemis would create its queue, which would collect messages
  // for ever.
  const checkStillThere = () => {
    // A partition is an ordinary queue, so it still exists after a stopped pool has detached from it.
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

/** Returns `undefined` if the subscription has no queue that can be addressed by name. */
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

function wayToDeadLetters(runtime: Runtime, destination: Destination): CopyRoute {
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
  { destination, route, target }: CopyRoute,
  edit: (parts: MessageParts) => void,
  delayMs = 0,
): Promise<unknown> {
  const { runtime } = session;
  const parts = partsToResend(bytes, runtime.failover.dialect);
  edit(parts);
  runtime.failover.dialect.steerCopy?.(parts, route);
  const producer = producerOf(session);
  const calledAt = Date.now();
  if (delayMs > 0) parts.annotations.write(DELIVERY_TIME, long(calledAt + delayMs));
  const { duplicateIdProperty } = runtime.failover.dialect;
  // Each copy gets a new duplicate id. The broker can then still recognise this copy if it is resent after a reconnect.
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

  // Show subscribers the message's properties, so that they find its trace context and keep it.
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
