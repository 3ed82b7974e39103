import type { Place } from '@rhea-jms/flow';
import type { Runtime } from '../connection/runtime';
import type { MessageContent } from '../message/content';
import type { Destination } from '../message/destination';
import type { Incoming } from './incoming';
import type { Receipt } from './message';
import type { Failure, Next } from './policy';
import type { Receiver } from './receiver';

/** One hand-over of a message to the application. It gets one verdict, so a late call cannot settle a later attempt. */
export class Attempt implements Receipt {
  readonly receiver: Receiver;
  readonly incoming: Incoming;
  readonly content: MessageContent;
  readonly checked: Receipt['checked'];
  readonly number: number;
  readonly redelivered: boolean;
  verdict: 'acknowledged' | Failure | undefined = undefined;
  /** What follows its failure. */
  next: Next | undefined = undefined;
  declined = false;
  /** Who has it now. A listener that has run out of time has no more say. */
  holder: 'listener' | 'loop' | 'timedOut' | undefined = undefined;
  inAcknowledger: Place<Attempt> | undefined = undefined;

  constructor(receiver: Receiver, incoming: Incoming) {
    this.receiver = receiver;
    this.incoming = incoming;
    this.content = incoming.content;
    this.checked = incoming.checked as Receipt['checked'];
    this.number = incoming.attempt;
    this.redelivered = incoming.history.returned || this.number > 1 || incoming.left !== undefined;
  }

  get runtime(): Runtime {
    return this.receiver.runtime;
  }

  get source(): Destination {
    return this.receiver.link.request.destination;
  }

  get subscription(): string | undefined {
    return this.receiver.link.request.subscription?.name;
  }

  get arrivedAt(): number {
    return this.incoming.arrivedAt;
  }

  /** A promise is a copy on its way. */
  fail(failure: Failure): Promise<void> | undefined {
    this.verdict = failure;
    const { next, stored } = this.receiver.retrier.failed(this.incoming, failure);
    this.next = next;
    return stored;
  }
}
