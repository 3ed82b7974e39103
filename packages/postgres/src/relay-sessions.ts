import type { Connection, JmsError, Session } from 'rhea-jms';
import { ignore } from './driver';

/**
 * After a queue's node has restarted, RabbitMQ can ignore a session's sends to it for good. So a destination that has not
 * answered is tried on a new session, which takes the usual one's place if it succeeds. It is not replaced at once, since
 * a new session's first send to a queue that is still down would stop its other sends.
 */
export class RelaySessions {
  readonly #connection: Connection;
  readonly #healthCheck: () => string | undefined;
  readonly #silent = new Set<string>();
  #usual: Session;
  #trial: Promise<Session> | undefined;

  constructor(connection: Connection, session: Session, healthCheck: () => string | undefined) {
    this.#connection = connection;
    this.#healthCheck = healthCheck;
    this.#usual = session;
    session.addHealthCheck(healthCheck);
  }

  async send(destination: string, ...args: Parameters<Session['sendPrepared']>): Promise<void> {
    const isSilent = this.#silent.has(destination);
    if (isSilent) this.#trial ??= this.#connection.createSession();
    const trial = isSilent ? this.#trial : undefined;
    const session = trial ? await this.#opened(trial) : this.#usual;
    try {
      await session.sendPrepared(...args);
    } catch (error) {
      const { code } = error as JmsError;
      if (code !== 'TIMEOUT' && code !== 'SEND_OUTCOME_UNKNOWN') throw error;
      this.#silent.add(destination);
      if (trial && trial === this.#trial) this.#closeTrial();
      throw error;
    }
    if (trial === undefined) return;
    if (trial === this.#trial) this.#promote(session);
    if (session === this.#usual) this.#silent.delete(destination);
  }

  close(): Promise<void> {
    this.#closeTrial();
    return this.#usual.close();
  }

  /** A broker that has no session to spare leaves the usual one. */
  #opened(trial: Promise<Session>): Promise<Session> {
    return trial.catch(() => {
      if (trial === this.#trial) this.#trial = undefined;
      return this.#usual;
    });
  }

  #promote(session: Session): void {
    this.#usual.close().catch(ignore);
    this.#usual = session;
    this.#trial = undefined;
    session.addHealthCheck(this.#healthCheck);
  }

  #closeTrial(): void {
    this.#trial?.then((session) => session.close()).catch(ignore);
    this.#trial = undefined;
  }
}
