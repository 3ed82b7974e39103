import type { AmqpSession } from '../amqp/session';
import { IllegalStateError, type JmsError } from '../message/errors';
import type { Epoch } from './dialer';

/** Keeps one logical session across reconnects, by beginning an AMQP session on each connection that needs it. */
export class SessionKeeper {
  readonly #onEnded: ((error: JmsError) => void) | undefined;
  #epoch: Epoch | undefined;
  #session: Promise<AmqpSession> | undefined;
  #closed = false;

  /** With `onEnded`, a session that the broker ends stays ended. Without, the next use begins another. */
  constructor(onEnded?: (error: JmsError) => void) {
    this.#onEnded = onEnded;
  }

  in(epoch: Epoch): Promise<AmqpSession> {
    if (this.#closed) return Promise.reject(new IllegalStateError('The session is closed.'));
    if (this.#epoch !== epoch || this.#session === undefined) {
      this.#epoch = epoch;
      this.#session = this.#begin(epoch);
    }
    return this.#session;
  }

  /** The caller sets the deadline. */
  async close(): Promise<void> {
    this.#closed = true;
    const session = await this.#session?.catch(() => undefined);
    await session?.close();
  }

  async #begin(epoch: Epoch): Promise<AmqpSession> {
    try {
      const session = await epoch.amqp.begin();
      if (session.end) throw session.end.error;
      session.onEnd = ({ scope, error }) => {
        this.#session = scope === 'session' && this.#onEnded ? this.#confirmEnd(epoch, error) : undefined;
        this.#session?.catch(() => {});
      };
      return session;
    } catch (error) {
      if (this.#epoch === epoch) this.#session = undefined;
      throw error;
    }
  }

  async #confirmEnd({ amqp }: Epoch, error: JmsError): Promise<never> {
    if ((await amqp.survives()) && !this.#closed) this.#onEnded?.(error);
    throw error;
  }
}
