import type { Destination } from '../message/destination';
import type { JmsError } from '../message/errors';
import { Message } from '../message/message';
import { withoutCopies } from '../options/consumer-options';
import type { SessionChild, SessionCore } from '../session/session-core';
import { NoAcknowledger } from './acknowledge/automatic';
import { Source } from './receiver';

const WINDOW = 1000;
const owner = { acknowledger: new NoAcknowledger(), closed: false };

export interface TapReader {
  /** It must not throw. */
  received(message: Message): void;
  /** The broker has closed the link for good. */
  failed(error: JmsError): void;
}

/** Reads the client's own messages, such as commands, until its session closes. No stop or pause holds it up. */
export class Tap implements SessionChild {
  readonly source: Source;
  readonly #reader: TapReader;
  #readDue = false;

  static async open(session: SessionCore, destination: Destination, reader: TapReader, signal?: AbortSignal) {
    const tap = new Tap(session, destination, reader);
    await session.adopt(tap, () => tap.source.open(signal));
  }

  private constructor({ runtime, sessionKeeper }: SessionCore, destination: Destination, reader: TapReader) {
    const fetch = () => this.source.want(WINDOW, WINDOW / 2);
    const settings = { ...withoutCopies(runtime.settings.consumer), prefetch: WINDOW };
    this.#reader = reader;
    this.source = new Source(runtime, sessionKeeper, { destination, presettled: true }, settings, {
      changed: () => this.#scheduleRead(),
      freed: fetch,
      ended: (error) => error && reader.failed(error),
    });
    fetch();
  }

  end(): void {
    this.source.link.abandon();
  }

  #scheduleRead(): void {
    if (this.#readDue) return;
    this.#readDue = true;
    queueMicrotask(() => {
      this.#readDue = false;
      const { deliveries } = this.source;
      for (let incoming = deliveries.take(); incoming !== undefined; incoming = deliveries.take()) {
        owner.acknowledger.handedOver(incoming);
        deliveries.done(incoming);
        this.#reader.received(new Message(incoming, owner));
      }
    });
  }
}
