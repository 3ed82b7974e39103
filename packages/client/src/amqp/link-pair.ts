import { withDeadline } from '../async/deadline';
import { type Deferred, deferred } from '../async/deferred';
import type { LinkPair } from '../brokers/dialect';
import type { LinkSpec } from '../brokers/link-spec';
import { MessageFormatError, TimeoutError } from '../message/errors';
import type { AmqpConnection } from './connection';
import type { ReceivingLink } from './receiving-link';
import { RequestLink } from './request-link';
import type { AmqpSession } from './session';

/** The credit that RabbitMQ gives a management link. */
const MAX_UNDER_WAY = 8;

interface Links {
  readonly requests: RequestLink;
  readonly replies: ReceivingLink;
  /** The requests that await a reply, in order. The broker replies in the same order. */
  readonly unanswered: Deferred<Buffer | undefined>[];
}

interface Task {
  /** The task must run alone, so that we know it was the cause if the broker ends the session. */
  alone: boolean;
  run(links: Links): Promise<void>;
  failed(error: unknown): void;
}

/**
 * A link for requests to a broker's management node, and one for its replies. A refused request can end its session,
 * so the pair has a session of its own, and the requests that failed together are made again one at a time.
 */
export class AmqpLinkPair implements LinkPair {
  readonly #connection: AmqpConnection;
  readonly #spec: LinkSpec;
  readonly #timeoutMs: number;
  #session: AmqpSession | undefined;
  #links: Links | undefined;
  readonly #waiting: Task[] = [];
  readonly #underWay = new Set<Task>();
  /** The tasks that have failed since the last time that none was running. */
  readonly #failures = new Map<Task, unknown>();
  #opening = false;
  readonly #impatient = new Set<() => void>();
  /** The names of the links of `keepAttached`. */
  readonly #kept = new Set<string>();

  constructor(connection: AmqpConnection, spec: LinkSpec, timeoutMs: number) {
    this.#spec = spec;
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
    connection.keepsLastChannel = true;
  }

  request(message: Buffer): Promise<Buffer> {
    return new Promise((resolve, failed) => {
      this.#add({ alone: false, run: (links) => this.#exchange(links, message).then(resolve), failed });
    });
  }

  keepAttached(spec: LinkSpec): void {
    if (this.#kept.has(spec.name)) return;
    this.#kept.add(spec.name);
    const run = async ({ replies }: Links) => {
      const link = await replies.session.attachReceiver(spec);
      link.watch(({ scope }) => {
        this.#kept.delete(spec.name);
        if (scope === 'session') queueMicrotask(() => this.keepAttached(spec));
      });
    };
    this.#add({ alone: true, run, failed: () => this.#kept.delete(spec.name) });
  }

  /**
   * Waits for `work`, but resolves early if the broker is taking no requests, as during a memory alarm. Use it for work
   * that a consumer can start without, because only consumers can end an alarm.
   */
  unlessBlocked(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve, reject) => {
      work.then(() => resolve(), reject).finally(() => this.#impatient.delete(resolve));
      if (this.#blocked) resolve();
      else this.#impatient.add(resolve);
    });
  }

  get #blocked(): boolean {
    return Boolean(this.#links?.unanswered.length) && this.#session?.outgoing.obstacle === 'window';
  }

  #add(task: Task): void {
    this.#waiting.push(task);
    this.#advance();
  }

  #advance(): void {
    if (this.#failures.size > 0 && this.#underWay.size === 0) this.#diagnoseFailures();
    while (!this.#opening && this.#failures.size === 0 && this.#mayStart(this.#waiting[0])) {
      const links = this.#links;
      if (links?.replies.open) this.#start(this.#waiting.shift() as Task, links);
      else if (this.#underWay.size === 0) void this.#open();
      else break;
    }
    if (this.#blocked) for (const giveUp of this.#impatient) giveUp();
  }

  #mayStart(task: Task | undefined): boolean {
    const [first] = this.#underWay;
    if (task === undefined || first === undefined) return task !== undefined;
    return !task.alone && !first.alone && this.#underWay.size < MAX_UNDER_WAY;
  }

  #start(task: Task, links: Links): void {
    this.#underWay.add(task);
    void task
      .run(links)
      .catch((error) => {
        this.#failures.set(task, error);
        // A late reply must not be taken for the next request's.
        this.#close();
      })
      .then(() => {
        this.#underWay.delete(task);
        this.#advance();
      });
  }

  #diagnoseFailures(): void {
    const failures = [...this.#failures];
    this.#failures.clear();
    const suspects = failures.filter(([task, error]) => {
      const isCertain = failures.length === 1 || error instanceof TimeoutError;
      if (isCertain) task.failed(error);
      return !isCertain;
    });
    this.#waiting.unshift(...suspects.map(([task]) => ({ ...task, alone: true })));
  }

  async #exchange({ requests, replies, unanswered }: Links, message: Buffer): Promise<Buffer> {
    const reply = deferred<Buffer | undefined>();
    replies.flow(unanswered.push(reply), false);
    requests.send(message);
    const late = () =>
      `The broker did not answer a management request${this.#blocked ? ', as happens during a memory or disk alarm,' : ''}`;
    const bytes = await withDeadline(reply.promise, this.#timeoutMs, late);
    if (bytes === undefined)
      throw new MessageFormatError('A management reply is larger than maxMessageBytes.', { code: 'MESSAGE_TOO_LARGE' });
    return bytes;
  }

  async #open(): Promise<void> {
    this.#opening = true;
    this.#close();
    this.#connection.keepsLastChannel = false;
    try {
      const session = await this.#connection.begin();
      this.#session = session;
      const [requests, replies] = await Promise.all([
        session.attachSender(this.#spec),
        session.attachReceiver(this.#spec),
      ]);
      if (replies.end) throw replies.end.error;
      const unanswered: Links['unanswered'] = [];
      replies.sink = { delivered: ({ bytes }) => unanswered.shift()?.resolve(bytes), flowed() {} };
      replies.watch(({ error }) => {
        for (const reply of unanswered.splice(0)) reply.reject(error);
      });
      this.#links = { requests: new RequestLink(requests), replies, unanswered };
    } catch (error) {
      this.#close();
      this.#waiting.shift()?.failed(error);
    }
    this.#opening = false;
    this.#advance();
  }

  #close(): void {
    void this.#session?.close();
    this.#links = undefined;
    this.#connection.keepsLastChannel = true;
  }
}
