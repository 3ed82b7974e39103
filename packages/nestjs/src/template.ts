import {
  type Connection,
  type Destination,
  type Message,
  type MessageOptions,
  RemoteError,
  type RequestOptions,
  type Requestor,
  type SendResult,
  type Session,
} from 'rhea-jms';
import { checkArguments } from './options';

/** Idle requestors beyond this many are closed, since each has a reply queue on the broker. */
const MAX_IDLE_REQUESTORS = 16;

interface SharedRequestor {
  readonly opening: Promise<Requestor>;
  users: number;
}

/** Sends and requests, from any provider's constructor until the application has shut down. */
export class JmsTemplate {
  readonly #session: Session;
  /** The one that was used last is at the end. */
  readonly #requestors = new Map<Destination, SharedRequestor>();

  /** @internal */
  static async on(connection: Connection): Promise<JmsTemplate> {
    return new JmsTemplate(await connection.createSession());
  }

  private constructor(session: Session) {
    this.#session = session;
  }

  /** As `session.send`: resolves when the broker has confirmed the message. */
  async send<Input>(
    destination: Destination<unknown, Input>,
    body: NoInfer<Input> | Message<NoInfer<Input>>,
    options?: MessageOptions,
  ): Promise<SendResult> {
    checkArguments('send()', arguments, 3);
    return this.#session.send(destination, body, options);
  }

  /**
   * As `requestor.request`: resolves with the reply. Requests to the same destination object share a reply queue. Give
   * both type arguments or neither: with only `Reply`, TypeScript could not check the body.
   */
  async request<Reply, Input>(
    destination: Destination<unknown, Input>,
    body: NoInfer<Input> | Message<NoInfer<Input>>,
    options?: RequestOptions,
  ): Promise<Message<Reply>> {
    checkArguments('request()', arguments, 3);
    const shared = this.#requestors.get(destination) ?? {
      opening: this.#session.createRequestor(destination),
      users: 0,
    };
    this.#requestors.delete(destination);
    this.#requestors.set(destination, shared);
    shared.users++;
    try {
      return (await (await shared.opening).request(body, options)) as Message<Reply>;
    } catch (error) {
      // The failure may be the requestor's own, as when its queue was deleted, so the next request gets a new one.
      if (!(error instanceof RemoteError) && this.#requestors.get(destination) === shared)
        this.#requestors.delete(destination);
      throw error;
    } finally {
      shared.users--;
      if (shared.users === 0 && this.#requestors.get(destination) !== shared) close(shared);
      this.#closeIdle();
    }
  }

  #closeIdle(): void {
    for (const [destination, shared] of this.#requestors) {
      if (this.#requestors.size <= MAX_IDLE_REQUESTORS) return;
      if (shared.users > 0) continue;
      this.#requestors.delete(destination);
      close(shared);
    }
  }
}

/** One that did not open has already failed its requests. */
function close({ opening }: SharedRequestor): void {
  opening.then((requestor) => requestor.close()).catch(() => {});
}
