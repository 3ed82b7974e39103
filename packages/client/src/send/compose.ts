import { randomUUID } from 'node:crypto';
import type { Dialect, Route } from '../brokers/dialect';
import { encodePayload, type OutgoingHeaders } from '../codec/encode-message';
import { joined, type Payload } from '../codec/payload';
import type { Runtime } from '../connection/runtime';
import type { PropertyInput } from '../message/body';
import { contentOf, type MessageContent } from '../message/content';
import { type Destination, describeDestination } from '../message/destination';
import { ConfigurationError, InvalidDestinationError, MessageFormatError } from '../message/errors';
import { checkDestination } from '../options/destinations';
import { type Checked, checkBody } from './schema';
import type { DeliverySettings, MessageOptions, SendResult } from './send-options';

export const DEFAULT_PRIORITY = 4;

/** What composing needs of a connection. */
export interface ComposeContext {
  readonly failover: {
    readonly dialect: Pick<
      Dialect,
      'routeTo' | 'require' | 'fitForResending' | 'delayLadder' | 'duplicateIdProperty' | 'conventions'
    >;
  };
  readonly settings: Pick<Runtime['settings'], 'maxMessageBytes' | 'duplicateDetection'>;
}

export function checkSendable(destination: Destination): void {
  if (destination.kind !== 'topic' || !destination.wildcard) return;
  throw new InvalidDestinationError(
    `The ${describeDestination(destination)} is a pattern, so it can only be subscribed to.`,
  );
}

/** Throws if a synchronous schema refuses the body. For an asynchronous schema, returns the promise of its result. */
export function checkSchema(destination: Destination, body: unknown): Promise<Checked> | undefined {
  const checked =
    destination.schema && checkBody(destination.schema, isForwarded(body) ? body[contentOf].body : body, destination);
  if (checked instanceof MessageFormatError) throw checked;
  return checked instanceof Promise ? checked : undefined;
}

export function resultFor(
  destination: Destination,
  messageId: string,
  options: MessageOptions,
  defaults: DeliverySettings,
  timestamp: number,
): SendResult {
  const timeToLiveMs = Math.ceil(options.timeToLiveMs ?? defaults.timeToLiveMs ?? 0);
  return {
    messageId: messageId.startsWith('ID:') ? messageId : `ID:AMQP_NO_PREFIX:${messageId}`,
    destination,
    timestamp,
    expiration: timeToLiveMs > 0 && Number.isFinite(timeToLiveMs) ? timestamp + timeToLiveMs : 0,
    deliveryTime: timestamp + Math.ceil(options.deliveryDelayMs ?? defaults.deliveryDelayMs ?? 0),
  };
}

export function priorityOf(options: MessageOptions, defaults: DeliverySettings): number {
  return options.priority ?? defaults.priority ?? DEFAULT_PRIORITY;
}

/** Throws `UnsupportedFeatureError` unless the broker can honour the delay. */
export function checkDelay(dialect: Pick<Dialect, 'require' | 'delayLadder'>, delayMs: number, expires: boolean): void {
  dialect.require('delivery delay');
  dialect.delayLadder?.check(delayMs, expires);
}

/**
 * Encodes the message during the call, so that the application may change its objects at once. A large binary body is
 * the exception, since it is not copied here.
 */
export function compose(
  runtime: ComposeContext,
  route: Route,
  body: unknown,
  options: MessageOptions,
  defaults: DeliverySettings,
  result: SendResult,
  kept?: { readonly result: SendResult; applyTo(composed: Buffer): Buffer },
): Payload {
  const { dialect } = runtime.failover;
  const { timestamp, expiration, deliveryTime, messageId } = result;
  const delayed = deliveryTime > timestamp;
  if (options.replyTo !== undefined) checkDestination(options.replyTo);
  const replyRoute = options.replyTo && dialect.routeTo(options.replyTo);
  const priority = priorityOf(options, defaults);
  checkPriority(dialect, priority);
  const { maxMessageBytes } = runtime.settings;
  const headers: OutgoingHeaders = {
    durable: options.persistent ?? defaults.persistent ?? true,
    // Always sent, since a RabbitMQ priority queue treats a missing priority as 0.
    priority,
    timeToLiveMs: expiration > 0 ? expiration - timestamp : undefined,
    timestamp,
    deliveryTime: delayed ? deliveryTime : undefined,
    messageId,
    correlationId: options.correlationId,
    userId: options.userId,
    to: route.address,
    toKind: route.kind,
    replyTo: replyRoute?.address,
    replyToKind: replyRoute?.kind,
    subject: options.type,
    groupId: options.groupId,
    groupSequence: options.groupSequence,
    contentType: options.contentType,
    contentEncoding: options.contentEncoding,
    format: result.destination.format,
    properties: withDuplicateId(runtime, body, options, messageId),
    annotations: annotationsOf(dialect, route, options),
  };
  const composed = encodePayload(body, headers, maxMessageBytes);
  const fault = dialect.conventions.faultInFields?.(options);
  if (fault !== undefined) throw new MessageFormatError(fault);
  const bytes = kept?.applyTo(joined(composed)) ?? composed;
  if (bytes.length <= maxMessageBytes) return bytes;
  throw new MessageFormatError(`The message has ${bytes.length} bytes, and maxMessageBytes is ${maxMessageBytes}.`, {
    code: 'MESSAGE_TOO_LARGE',
  });
}

export function isForwarded(body: unknown): body is { readonly [contentOf]: MessageContent } {
  return typeof body === 'object' && body !== null && contentOf in body;
}

export function checkPriority({ conventions }: Pick<Dialect, 'conventions'>, priority: number): void {
  if (priority <= conventions.maxPriority) return;
  throw new ConfigurationError(
    `The option "priority" is ${priority}, and must be from 0 to ${conventions.maxPriority} on this broker.`,
  );
}

function annotationsOf(
  { conventions }: Pick<Dialect, 'conventions'>,
  route: Route,
  { type, annotations }: MessageOptions,
) {
  const { typeAnnotation } = conventions;
  const typed =
    typeAnnotation && type !== undefined && conventions.fitsTypeAnnotation?.(type)
      ? { [typeAnnotation]: type }
      : undefined;
  return typed || annotations ? { ...annotations, ...typed, ...route.annotations } : route.annotations;
}

/** A forward may keep its message id on purpose, and the broker must not drop it as a duplicate of the original. */
function withDuplicateId(
  { failover, settings }: ComposeContext,
  body: unknown,
  { properties, deduplicationId }: MessageOptions,
  messageId: string,
): Readonly<Record<string, PropertyInput>> | undefined {
  if (deduplicationId !== undefined) failover.dialect.require('duplicate detection');
  const name = failover.dialect.duplicateIdProperty;
  if (name === undefined) return properties;
  if (deduplicationId !== undefined) return { ...properties, [name]: deduplicationId };
  if (!settings.duplicateDetection) return properties;
  return { [name]: isForwarded(body) ? randomUUID() : messageId, ...properties };
}
