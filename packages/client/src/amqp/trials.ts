import { Mutex } from '@rhea-jms/flow';
import { Deadline } from '../async/deadline';
import type { LinkSpec } from '../brokers/link-spec';
import type { JmsError } from '../message/errors';
import type { AmqpSession } from './session';

/**
 * Runs operations that might make the broker end a session. Each gets its own session, so no other link is affected.
 */
export class Trials {
  readonly #begin: () => Promise<AmqpSession>;
  readonly #timeoutMs: number;
  readonly #mutex = new Mutex();

  constructor(begin: () => Promise<AmqpSession>, timeoutMs: number) {
    this.#begin = begin;
    this.#timeoutMs = timeoutMs;
  }

  async run<Result>(trial: (session: AmqpSession) => Promise<Result>): Promise<Result> {
    const session = await this.#begin();
    try {
      return await trial(session);
    } finally {
      await new Deadline(this.#timeoutMs).allow(session.close());
    }
  }

  /** Runs short trials one at a time, because a broker allows only a few sessions. */
  inTurn<Result>(trial: (session: AmqpSession) => Promise<Result>): Promise<Result> {
    return this.#mutex.run(() => this.run(trial));
  }

  /** Attaches a link with this spec, and resolves to the broker's refusal if there is one. */
  refusalOf(spec: LinkSpec, receiving: boolean): Promise<JmsError | undefined> {
    const attach = (session: AmqpSession) =>
      (receiving ? session.attachReceiver(spec) : session.attachSender(spec)).then(
        () => undefined,
        (error: JmsError) => (error.code === 'TIMEOUT' || session.end?.scope === 'connection' ? undefined : error),
      );
    return this.inTurn(attach).catch(() => undefined);
  }
}
