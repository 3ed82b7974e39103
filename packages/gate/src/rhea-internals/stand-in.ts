import { artemisManagement, Timeout } from '@rhea-jms/flow';
import rhea from 'rhea';
import type { AwaitedAnswer } from '../awaited-answer';
import type { Link, MessageContext, Sender } from '../rhea-shapes';
import { isTopic, listOf, type Terminus } from '../source-kind';

const PATIENCE_MS = 2000;

type Listener = (event: string, context: object) => void;

/**
 * On Artemis, a queue with purge-on-no-consumers drops its messages when its last consumer detaches. So a link that takes
 * nothing stands in for a suspended receiver. The application hears of none of the links here.
 */
export class StandIn {
  readonly #receiver: Link;
  readonly #ownAttach: AwaitedAnswer;
  #link: Link | undefined;
  #count = 0;

  constructor(receiver: Link, ownAttach: AwaitedAnswer) {
    this.#receiver = receiver;
    this.#ownAttach = ownAttach;
  }

  /** Says whether the receiver can now detach with no loss. */
  async place(source: Terminus): Promise<boolean> {
    const { name, connection } = this.#receiver;
    const [subscription] = name.split('|');
    const global = listOf(source.capabilities).includes('global');
    const subscriptionQueue = global
      ? `${subscription}:global`
      : `${connection.local.open.container_id}.${subscription}`;
    if ((await this.#purges(isTopic(source) ? subscriptionQueue : String(source.address))) === false) return true;
    // With no source a link joins the subscription of its name, where a selector would be another definition.
    const link = isTopic(source)
      ? this.#receiverOf(undefined, `${subscription}|`, global ? { desired_capabilities: ['shared', 'global'] } : {})
      : this.#receiverOf({
          address: source.address ?? null,
          capabilities: ['queue'],
          filter: { ...rhea.filter.selector('1=0') },
        });
    if (await this.#open(link)) this.#link = link;
    return this.#link === link;
  }

  drop(): void {
    // A close would end a subscription.
    if (this.#link?.is_open()) this.#link.detach();
    this.#link = undefined;
  }

  /** `undefined` if the broker does not tell, as to a user without the `manage` permission. */
  async #purges(queue: string): Promise<unknown> {
    let answer: (value: unknown) => void = () => {};
    const answered = new Promise((resolve) => (answer = resolve));
    const timer = new Timeout(PATIENCE_MS, () => answer(undefined)).unref();
    const replies = this.#receiverOf({ dynamic: true }, '', { snd_settle_mode: 1 });
    const hearReply: Listener = (event, context) => {
      const { message } = context as MessageContext;
      if (event === 'message') answer(artemisManagement.answerIn(message.application_properties, message.body));
    };
    let requests: Sender | undefined;
    if (await this.#open(replies, hearReply)) {
      replies.add_credit(1);
      const sender = this.#receiver.session.create_sender(this.#nameFor(''), {});
      sender.set_source({});
      sender.set_target({ address: artemisManagement.address });
      let request: object | undefined = {
        reply_to: replies.remote.attach?.source?.address,
        application_properties: artemisManagement.question(queue, 'purgeOnNoConsumers'),
        body: '[]',
      };
      requests = sender;
      await this.#open(sender, (event) => {
        if (event === 'rejected' || event === 'sender_close') answer(undefined);
        if (event !== 'sendable' || request === undefined) return;
        sender.send(request);
        request = undefined;
      });
    } else answer(undefined);
    const result = await answered;
    timer.clear();
    for (const link of [requests, replies]) if (link?.is_open()) link.close();
    return result;
  }

  #nameFor(prefix: string): string {
    return `${prefix}${this.#receiver.name}:stand-in:${++this.#count}`;
  }

  /** Not through attach_receiver, where a gate that has adopted the session would see it. */
  #receiverOf(source: Terminus | undefined, prefix = '', options = {}): Link {
    const link = this.#receiver.session.create_receiver(this.#nameFor(prefix), { credit_window: 0, ...options });
    if (source) link.set_source(source);
    link.set_target({});
    return link;
  }

  /** Says whether the broker has granted the link. */
  #open(link: Link, listener?: Listener): Promise<boolean> {
    if (!this.#receiver.is_open()) {
      link.remove();
      return Promise.resolve(false);
    }
    return new Promise((resolve) => {
      link.dispatch = (event, context) => {
        if (event.endsWith('_open')) {
          this.#ownAttach.end();
          resolve(Boolean(link.remote.attach?.source?.described));
        }
        listener?.(event, context);
        return true;
      };
      link._disconnect = () => {
        link.remove();
        resolve(false);
      };
      link.attach();
      this.#ownAttach.begin();
    });
  }
}
