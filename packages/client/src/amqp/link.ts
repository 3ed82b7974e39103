import { deferred } from '../async/deferred';
import type { AttachReply, LinkSpec } from '../brokers/link-spec';
import { type JmsError, ResourceAllocationError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import { attachBytesOf, attachFieldsOf, attachReplyOf } from './attach-fields';
import { type Condition, errorFor } from './conditions';
import type { EngineLink } from './rhea-internals';
import type { AmqpSession } from './session';

/** Why a link ended when we had not asked for it. */
export interface LinkEnd {
  readonly scope: 'link' | 'session' | 'connection';
  readonly error: JmsError;
  /**
   * Attempts to find the attach or the message that caused the end. Each resolves to whether it found the cause, in
   * which case that call has already been given the error.
   */
  diagnoses?: Promise<boolean>[];
}

export function addDiagnosis(end: LinkEnd, diagnosis: Promise<boolean>): void {
  end.diagnoses = [...(end.diagnoses ?? []), diagnosis];
}

export async function isExplained({ diagnoses = [] }: LinkEnd): Promise<boolean> {
  return (await Promise.all(diagnoses)).includes(true);
}

/** The link fields of a broker's flow; -1 stands for an absent one. */
export interface PeerFlow {
  readonly deliveryCount: number;
  readonly credit: number;
  readonly drain: boolean;
  readonly echo: boolean;
}

/** One attachment of a link, from our attach to the broker's detach. */
export abstract class Link {
  readonly session: AmqpSession;
  readonly spec: LinkSpec;
  readonly receiving: boolean;
  readonly handle: number;
  /** Whether frames may be sent on it. */
  open = false;
  /** Set once the link has opened. */
  reply!: AttachReply;
  end: LinkEnd | undefined;
  deliveryCount = 0;
  readonly #engine: EngineLink;
  readonly #opened = deferred();
  readonly #gone = deferred<JmsError | undefined>();
  #answered = false;
  #leaving: { closed: boolean } | undefined;
  #onEnd: ((end: LinkEnd) => void) | undefined;

  constructor(session: AmqpSession, spec: LinkSpec, receiving: boolean) {
    this.session = session;
    this.spec = spec;
    this.receiving = receiving;
    const fields = attachFieldsOf(spec, receiving);
    // Only a transfer can span frames, and a broker closes the connection over a frame that is too large.
    if (attachBytesOf(fields) > session.maxFrameBytes) {
      throw new ResourceAllocationError(
        `The request for ${spec.label} does not fit in a frame, which on this connection has at most ${session.maxFrameBytes} bytes. Shorten its names or its selector, or raise the largest frame size.`,
        { retryable: false },
      );
    }
    this.#engine = session.engine.attach(receiving, fields);
    this.handle = this.#engine.handle;
  }

  get opened(): Promise<void> {
    return this.#opened.promise;
  }

  /** Calls `onEnd` when the link ends, or immediately if it already has. It is not called after `detach`. */
  watch(onEnd: (end: LinkEnd) => void): void {
    if (this.end === undefined) this.#onEnd = onEnd;
    else onEnd(this.end);
  }

  /** Resolves when the link is gone, with the broker's error if it had one. The caller sets the deadline. */
  detach(closed: boolean = !this.#durable): Promise<JmsError | undefined> {
    this.#onEnd = undefined;
    if (this.#leaving === undefined && this.end === undefined) {
      this.#leaving = { closed };
      this.#shut();
      if (this.#answered && this.session.open) this.#engine.detach(closed);
    }
    return this.#gone.promise;
  }

  abstract peerFlowed(flow: PeerFlow): void;

  peerAttached(fields: readonly AmqpValue[]): void {
    this.#answered = true;
    this.#engine.peerAttached();
    if (!this.session.open) return;
    if (this.#leaving !== undefined) return this.#engine.detach(this.#leaving.closed);
    const reply = attachReplyOf(fields, this.receiving);
    if (reply === undefined) return;
    this.reply = reply;
    if (this.receiving) this.deliveryCount = Number(fields[9] ?? 0) >>> 0;
    this.open = true;
    this.#opened.resolve();
  }

  peerDetached(closed: boolean, condition: Condition | undefined): void {
    // Closing in answer to a mere detach would delete a durable subscription.
    if (this.#leaving === undefined && this.session.open) this.#engine.detach(closed);
    this.#engine.peerDetached();
    const { label } = this.spec;
    const refused = this.reply === undefined;
    const error = refused
      ? errorFor(`The broker refused ${label}`, condition ?? notFound, 'BROKER_ERROR')
      : errorFor(`The broker closed the link to ${label}`, condition, 'BROKER_ERROR');
    this.#gone.resolve(condition && error);
    this.ended({ scope: 'link', error });
  }

  ended(end: LinkEnd): void {
    this.end = end;
    this.#shut();
    this.#opened.reject(end.error);
    this.#gone.resolve(end.error);
    this.#onEnd?.(end);
  }

  get #durable(): boolean {
    const { node } = this.spec;
    return node === null || (node !== 'coordinator' && node.durable === true);
  }

  #shut(): void {
    this.open = false;
    this.session.outgoing.forgetLink(this);
  }
}

const notFound: Condition = { name: 'amqp:not-found', description: '', info: new Map() };
