import { Deadline } from '../async/deadline';
import type { DeliveryMarks } from '../brokers/history';
import type { MessageParts } from '../codec/message-parts';
import type { Runtime } from '../connection/runtime';
import type { MessageContent } from '../message/content';
import type { Destination } from '../message/destination';
import { Message } from '../receive/message';
import type { SourceChoice } from '../receive/source-request';
import { sendAgain } from '../send/copies';
import { earlierAttempts } from '../send/dead-letters';
import { Reader, type ReaderEvents } from './reader';
import { Session } from './session';
import { SessionCore } from './session-core';

/** Applies `change` to a received message and sends it again. Resolves when that is confirmed. */
export type Resend = (bytes: Buffer, to: Destination, change: (parts: MessageParts) => void) => Promise<void>;

/**
 * What `rhea-jms/admin` needs of a connection beyond the public API. It lets that bundle avoid a second copy of the
 * client.
 */
export class AdminPort {
  constructor(readonly runtime: Runtime) {}

  /** A message that belongs to no consumer, and cannot be settled. */
  messageOf(content: MessageContent, source: Destination): Message {
    const number = this.attemptsOf(content) + 1;
    return new Message({
      runtime: this.runtime,
      source,
      content,
      arrivedAt: Date.now(),
      number,
      redelivered: number > 1,
    });
  }

  /** The attempts that have failed since the message was sent or replayed. */
  attemptsOf(marks: DeliveryMarks): number {
    return earlierAttempts(marks) + this.runtime.failover.dialect.history(marks, false).failures;
  }

  async resending<Result>(work: (resend: Resend) => Promise<Result>): Promise<Result> {
    const session = new SessionCore(this.runtime, 'auto');
    try {
      return await work((bytes, to, change) => sendAgain(session, bytes, to, change));
    } finally {
      await session.close();
    }
  }

  /** Gives `work` a reader for one pass over a queue. What it leaves unsettled goes back when the link detaches. */
  async reading(
    choice: Pick<SourceChoice, 'destination' | 'selector' | 'browse' | 'keepsOversize'>,
    signal: AbortSignal | undefined,
    work: (reader: Reader) => Promise<void>,
  ): Promise<void> {
    const { runtime } = this;
    const session = new SessionCore(runtime, 'auto');
    // A connection that closes lets copies on their way be confirmed, and their originals must then be accepted.
    runtime.closables.delete(session);
    const reader = new Reader(session, { ...choice, onePass: true, presettled: choice.browse ?? false }, {}, 0);
    try {
      await work(await reader.open(signal));
    } finally {
      // A close would release what has come and was not taken, and Artemis applies its redelivery delay to that.
      await new Deadline(runtime.settings.closeTimeoutMs).allow(reader.receiver.link.detach());
      await session.close();
    }
  }

  /** While `work` runs, `reader` gets what is sent to `replyTo`, also on a connection that is stopped. */
  async gatheringReplies(
    reader: ReaderEvents,
    signal: AbortSignal | undefined,
    work: (session: Pick<Session, 'send'>, replyTo: Destination) => Promise<void>,
  ): Promise<void> {
    const replyTo = await this.runtime.temporaries.create('queue', signal);
    const session = new SessionCore(this.runtime, 'auto');
    try {
      await new Reader(session, { destination: replyTo }, reader).open(signal);
      await work(new Session(session), replyTo);
    } finally {
      await session.close();
      await replyTo.delete();
    }
  }
}
