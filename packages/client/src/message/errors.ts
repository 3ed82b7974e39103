import { isProxy } from 'node:util/types';
import type { Destination } from './destination';

/** What went wrong, in a form that programs can compare. */
export type JmsErrorCode =
  | 'BROKER_ERROR'
  | 'ABORTED'
  | 'DATABASE'
  | 'LISTENER_FAILED'
  | 'HANDLER_FAILED'
  | 'ATTEMPTS_EXHAUSTED'
  | 'REJECTED'
  | 'REMOTE'
  | 'COPY_FAILED'
  | 'DELIVERED_EARLY'
  | 'NEAR_DELIVERY_LIMIT'
  | 'SINGLE_GROUP'
  | 'SEND_REJECTED'
  | 'SEND_RELEASED'
  | 'INVALID_OPTION'
  | 'ILLEGAL_STATE'
  | 'SECURITY'
  | 'INVALID_DESTINATION'
  | 'INVALID_SELECTOR'
  | 'INVALID_CLIENT_ID'
  | 'MESSAGE_FORMAT'
  | 'MESSAGE_TOO_LARGE'
  | 'SCHEMA_MISMATCH'
  | 'RESOURCE_ALLOCATION'
  | 'TIMEOUT'
  | 'SEND_OUTCOME_UNKNOWN'
  | 'CONNECTION'
  | 'PROTOCOL_ERROR'
  | 'STALE_DELIVERY'
  | 'UNSUPPORTED_FEATURE'
  | 'TRANSACTION_ROLLED_BACK'
  | 'TRANSACTION_IN_DOUBT';

/** What an error may carry besides its message. */
export interface JmsErrorDetails {
  /** The error's code. Each class has a default. */
  code?: JmsErrorCode | undefined;
  /** Whether the same call may succeed later. Each class has a default. */
  retryable?: boolean | undefined;
  /** The AMQP error condition. */
  condition?: string | undefined;
  /** The error behind this one. */
  cause?: unknown;
  /** The id of the message that it is about. */
  messageId?: string | undefined;
  /** Where that message was sent, or received from. */
  destination?: Destination | undefined;
}

/** Which message an error is about. */
export type MessageIdentity = Pick<JmsErrorDetails, 'messageId' | 'destination'>;

/** Adds the message's id and destination to an error that was made without them. */
export function about<Error extends JmsError>(error: Error, { messageId, destination }: MessageIdentity): Error {
  return destination === undefined ? error : Object.assign(error, { messageId, destination });
}

// A program can load the ESM and the CJS build at once; the brand lets `instanceof` hold across the two.
const brand = Symbol.for('rhea-jms.error');

/** The base class of this library's errors. */
export class JmsError extends Error {
  protected static readonly kind: string = 'JmsError';
  protected static readonly code: JmsErrorCode = 'BROKER_ERROR';
  protected static readonly retryable: boolean = false;

  /** A stable name for the cause. */
  readonly code: JmsErrorCode;
  /** Whether the same call may succeed later with nothing changed. */
  readonly retryable: boolean;
  /** The AMQP error condition, when the broker gave one. */
  readonly condition: string | undefined;
  /** The id of the message that the error is about, if there is one. */
  declare readonly messageId?: string | undefined;
  /** Where that message was sent, or received from. */
  declare readonly destination?: Destination | undefined;

  /** Applications can create these errors too, for example in tests. */
  constructor(message: string, details: JmsErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    const type = new.target;
    this.name = type.kind;
    this.code = details.code ?? type.code;
    this.retryable = details.retryable ?? type.retryable;
    this.condition = details.condition;
    about(this, details);
    Object.defineProperty(this, brand, { value: type.kind });
  }

