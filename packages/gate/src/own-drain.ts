import type { BufferedDriver } from '@rhea-jms/flow';
import type { Appetite } from './appetite';

/** The application's own drains. They go out one at a time, and only while messages may flow. */
export class OwnDrain {
  readonly #driver: Pick<BufferedDriver<never>, 'machine' | 'poll'>;
  readonly #appetite: Appetite;
  #asked = false;
  #sent = false;
  /** A drain with no credit is waiting for the next turn of the event loop. */
  #yielding = false;
  /** Drains that have ended and are reported together with the last of their series. */
  #unreported = 0;

  constructor(driver: Pick<BufferedDriver<never>, 'machine' | 'poll'>, appetite: Appetite) {
    this.#driver = driver;
    this.#appetite = appetite;
  }

  /** Credit that is added meanwhile may be for the next drain, so none is granted. */
  get underWay(): boolean {
    return this.#sent;
  }

  /** Each flow of rhea's replaces the last, so one without the flag withdraws a drain that has not gone out. */
  ask(drain: boolean): void {
    this.#asked = drain;
  }

  /** As in rhea, an answer also cancels credit that was added under the drain flag and is not written yet. */
  answered(moreAsked: boolean): void {
    if (this.#sent && moreAsked) this.#appetite.beginDrain();
  }

  /** `ended` is called also for a drain with no credit, which is over without a word to the broker. */
  sendIfAsked(ended: () => void): void {
    const { machine } = this.#driver;
    if (!this.#asked || this.#sent || machine.phase !== 'attached') return;
    this.#asked = false;
    this.#sent = true;
    this.#appetite.beginDrain();
    const credit = this.#appetite.total - machine.buffered;
    this.#driver.poll(credit).then(ended, ended);
    if (credit > 0 || this.#yielding) return;
    // An application that drains again on each `receiver_drained` would otherwise starve its own timers and sockets.
    this.#yielding = true;
    setImmediate(() => {
      this.#yielding = false;
      ended();
    });
  }

  /** Ends a drain whose messages have all been handed over, with the events that rhea has for that. */
  reportIfOver(receiver: { emit(event: string): void }): void {
    const { machine } = this.#driver;
    if (!this.#sent || this.#yielding || machine.pollQueued || machine.drain !== 'none') return;
    if (machine.buffered > 0 && this.#appetite.total > 0) return;
    this.#sent = false;
    if (this.#asked) {
      // `receiver_drained` is to mean that no more will come, so it waits for the drain that follows.
      if (this.#appetite.endDrain() > 0) this.#unreported++;
      return;
    }
    const events = this.#unreported + 1;
    this.#unreported = 0;
    for (let left = events; left > 0; left--) {
      receiver.emit('receiver_flow');
      this.#appetite.endDrain();
      receiver.emit('receiver_drained');
    }
  }

  /** A stop may give back what the drain fetched, so the drain is made again after the start. */
  postpone(): void {
    this.#asked ||= this.#sent;
    this.#sent = false;
    this.#appetite.cancelDrain();
  }

  /** The drain will get no answer. */
  abandon(): void {
    if (this.#sent) this.#asked = false;
    this.#unreported = 0;
    this.#sent = false;
    this.#appetite.endDrain();
  }
}
