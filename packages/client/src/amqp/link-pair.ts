import { Mutex } from '@rhea-jms/flow';
import { withDeadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import type { LinkPair } from '../brokers/dialect';
import type { LinkSpec } from '../brokers/link-spec';
import { MessageFormatError } from '../message/errors';
import type { AmqpConnection } from './connection';
import type { ReceivingLink } from './receiving-link';
import { RequestLink } from './request-link';
import type { AmqpSession } from './session';

/**
 * A link for requests to a broker's management node, and one for its replies. A refused request can end its session,
 * so the pair has a session of its own and takes one request at a time.
 */
export class AmqpLinkPair implements LinkPair {
  readonly #connection: AmqpConnection;
  readonly #spec: LinkSpec;
  readonly #timeoutMs: number;
  #session: AmqpSession | undefined;
  #links: { requests: RequestLink; replies: ReceivingLink } | undefined;
  readonly #mutex = new Mutex();
  #blocked = false;
  readonly #impatient = new Set<() => void>();

  constructor(connection: AmqpConnection, spec: LinkSpec, timeoutMs: number) {
    this.#spec = spec;
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
    connection.keepsLastChannel = true;
  }

  request(message: Buffer): Promise<Buffer> {
    return this.#mutex.run(async () => {
      try {
        return await this.#exchange(message);
      } catch (error) {
        // A late reply must not be taken for the next request's.
        void this.#session?.close();
        this.#links = undefined;
        this.#connection.keepsLastChannel = true;
        throw error;
      } finally {
        this.#blocked = false;
      }
    });
  }

  /**
   * Follows `work`, but resolves early if the broker takes no requests, as during a memory alarm. It is for work that a
   * consumer can do without, since consumers are what ends an alarm.
   */
  unlessBlocked(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve, reject) => {
      work.then(() => resolve(), reject).finally(() => this.#impatient.delete(resolve));
      if (this.#blocked) resolve();
      else this.#impatient.add(resolve);
    });
  }

  async #exchange(message: Buffer): Promise<Buffer> {
    if (!this.#links?.replies.open) this.#links = await this.#open();
    const { requests, replies } = this.#links;
    const reply = deferred<Buffer | undefined>();
    replies.watch(({ error }) => reply.reject(error));
    replies.sink = { delivered: ({ bytes }) => reply.resolve(bytes), flowed() {} };
    replies.flow(1, false);
    requests.send(message);
    this.#blocked = requests.link.session.outgoing.obstacle === 'window';
    if (this.#blocked) for (const giveUp of this.#impatient) giveUp();
    const unanswered = () =>
      `The broker did not answer a management request${this.#blocked ? ', as happens during a memory or disk alarm,' : ''}`;
    const bytes = await withDeadline(reply.promise, this.#timeoutMs, unanswered);
    if (bytes === undefined)
      throw new MessageFormatError('A management reply is larger than maxMessageBytes.', { code: 'MESSAGE_TOO_LARGE' });
    return bytes;
  }

  async #open(): Promise<{ requests: RequestLink; replies: ReceivingLink }> {
    void this.#session?.close();
    this.#connection.keepsLastChannel = false;
    const session = await this.#connection.begin();
    this.#session = session;
    const [requests, replies] = await Promise.all([
      session.attachSender(this.#spec),
      session.attachReceiver(this.#spec),
    ]);
    return { requests: new RequestLink(requests), replies };
  }
}
