import type { Delivery } from '../amqp/receiving-link';
import type { MessageParts } from '../codec/message-parts';
import type { Runtime } from '../connection/runtime';
import type { MessageContent } from '../message/content';
import type { Destination } from '../message/destination';
import { Message } from '../message/message';
import { NoAcknowledger } from '../receive/acknowledge/automatic';
import { Incoming, type Origin } from '../receive/ledger';
import { Tap, type TapReader } from '../receive/reader';
import { sendAgain } from '../send/copies';
import { Session } from './session';
import { SessionCore } from './session-core';

const looker = { acknowledger: new NoAcknowledger(), closed: false };

/** Sends a received message again, as `change` leaves it. Resolves when that is confirmed. */
export type Resend = (bytes: Buffer, to: Destination, change: (parts: MessageParts) => void) => Promise<void>;

/** What `rhea-jms/admin` needs of a connection beyond the public API. That is a bundle of its own, with no second client. */
export class AdminPort {
  constructor(readonly runtime: Runtime) {}

  /** A message that belongs to no consumer, and cannot be settled. */
  messageOf(delivery: Delivery, content: MessageContent, destination: Destination): Message {
    const origin = { request: { destination }, dialect: this.runtime.failover.dialect } as Origin;
    const attempt = (content.failedDeliveries ?? 0) + 1;
    const incoming = new Incoming(origin, delivery, Date.now(), 0, 0);
    return new Message(Object.assign(incoming, { content, attempt, redelivered: attempt > 1 }), looker);
  }

  async resending<Result>(work: (resend: Resend) => Promise<Result>): Promise<Result> {
    const session = new SessionCore(this.runtime, 'auto');
    try {
      return await work((bytes, to, change) => sendAgain(session, bytes, to, change));
    } finally {
      await session.close();
    }
  }

  /** While `work` runs, `reader` gets what is sent to `replyTo`, also on a connection that is stopped. */
  async gatheringReplies(
    reader: TapReader,
    signal: AbortSignal | undefined,
    work: (session: Pick<Session, 'send'>, replyTo: Destination) => Promise<void>,
  ): Promise<void> {
    const replyTo = await this.runtime.temporaries.create('queue', signal);
    const session = new SessionCore(this.runtime, 'auto');
    try {
      await Tap.open(session, replyTo, reader, signal);
      await work(new Session(session), replyTo);
    } finally {
      await session.close();
      await replyTo.delete();
    }
  }
}
