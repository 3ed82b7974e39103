import { MAX_AMQP_PRIORITY } from '../codec/conventions';
import { isClientAnnotation } from '../codec/jms-annotations';
import { type WaitOptions, waitRules } from '../connection/wait-options';
import type { PropertyInput } from '../message/body';
import type { Destination } from '../message/destination';
import {
  type Advice,
  anything,
  either,
  flag,
  infinity,
  integer,
  nonEmptyText,
  type Rule,
  type Rules,
  record,
  text,
} from '../options/check';

/** What a producer does unless a send says otherwise. */
export interface DeliverySettings {
  /** Whether the broker stores the message so that it survives a restart. Default: true. */
  readonly persistent?: boolean | undefined;
  /** The priority, from 0 to 9, or to 255 on RabbitMQ. Default: 4. */
  readonly priority?: number | undefined;
  /** How long from the call until it expires. Default: 0, which is never. */
  readonly timeToLiveMs?: number | undefined;
  /** How long from the call until it may be delivered. Default: 0. */
  readonly deliveryDelayMs?: number | undefined;
}

/** A producer's defaults. */
export interface ProducerOptions extends DeliverySettings, WaitOptions {}

/** The headers and properties of one message. An aborted send that has been written may still arrive. */
export interface MessageOptions extends DeliverySettings, WaitOptions {
  /** The application properties, which selectors can filter on. */
  readonly properties?: Readonly<Record<string, PropertyInput>> | undefined;
  /** The message's id. As in JMS, one that does not begin with `ID:` is read with a prefix. Default: a unique id. */
  readonly messageId?: string | undefined;
  /** Ties a reply to its request. */
  readonly correlationId?: string | undefined;
  /** Where a reply should go. */
  readonly replyTo?: Destination | undefined;
  /** JMSType, which is AMQP's subject. */
  readonly type?: string | undefined;
  /** Messages of one group are handled in order. */
  readonly groupId?: string | undefined;
  /** Its place in the group; -1 ends the group. */
  readonly groupSequence?: number | undefined;
  /** The MIME type of the body. */
  readonly contentType?: string | undefined;
  /**
   * The body's encoding, such as `gzip`. A body of bytes is only labelled with it. If the destination's format is
   * `json` or `text`, `gzip` and `deflate` also compress any other body.
   */
  readonly contentEncoding?: string | undefined;
  /** The user who sends it. RabbitMQ refuses any user but the connection's own. */
  readonly userId?: string | undefined;
  /** AMQP message annotations, which are for the broker. Their names begin with `x-`. */
  readonly annotations?: Readonly<Record<string, PropertyInput>> | undefined;
  /**
   * An id by which Artemis detects duplicates: it accepts and drops a message whose id it has already stored at that
   * address. If several connections send one id at the same time, each may be stored. Default: see
   * `duplicateDetection`.
   */
  readonly deduplicationId?: string | undefined;
  /** When the body is a received message, keeps its id, headers and annotations. Other options still override them. */
  readonly keepHeaders?: boolean | undefined;
  /**
   * Set this to false to send a large body of bytes without copying it. You must then not change the bytes until the
   * send has succeeded. If the send fails they may still be in use, so never change them. Default: true.
   */
  readonly copyBody?: boolean | undefined;
}

/** The options of `producer.send`. */
export interface SendOptions extends MessageOptions {
  /** Where to send, on a producer that was made without a destination. */
  readonly to?: Destination | undefined;
}

/** What a confirmed message was sent with. Times are milliseconds since 1970. */
export interface SendResult {
  /** The message's id, as a consumer reads it. */
  readonly messageId: string;
  /** Where it went. */
  readonly destination: Destination;
  /** The time of the call. */
  readonly timestamp: number;
  /** When it expires, or 0 for never. */
  readonly expiration: number;
  /** The earliest time of its delivery. */
  readonly deliveryTime: number;
}

/** These go to the broker, not into a timer, so they may be years. */
const duration: Rule = {
  expected: `a number of milliseconds from 0 to ${2 ** 50}`,
  accepts: (value) => typeof value === 'number' && value >= 0 && value <= 2 ** 50,
};

/** AMQP reserves all other names, and RabbitMQ ends the session over one. */
const annotations: Rule = {
  expected: "an object whose keys begin with 'x-', and not with the client's own 'x-opt-jms-' or 'x-opt-rhea-jms-'",
  accepts: (value) =>
    record.accepts(value) &&
    Object.keys(value as object).every((key) => key.startsWith('x-') && !isClientAnnotation(key)),
};

export const producerRules: Rules<ProducerOptions> = {
  ...waitRules,
  persistent: flag,
  priority: integer(0, MAX_AMQP_PRIORITY),
  timeToLiveMs: either(duration, infinity),
  deliveryDelayMs: duration,
};

export const messageRules: Rules<MessageOptions> = {
  ...producerRules,
  properties: record,
  messageId: nonEmptyText,
  correlationId: text,
  replyTo: anything,
  type: text,
  groupId: text,
  groupSequence: integer(-(2 ** 31), 2 ** 31 - 1),
  contentType: text,
  contentEncoding: text,
  userId: nonEmptyText,
  annotations,
  deduplicationId: nonEmptyText,
  keepHeaders: flag,
  copyBody: flag,
};

export const sendRules: Rules<SendOptions> = { ...messageRules, to: anything };

export const sendAdvice: Advice = {
  durable: 'Did you mean "persistent"?',
  ttl: 'Did you mean "timeToLiveMs"?',
  subject: 'Did you mean "type"?',
  headers: 'Did you mean "properties"?',
  appId: 'On RabbitMQ it is "groupId".',
  expiration: 'Did you mean "timeToLiveMs"?',
  message_annotations: 'Did you mean "annotations"?',
  application_properties: 'Did you mean "properties"?',
};