  // biome-ignore-start lint/complexity/noThisInStatic: `this` is the subclass on the right of instanceof
  /** Makes `instanceof` hold across the ESM and the CJS build. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (typeof value !== 'object' || value === null) return false;
    // A listener may throw anything, even a revoked proxy, which throws when it is inspected.
    if (isProxy(value)) return false;
    if (Object.prototype.isPrototypeOf.call(this.prototype, value)) return true;
    if (!(brand in value) || !Object.hasOwn(this, 'kind')) return false;
    return this.kind === 'JmsError' || value[brand] === this.kind;
  }
  // biome-ignore-end lint/complexity/noThisInStatic: see above
}

/** Thrown by a listener to give its message up at once, with no further attempt. */
export class RejectError extends JmsError {
  protected static override readonly kind: string = 'RejectError';
  protected static override readonly code: JmsErrorCode = 'REJECTED';
}

/** The responder gave the request up. This error's message ends with the text of the responder's error. */
export class RemoteError extends JmsError {
  protected static override readonly kind: string = 'RemoteError';
  protected static override readonly code: JmsErrorCode = 'REMOTE';
}

/** A URL, option or argument is unknown or has a value that cannot be used. */
export class ConfigurationError extends JmsError {
  protected static override readonly kind: string = 'ConfigurationError';
  protected static override readonly code: JmsErrorCode = 'INVALID_OPTION';
}

/** The call does not fit the object's state, for example because it is closed. */
export class IllegalStateError extends JmsError {
  protected static override readonly kind: string = 'IllegalStateError';
  protected static override readonly code: JmsErrorCode = 'ILLEGAL_STATE';
}

/** The login, a certificate or a permission was refused. */
export class SecurityError extends JmsError {
  protected static override readonly kind: string = 'SecurityError';
  protected static override readonly code: JmsErrorCode = 'SECURITY';
}

/** The queue, topic or subscription is missing, deleted or cannot be used this way. */
export class InvalidDestinationError extends JmsError {
  protected static override readonly kind: string = 'InvalidDestinationError';
  protected static override readonly code: JmsErrorCode = 'INVALID_DESTINATION';
}

/** A selector cannot be parsed, or the broker refused it. */
export class InvalidSelectorError extends JmsError {
  protected static override readonly kind: string = 'InvalidSelectorError';
  protected static override readonly code: JmsErrorCode = 'INVALID_SELECTOR';
}

/** Another connection uses this client id. */
export class InvalidClientIdError extends JmsError {
  protected static override readonly kind: string = 'InvalidClientIdError';
  protected static override readonly code: JmsErrorCode = 'INVALID_CLIENT_ID';
}

/** A message cannot be encoded or decoded, is too large, or fails its schema. */
export class MessageFormatError extends JmsError {
  protected static override readonly kind: string = 'MessageFormatError';
  protected static override readonly code: JmsErrorCode = 'MESSAGE_FORMAT';
}

/** A limit of the broker or of this client has been reached. */
export class ResourceAllocationError extends JmsError {
  protected static override readonly kind: string = 'ResourceAllocationError';
  protected static override readonly code: JmsErrorCode = 'RESOURCE_ALLOCATION';
  protected static override readonly retryable: boolean = true;
}

/** The broker did not answer in time. */
export class TimeoutError extends JmsError {
  protected static override readonly kind: string = 'TimeoutError';
  protected static override readonly code: JmsErrorCode = 'TIMEOUT';
  protected static override readonly retryable: boolean = true;
}

/** The connection could not be made, or was lost. */
export class ConnectionError extends JmsError {
  protected static override readonly kind: string = 'ConnectionError';
  protected static override readonly code: JmsErrorCode = 'CONNECTION';
  protected static override readonly retryable: boolean = true;
}

/** The link that brought this message is gone, so the broker will deliver it again. */
export class StaleDeliveryError extends JmsError {
  protected static override readonly kind: string = 'StaleDeliveryError';
  protected static override readonly code: JmsErrorCode = 'STALE_DELIVERY';
}

/** The transaction was not committed, and none of its work took effect. */
export class TransactionRolledBackError extends JmsError {
  protected static override readonly kind: string = 'TransactionRolledBackError';
  protected static override readonly code: JmsErrorCode = 'TRANSACTION_ROLLED_BACK';
  protected static override readonly retryable: boolean = true;
}

/** A commit was sent and not answered: it may or may not have taken effect. */
export class TransactionInDoubtError extends JmsError {
  protected static override readonly kind: string = 'TransactionInDoubtError';
  protected static override readonly code: JmsErrorCode = 'TRANSACTION_IN_DOUBT';
}

/** The broker cannot do what was asked. */
export class UnsupportedFeatureError extends JmsError {
  protected static override readonly kind: string = 'UnsupportedFeatureError';
  protected static override readonly code: JmsErrorCode = 'UNSUPPORTED_FEATURE';

  /** The feature that was asked for. */
  readonly feature: string;
  /** The broker that lacks it. */
  readonly broker: string;

  /** `wayOut` is a sentence on what to do instead. */
  constructor(feature: string, broker: string, wayOut: string, details?: JmsErrorDetails) {
    super(`${broker} does not support ${feature}. ${wayOut}`, details);
    this.feature = feature;
    this.broker = broker;
  }
}
