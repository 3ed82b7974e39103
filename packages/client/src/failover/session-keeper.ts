import { type AmqpSession, AttachInterrupted } from '../amqp/session';
import { IllegalStateError } from '../message/errors';
import type { Epoch } from './dialer';

const MAX_ATTACH_ATTEMPTS = 10;

/** Keeps one logical session open, by beginning a new AMQP session after a reconnect or after the broker ends it. */
export class SessionKeeper {
  readonly #lender: SessionKeeper | undefined;
  #epoch: Epoch | undefined;
  #session: Promise<AmqpSession> | undefined;
  #closed = false;

  /** With a `lender`, it shares the lender's AMQP session, and leaves that open when it closes. */
  constructor(lender?: SessionKeeper) {
    this.#lender = lender;
  }

  get borrows(): boolean {
    return this.#lender !== undefined;
  }

  in(epoch: Epoch): Promise<AmqpSession> {
    if (this.#closed) return Promise.reject(new IllegalStateError('The session is closed.'));
    if (this.#lender) return this.#lender.in(epoch);
    if (this.#epoch !== epoch || this.#session === undefined) {
      this.#epoch = epoch;
      this.#session = this.#begin(epoch);
    }
    return this.#session;
  }

  /** Runs `attach`, and again on a new session if the broker ends this one for another link's fault. */
  async attach<Result>(epoch: Epoch, attach: (session: AmqpSession) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await attach(await this.in(epoch));
      } catch (error) {
        if (!(error instanceof AttachInterrupted) || attempt === MAX_ATTACH_ATTEMPTS) throw error;
      }
    }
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
      session.onEnd = () => {
        this.#session = undefined;
      };
      return session;
    } catch (error) {
      if (this.#epoch === epoch) this.#session = undefined;
      throw error;
    }
  }
}
