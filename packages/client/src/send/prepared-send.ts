import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { abortable, throwIfAborted } from '../async/abort';
import { conventionsNamed, widestConventions } from '../brokers/conventions';
import type { Route } from '../brokers/dialect';
import { decodeStoredSend, encodeStoredSend } from '../codec/stored-send';
import { channels, type PrepareDiagnostic } from '../connection/diagnostics';
import { checkArguments } from '../message/check-arguments';
import { contentOf } from '../message/content';
import type { Destination } from '../message/destination';
import { MessageFormatError } from '../message/errors';
import { checkOptions } from '../options/check';
import { checkDestination } from '../options/destinations';
import { DEFAULT_MAX_MESSAGE_BYTES } from '../options/factory-options';
import type { Message } from '../receive/message';
import { noteAnswer } from './answers';
import { type ComposeContext, checkSchema, checkSendable, compose, isForwarded, resultFor } from './compose';
import { withHeadersFromProperties } from './header-properties';
import { KeptHeaders } from './kept-headers';
import { type MessageOptions, messageRules, type SendResult, sendAdvice } from './send-options';

/** A send that has been checked but not yet sent. Its times count from the call of `prepareSend`. */
export interface PreparedSend extends SendResult {
  /** The message's group. Whatever stores prepared sends must keep each group in order. */
  readonly groupId: string | undefined;
  /** The bytes to store, and later to pass to `session.sendPrepared`. Every later release can read them. */
  readonly bytes: Buffer;
}

/** The values that stay the same however often a prepared send is sent. */
export interface SendOrigin {
  readonly freshId: string;
  readonly calledAt: number;
}

interface Call extends SendOrigin {
  destination: Destination;
  readonly options: MessageOptions;
}

function routeTo({ name }: Destination): Route {
  return { address: name, kind: undefined, capabilities: undefined, mayReachNobody: false, annotations: undefined };
}

/** The broker is not known yet, so the message is checked against an imaginary one that has every feature. */
const anyBroker: ComposeContext = {
  failover: {
    dialect: {
      routeTo,
      require() {},
      fitForResending() {},
      delayLadder: undefined,
      duplicateIdProperty: undefined,
      conventions: widestConventions,
    },
  },
  settings: { maxMessageBytes: DEFAULT_MAX_MESSAGE_BYTES, duplicateDetection: false },
};

/**
 * Checks a send as `session.send` would, without a connection, and encodes it as bytes that can be stored. Use it to
 * build an outbox. Errors that depend on the broker, such as a missing queue, come later, from `session.sendPrepared`.
 */
export async function prepareSend<Input>(
  destination: Destination<unknown, Input>,
  body: NoInfer<Input> | Message<NoInfer<Input>>,
  options: MessageOptions = {},
): Promise<PreparedSend> {
  checkArguments('prepareSend()', arguments, 3);
  const { send, schemaCheck } = prepareSendSync(destination, body, options);
  if (schemaCheck) await schemaCheck;
  return send;
}

/**
 * Like `prepareSend`, for a store that must write in its caller's turn. With an asynchronous schema it also gives a
 * `schemaCheck`, which must resolve before the send is stored.
 */
export function prepareSendSync<Input>(
  destination: Destination<unknown, Input>,
  body: NoInfer<Input> | Message<NoInfer<Input>>,
  options: MessageOptions = {},
): { readonly send: PreparedSend; readonly schemaCheck: Promise<void> | undefined } {
  const calledAt = Date.now();
  checkArguments('prepareSendSync()', arguments, 3);
  checkOptions('send()', options, messageRules, sendAdvice);
  checkDestination(destination);
  checkSendable(destination);
  const { signal, copyBody: _, ...stored } = withHeadersFromProperties(options);
  throwIfAborted(signal);
  const checked = checkSchema(destination, body);
  if (channels.prepare.hasSubscribers) {
    const diagnostic: PrepareDiagnostic = { destination, properties: { ...options.properties } };
    channels.prepare.publish(diagnostic);
    stored.properties = diagnostic.properties;
  }

  const freshId = `ID:${randomUUID()}`;
  const fresh = resultFor(destination, options.messageId ?? freshId, options, {}, calledAt);
  const kept = options.keepHeaders ? new KeptHeaders(body, options, fresh, anyBroker.failover.dialect) : undefined;
  compose(anyBroker, routeTo(destination), body, stored, {}, fresh, kept);
  noteAnswer(destination, body, stored);
  if (options.replyTo) stored.replyTo = withoutSchema(options.replyTo);
  const call: Call = { freshId, calledAt, destination: withoutSchema(destination), options: stored };
  const bytes = encodeStoredSend(call, body, destination.format);
  // Decode it once, so that a send which is past the limits of reading fails now and not in the relay.
  decodeStoredSend(bytes, conventionsNamed);
  const groupId = stored.groupId ?? (kept && isForwarded(body) ? body[contentOf].groupId : undefined);

  const schemaCheck =
    checked &&
    abortable(checked, signal).then((finding) => {
      if (finding instanceof MessageFormatError) throw finding;
    });
  return { send: { ...(kept?.result ?? fresh), groupId, bytes }, schemaCheck };
}

let latestDestination: Destination | undefined;

/**
 * The bytes of a prepared send, decoded for `session.sendPrepared`. A store that waits for each confirmation sends
 * sooner if it has decoded its rows together beforehand.
 */
export class DecodedSend {
  /** What it was made from. */
  readonly bytes: Uint8Array;
  /** @internal */
  readonly call: Call;
  /** @internal */
  readonly body: unknown;

  /** Throws if the bytes are not from `prepareSend`, or have an option from a later release. */
  constructor(bytes: Uint8Array) {
    checkArguments('new DecodedSend()', arguments, 1);
    const stored = decodeStoredSend(bytes, conventionsNamed);
    const call = stored.call as Call;
    checkOptions('a prepared send', call.options, messageRules);
    // A connection is quicker to recognise a destination that is the same object as last time.
    if (isDeepStrictEqual(call.destination, latestDestination)) call.destination = latestDestination as Destination;
    latestDestination = Object.freeze(call.destination);
    this.bytes = bytes;
    this.call = call;
    this.body = stored.body;
  }
}

/** A program can load the ESM and the CJS build at once, and each can send only the bodies that it decoded itself. */
export function decoded(send: Uint8Array | DecodedSend): DecodedSend {
  return send instanceof DecodedSend ? send : new DecodedSend((send as Partial<DecodedSend>)?.bytes ?? send);
}

function withoutSchema({ schema: _, ...destination }: Destination): Destination {
  return destination;
}
