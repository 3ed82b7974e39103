import { Fifo } from '@rhea-jms/flow';
import type { TimeSlice } from '../async/time-slice';

export interface Dispatchable {
  queued: boolean;
  /** Gives its listener one message. If it returns `running`, it calls `resume` when the listener has ended. */
  dispatch(resume: () => void): 'idle' | 'done' | 'running';
}

/** Runs a session's listeners one at a time, taking its consumers in turn. Idle consumers cost it nothing. */
export class Dispatcher {
  readonly #timeSlice: TimeSlice;
  readonly #ready = new Fifo<Dispatchable>();
  #active = false;

  constructor(timeSlice: TimeSlice) {
    this.#timeSlice = timeSlice;
  }

  wake(consumer: Dispatchable): void {
    if (consumer.queued) return;
    consumer.queued = true;
    this.#ready.push(consumer);
    if (this.#active) return;
    this.#active = true;
    queueMicrotask(this.#run);
  }

  readonly #run = (): void => {
    while (this.#ready.size > 0) {
      if (this.#timeSlice.spent) return void setImmediate(this.#run);
      const consumer = this.#ready.shift() as Dispatchable;
      consumer.queued = false;
      const result = consumer.dispatch(this.#run);
      if (result !== 'idle') this.wake(consumer);
      if (result === 'running') return;
    }
    this.#active = false;
  };
}
